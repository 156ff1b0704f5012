"""Prints the tables of docs/benchmarks.md. Run it with `make bench`, on a machine that is doing nothing else."""

import json
import shutil
import statistics
import sys
from collections.abc import Callable, Iterable
from typing import Any

from calls import calls
from generalist import generalist, generalist_large
from gpu import gpu
from measure import GRIDSMITH, PUBLISHED, ROOT, WORK, Table, exported, generate, published, run
from package import games, package, stream_memory
from stated import GRADES, stated, stated_grades, stated_largest, stated_same_grade, traces
from stated_networks import stated_networks
from stated_tells import stated_tells
from tells import hitori_tells, lifts, lightup_tells, sudoku_tells
from training import busy, jobs, training
from unmet import generalist_unmet

SUDOKU_PEER = ROOT / "benches/sudoku-peer/target/release/sudoku-peer"
PROVE = ROOT / "target/release/examples/prove"
TURNS = range(3)


def versus(work: str, rates: Iterable[tuple[float, float]]) -> list[str]:
    """The two sides are timed in turn, a few times over, and each is given its median."""
    ours, theirs = map(statistics.median, zip(*rates, strict=True))
    return [work, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x"]


def peers() -> Table:
    yield ["Work", "Ours, per CPU-second", "Peer", "Ratio"]
    easy = "--difficulty easy --walls"
    for settings, count, peer, arguments, peer_count in [
        (f"lightup --size 7 {easy} 20%", 400_000, "sgt-lightup", "--generate {} 7x7b20s0d0", 2500),
        (f"lightup --size 14 {easy} 28%", 30_000, "sgt-lightup", "--generate {} 14x14b20s0d0", 200),
        ("lightup --size 7 --difficulty medium --walls 20%", 80_000, "sgt-lightup", "--generate {} 7x7b20s0d1", 500),
        ("hitori --size 8", 250_000, "sgt-singles", "--generate {} 8x8dk", 1000),
        ("sudoku --size 9", 80_000, str(SUDOKU_PEER), "generate {}", 15_000),
    ]:
        usages = [(generate(settings, count, threads=1), run(peer, arguments.format(peer_count))) for _ in TURNS]
        yield versus(f"`generate {settings}`", ((count / a.cpu_seconds, peer_count / b.cpu_seconds) for a, b in usages))
    for name, file in sudoku_lists().items():
        usages = [(run(PROVE, f"sudoku {file} 15"), run(SUDOKU_PEER, f"prove {file} 15")) for _ in TURNS]
        yield versus(f"Prove the {name} Sudoku unique", ((float(a.output), float(b.output)) for a, b in usages))


def sudoku_lists() -> dict[str, str]:
    """Files with a Sudoku on each line: the published lists where they are at hand, or else our own boards."""
    files = {}
    for name, grade in ("17clue", "easy"), ("top1465", "hard"), ("hardest", "expert"):
        if PUBLISHED.exists():
            rows = published(f"sudoku-{name}")
        else:
            generate(f"sudoku --difficulty {grade}", 300)
            name, rows = f"generated {grade}", exported("data")
        files[name] = f"{grade}.txt"
        lines = ("".join(str(digit) for row in entry["board"] for digit in row) + "\n" for entry in rows)
        (WORK / files[name]).write_text("".join(lines))
    return files


def threads() -> Table:
    yield ["Work", "Two threads, per second", "One thread", "Ratio"]
    for puzzle, count in ("lightup", 300_000), ("sudoku", 80_000), ("hitori", 600_000):
        usages = [(generate(puzzle, count, threads=2), generate(puzzle, count, threads=1))]
        yield versus(f"`generate {puzzle}`", ((count / a.seconds, count / b.seconds) for a, b in usages))


def grades() -> Table:
    yield ["Boards per CPU-second", *GRADES]
    for puzzle, counts in [
        ("lightup", [300_000, 60_000, 10_000, 150]),
        ("sudoku", [20_000, 10_000, 2000, 80]),
        ("hitori", [200_000, 60_000, 10_000, 3000]),
    ]:
        rates = [
            count / generate(f"{puzzle} --difficulty {grade}", count, threads=1).cpu_seconds
            for grade, count in zip(GRADES, counts, strict=True)
        ]
        yield [f"`{puzzle}`", *(f"{rate:,.0f}" for rate in rates)]


def sizes() -> Table:
    """Each count takes seconds, or the noise of start-up would hide the cost."""
    start_up = run(GRIDSMITH, "--version").cpu_seconds

    def microseconds_a_cell(puzzle: str, side: int, count: int) -> str:
        seconds = generate(f"{puzzle} --size {side}", count, threads=1).cpu_seconds - start_up
        return f"{1e6 * seconds / count / side**2:.2f}"

    yield ["Puzzle", "Side", "Microseconds a cell"]
    for puzzle, counts_by_side in [
        ("lightup", {8: 120_000, 16: 6000, 32: 400, 64: 40, 128: 8}),
        ("hitori", {8: 400_000, 16: 25_000, 32: 2500, 64: 150}),
    ]:
        for side, count in counts_by_side.items():
            yield [f"`{puzzle}`", str(side), microseconds_a_cell(puzzle, side, count)]


def effort() -> Table:
    yield ["Boards", "CPU-seconds a board"]
    for settings, count in [
        ("sudoku --effort 2000..", 16),
        ("lightup --size 10 --effort 500..", 20),
        ("hitori --effort 2000..", 200),
    ]:
        yield [f"`{settings}`", f"{generate(settings, count, threads=1).cpu_seconds / count:.2f}"]


def difficulty() -> Table:
    def summary(name: str, rows: list[dict[str, Any]]) -> list[str]:
        shares = [f"{sum(row['grade'] == grade for row in rows) / len(rows):.0%}" for grade in GRADES]
        deciles = statistics.quantiles([row["effort"] for row in rows], n=10, method="inclusive")
        return [name, str(len(rows)), *shares, " / ".join(f"{deciles[at]:.0f}" for at in (0, 4, 8))]

    yield ["Boards", "Count", *GRADES, "Effort: 10th / 50th / 90th percentile"]
    for names, settings in [
        (["lightup"], "lightup --size 25 --difficulty expert --placement walls-first"),
        (["hitori"], "hitori --size 17 --difficulty expert"),
        (["sudoku-17clue", "sudoku-top1465", "sudoku-hardest"], "sudoku --difficulty expert"),
    ]:
        yield from (summary(f"Published {name}", published(name)) for name in names if PUBLISHED.exists())
        generate(settings, 30)
        yield summary(f"`generate {settings}`", exported("data"))


def scoring() -> Table:
    yield ["Answers", "Seconds", "Peak MB beyond start-up"]
    start_up = run(GRIDSMITH, "--version").megabytes
    generate("lightup --difficulty easy --walls 20%", 10**6)
    run(GRIDSMITH, "export data --format jsonl --out boards.jsonl")
    with (WORK / "boards.jsonl").open() as boards, (WORK / "answers.jsonl").open("w") as answers:
        for number, line in enumerate(boards):
            print(json.dumps({"id": f"own-{number}", "prediction": json.loads(line)["solution"]}), file=answers)
    for name, source in ("a dataset", "data"), ("JSON Lines", "boards.jsonl"):
        used = run(GRIDSMITH, f"score lightup {source} --answers answers.jsonl --id-field order")
        yield [f"A million, with the boards in {name}", f"{used.seconds:.0f}", f"{used.megabytes - start_up:,.0f}"]


def scale() -> Table:
    yield ["Boards", "Command", "CPU-seconds", "Peak MB beyond start-up"]
    start_up = run(GRIDSMITH, "--version").megabytes
    for count in 10**6, 10**7, 10**8:
        for folder in "data", "run", "text":
            shutil.rmtree(WORK / folder, ignore_errors=True)
        for command in [
            f"generate lightup --difficulty easy --walls 20% --placement walls-first --count {count} --out data",
            "inspect data",
            "train data --model looped --steps 1000 --out run",
            "eval run --fresh 1000 --loops 64",
            "export data --format url --out text/urls.txt",
            "verify data",
        ]:
            used = run(GRIDSMITH, command)
            yield [f"{count:,}", command.split()[0], f"{used.cpu_seconds:,.0f}", f"{used.megabytes - start_up:,.0f}"]


def main(names: list[str]) -> None:
    parts: list[Callable[[], Table]] = [
        peers,
        threads,
        grades,
        sizes,
        effort,
        difficulty,
        training,
        busy,
        jobs,
        scoring,
    ]
    parts += [stated, stated_same_grade, stated_largest, stated_grades, stated_tells, stated_networks, traces, calls]
    parts += [generalist, generalist_large, generalist_unmet, gpu]
    parts += [package, games, stream_memory, lifts, lightup_tells, hitori_tells, sudoku_tells, scale]
    by_name = {part.__name__: part for part in parts}
    if not set(names) <= set(by_name):
        raise SystemExit(f"The parts are: {' '.join(by_name)}")
    # These take up to an hour, or need 16 GB of disk, the published boards or a GPU, so they run only when named.
    only_named = ("scale", "stated_networks", "generalist", "generalist_large", "generalist_unmet", "gpu")
    for name in names or [name for name in by_name if name not in only_named]:
        print(f"\n{name}\n")
        for at, row in enumerate(by_name[name]()):
            print("| " + " | ".join(row) + " |" + ("\n|" + "---|" * len(row)) * (at == 0), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
