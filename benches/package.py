"""The Python package's figures. `make bench` installs the wheel first."""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from measure import ROOT, WORK, Table, generate, run

import gridsmith as gs

BATCH_SIZE = 256
# 50 blanks
CLUES = 31
UNDECIDED = 255


def per_cpu_second(count: int, work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return count / (time.process_time() - started)


def python(program: str, interpreter: str = sys.executable) -> float:
    """Runs a program that prints one number, in a process of its own."""
    return float(subprocess.check_output([interpreter, "-W", "ignore", "-c", program], cwd=WORK))


def stream_against_generate(puzzle: str, count: int) -> list[str]:
    stream = gs.stream(puzzle, BATCH_SIZE, threads=1)
    ours = per_cpu_second(count, lambda: sum(len(next(stream).boards) for _ in range(count // BATCH_SIZE)))
    theirs = count / generate(puzzle, count, threads=1).cpu_seconds
    return [f"`gs.stream`, {puzzle}, against `generate`", f"{ours:,.0f} against {theirs:,.0f}: {ours / theirs:.2f}x"]


def checks() -> Table:
    boards, labels, *_ = gs.generate("lightup", 50_000)
    for name, coding, answers in [
        ("right answers", "codes", labels),
        ("right masks", "mask", labels == 7),
        ("wrong answers", "codes", labels[::-1]),
    ]:
        check = functools.partial(gs.check, "lightup", boards, answers, coding, threads=1)
        rate = statistics.median(per_cpu_second(len(boards), check) for _ in range(9))
        yield [f"`gs.check`, 7x7 Light Up, {name}", f"{rate:,.0f}"]


def games() -> Table:
    """Each cell is played once, in a random order."""

    def play(moves: list[tuple[gs.Game, int, int, int]]) -> None:
        for game, row, col, value in moves:
            game.play(row, col, value)
            game.violations()

    yield ["Moves with their violations, per CPU-second", "Right moves", "One in ten is random", "All are random"]
    rng = np.random.default_rng(0)
    for puzzle in gs.PUZZLES:
        batch, rates = gs.generate(puzzle, 100), []
        for share in 0, 0.1, 1:
            moves = []
            for board, label in zip(batch.boards, batch.labels, strict=True):
                game = gs.Game(puzzle, board)
                for row, col in rng.permutation(np.argwhere(game.grid == UNDECIDED)).tolist():
                    value = rng.choice(list(game.choices)) if rng.random() < share else label[row, col]
                    moves.append((game, row, col, int(value)))
            rates.append(f"{per_cpu_second(len(moves), functools.partial(play, moves)):,.0f}")
        yield [f"`{puzzle}`", *rates]


def prompts() -> list[str]:
    def with_answers() -> list[tuple[str, str]]:
        boards, labels, *_ = gs.generate("sudoku", 20_000, clues=CLUES, threads=1)
        pairs = zip(boards, labels, strict=True)
        return [(gs.prompt("sudoku", board), gs.answer_text("sudoku", board, label)) for board, label in pairs]

    ours = per_cpu_second(20_000, with_answers)
    peer = run(ROOT / "scripts/python.sh", "benches").output.strip() + "/python"
    theirs = python(
        "import time, reasoning_gym\n"
        f"rows = reasoning_gym.create_dataset('sudoku', min_empty={81 - CLUES}, max_empty={81 - CLUES}, size=60, seed=0)\n"
        "started = time.process_time()\n"
        "print(len(list(rows)) / (time.process_time() - started))",
        peer,
    )
    figure = f"{ours:,.0f} against {theirs:.1f}: {ours / theirs:,.0f}x"
    return ["Sudoku prompts with answers at 50 blanks, against reasoning-gym", figure]


def package() -> Table:
    yield ["Work", "Per CPU-second"]
    for puzzle, batches in ("lightup", 500), ("sudoku", 150), ("hitori", 800):
        yield stream_against_generate(puzzle, batches * BATCH_SIZE)
    yield from checks()
    yield prompts()
    timed = "import time, numpy\nstarted = time.perf_counter()\nimport gridsmith\nprint(time.perf_counter() - started)"
    yield ["`import gridsmith`, after NumPy", f"{1e3 * statistics.median(python(timed) for _ in range(5)):.0f} ms"]


def stream_memory() -> Table:
    """Hitori is the quickest to make. Both cores work."""
    yield ["Boards streamed", "Resident MB"]
    program = (
        "import gridsmith as gs\n"
        f"stream = gs.stream('hitori', {BATCH_SIZE}, split=None)\n"
        "for count in 10**5, 10**7:\n"
        f"    while stream.position * {BATCH_SIZE} < count: next(stream)\n"
        "    print(count, next(line for line in open('/proc/self/status') if 'VmRSS' in line).split()[1])"
    )
    for line in subprocess.check_output([sys.executable, "-c", program], text=True).splitlines():
        count, kilobytes = map(int, line.split())
        yield [f"{count:,}", f"{kilobytes * 1024 / 1e6:.1f}"]
