"""Each command and Python call that handles boards, on every puzzle, small and large."""

import json
import resource
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from measure import WORK, Table, exported, generate, run

import gridsmith as gs

DEFAULT_SIDES = dict.fromkeys(gs.PUZZLES, 10) | {"lightup": 7, "sudoku": 9, "hitori": 8, "minesweeper": 8}
DEFAULT_SIDES |= {"starbattle": 8, "futoshiki": 5, "skyscrapers": 5, "jigsaw": 9, "slitherlink": 7}
LARGEST_SIDES = {"skyscrapers": 9, "jigsaw": 12}
LARGE_SIDES = {puzzle: 2 * side for puzzle, side in DEFAULT_SIDES.items()} | LARGEST_SIDES | {"sudoku": 16}
SMALL_COUNT, LARGE_COUNT = 300, 10
# Calls that take milliseconds get only so many boards.
FEW = 10
COMMANDS = {
    "inspect": "inspect data",
    "verify": "verify data",
    "import": "import {} boards.jsonl --out out",
    "export --format jsonl": "export data --format jsonl --out out/file",
    "export --format prompts": "export data --format prompts --out out/file",
    "export --format traces": "export data --format traces --out out/file",
    "export --format parquet": "export data --format parquet --out out",
    "solve": "solve {} boards.jsonl --json",
    "score, grids": "score {} data --answers grids.jsonl --id-field order",
    "score, replies": "score {} data --answers replies.jsonl --id-field order",
}

Costs = Iterator[tuple[str, float]]


def command_seconds(arguments: str) -> float:
    """The package's command starts without libtorch, and so with far less noise."""
    shutil.rmtree(WORK / "out", ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run("gridsmith", f"{arguments} --threads 1")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_lines(name: str, field: str, values: list[object]) -> None:
    (WORK / name).write_text("".join(json.dumps({field: value}) + "\n" for value in values))


def command_costs(puzzle: str) -> Costs:
    rows = exported("data")
    write_lines("boards.jsonl", "board", [row["board"] for row in rows])
    write_lines("grids.jsonl", "prediction", [row["solution"] for row in rows])
    write_lines("replies.jsonl", "response", [reply(puzzle, row["board"], row["solution"]) for row in rows])
    start_up = min(command_seconds("puzzles") for _ in range(3))
    for name, command in COMMANDS.items():
        yield name, (command_seconds(command.format(puzzle)) - start_up) / len(rows)


def reply(puzzle: str, board: list[list[int]], label: list[list[int]]) -> str:
    return f"Here it is.\n<answer>\n{gs.answer_text(puzzle, board, label)}\n</answer>"


def python_costs(puzzle: str) -> Costs:
    rows = exported("data")
    boards, labels = [row["board"] for row in rows], [row["solution"] for row in rows]
    replies = list(map(partial(reply, puzzle), boards, labels))
    on_all: dict[str, Callable[[], object]] = {
        "gs.read": lambda: gs.read(puzzle, WORK / "boards.jsonl"),
        "gs.check": lambda: gs.check(puzzle, boards, labels, threads=1),
        "gs.score": lambda: gs.score(puzzle, boards, labels, threads=1),
        "gs.solve": lambda: gs.solve(puzzle, boards, threads=1),
        "gs.waves": lambda: gs.waves(puzzle, boards),
        "gs.augment": lambda: gs.augment(puzzle, boards, labels, seed=0),
        "gs.parts": lambda: gs.parts(puzzle, boards),
        "gs.channels": lambda: gs.channels(puzzle, boards),
        "gs.graph": lambda: [gs.graph(puzzle, board) for board in boards],
        "gs.prompt": lambda: [gs.prompt(puzzle, board) for board in boards],
        "gs.reward": lambda: list(map(partial(gs.reward, puzzle), boards, replies)),
        "gs.draw": lambda: list(map(partial(gs.draw, puzzle), boards, labels)),
    }
    on_few: dict[str, Callable[[], object]] = {
        "gs.explain": lambda: [gs.explain(puzzle, board) for board in boards[:FEW]],
        "gs.draw(...).png": lambda: [gs.draw(puzzle, board).png() for board in boards[:FEW]],
    }
    for count, works in (len(boards), on_all), (FEW, on_few):
        for name, work in works.items():
            started = time.process_time()
            work()
            yield name, (time.process_time() - started) / count


def calls() -> Table:
    yield ["CPU-milliseconds a board", "Small: the median puzzle", "The slowest", "Large: the median", "The slowest"]
    cells: dict[str, list[str]] = defaultdict(list)
    for sides, count in (DEFAULT_SIDES, SMALL_COUNT), (LARGE_SIDES, LARGE_COUNT):
        costs: dict[str, dict[str, float]] = defaultdict(dict)
        for puzzle, side in sides.items():
            generate(f"{puzzle} --size {side} --difficulty medium --split 100/0/0", count)
            for name, seconds in [*command_costs(puzzle), *python_costs(puzzle)]:
                costs[name][puzzle] = 1e3 * seconds
        for name, by_puzzle in costs.items():
            slowest = max(by_puzzle, key=by_puzzle.__getitem__)
            cells[name] += [f"{statistics.median(by_puzzle.values()):.3f}", f"{by_puzzle[slowest]:.3f} `{slowest}`"]
    yield from ([f"`{name}`", *row] for name, row in cells.items())
