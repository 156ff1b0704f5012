"""A generalist on the published boards."""

import json
import os
import statistics
from subprocess import PIPE, Popen

from measure import GRIDSMITH, PUBLISHED, Table

import gridsmith

LOOPS = 1024
MOST_CELLS = 150
FIRST_MARGIN_CODE = 99
# A board that it fails on takes time in proportion to its size, so only the first few large ones are tried.
LARGE_BOARDS = 20
MODEL = os.environ.get("GENERALIST", "builtin:generalist")
PUZZLES = os.environ.get("PUZZLES", " ".join(gridsmith.PUZZLES)).split()

Board = list[list[int]]


def published_boards(puzzle: str) -> list[Board]:
    name = {"lightup": "lightup", "sudoku": "sudoku-17clue", "hitori": "hitori"}.get(puzzle, f"genres/{puzzle}")
    return [json.loads(line)["board"] for line in (PUBLISHED / f"{name}.jsonl").read_text().splitlines()]


def cells(puzzle: str, board: Board) -> int:
    """Of the playing area."""
    has_margin = puzzle in ("tents", "skyscrapers", "nonogram")
    return sum(not has_margin or code < FIRST_MARGIN_CODE for row in board for code in row)


def solved(puzzle: str, boards: list[Board], flags: str) -> float:
    rows = "".join(json.dumps({"board": board}) + "\n" for board in boards)
    command = [str(GRIDSMITH), "solve", puzzle, "-", "--json", *flags.split()]
    answers = Popen(command, stdin=PIPE, stdout=PIPE, text=True).communicate(rows)[0].splitlines()
    if len(answers) != len(boards):
        raise SystemExit(f"solve {puzzle} {flags} failed")
    return sum(json.loads(answer)["status"] == "solved" for answer in answers) / len(boards)


def table(boards_by_puzzle: dict[str, list[Board]]) -> Table:
    yield ["Puzzle", "Boards", "Unit propagation", "`network`", "`checked`"]
    ways = ["--solver unit", *(f"--model {MODEL} --loops {LOOPS} --mode {mode}" for mode in ("network", "checked"))]
    rows = []
    for puzzle, boards in boards_by_puzzle.items():
        if boards:
            rows.append([solved(puzzle, boards, way) for way in ways])
            yield [f"`{puzzle}`", f"{len(boards):,}", *(f"{share:.0%}" for share in rows[-1])]
    yield ["Mean", "", *(f"{statistics.mean(shares):.1%}" for shares in zip(*rows, strict=True))]


def of_size(puzzle: str, small: bool) -> list[Board]:
    return [board for board in published_boards(puzzle) if (cells(puzzle, board) <= MOST_CELLS) == small]


def generalist() -> Table:
    return table({puzzle: of_size(puzzle, small=True) for puzzle in PUZZLES})


def generalist_large() -> Table:
    return table({puzzle: of_size(puzzle, small=False)[:LARGE_BOARDS] for puzzle in PUZZLES})
