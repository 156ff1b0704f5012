"""A generalist on the published boards, beside a `looped` of each puzzle's own."""

import json
import os
import statistics
from subprocess import PIPE, Popen

import tomllib
from measure import GRIDSMITH, PUBLISHED, ROOT, WORK, Table, run

import gridsmith

LOOPS = 1024
MOST_CELLS = 150
FIRST_MARGIN_CODE = 99
# A board that it fails on takes time in proportion to its size, so only a few large ones are tried.
LARGE_BOARDS = 10
# It fails on so many of these that a few would not tell its share.
TRIED_IN_FULL = ("heyawake", "nurikabe", "slitherlink")
OWN_STEPS = 4000
MODEL = os.environ.get("GENERALIST", "builtin:generalist")
# We have no published Takuzu.
PUZZLES = os.environ.get("PUZZLES", "").split() or [puzzle for puzzle in gridsmith.PUZZLES if puzzle != "takuzu"]

Board = list[list[int]]


def published_boards(puzzle: str) -> list[Board]:
    name = {"lightup": "lightup", "sudoku": "sudoku-17clue", "hitori": "hitori"}.get(puzzle, f"genres/{puzzle}")
    names = [name, "sudoku-16x16"] if puzzle == "sudoku" else [name]
    lines = [line for name in names for line in (PUBLISHED / f"{name}.jsonl").read_text().splitlines()]
    return [json.loads(line)["board"] for line in lines]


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


def own_model(puzzle: str) -> str:
    """The built-in one, or a default `looped` that trains on the generalist's first dataset of this puzzle."""
    if puzzle in ("lightup", "sudoku", "hitori"):
        return "builtin"
    settings = tomllib.loads((ROOT / "recipes/generalist.toml").read_text())["datasets"][puzzle]
    flags = " ".join(f"--{name} {value}" for name, value in settings.items() if name != "puzzle")
    run(GRIDSMITH, f"generate {puzzle} {flags} --out data-{puzzle}")
    run(GRIDSMITH, f"train data-{puzzle} --model looped --steps {OWN_STEPS} --out looped-{puzzle}")
    return str(WORK / f"looped-{puzzle}")


def in_both_modes(model: str) -> list[str]:
    return [f"--model {model} --loops {LOOPS} --mode {mode}" for mode in ("network", "checked")]


def table(boards_by_puzzle: dict[str, list[Board]]) -> Table:
    yield ["Puzzle", "Boards", "Unit propagation", "`network`", "`checked`", "Its own, `network`", "`checked`"]
    rows = []
    for puzzle, boards in boards_by_puzzle.items():
        if boards:
            ways = ["--solver unit", *in_both_modes(MODEL), *in_both_modes(own_model(puzzle))]
            rows.append([solved(puzzle, boards, way) for way in ways])
            yield [f"`{puzzle}`", f"{len(boards):,}", *(f"{share:.0%}" for share in rows[-1])]
    yield ["Mean", "", *(f"{statistics.mean(shares):.1%}" for shares in zip(*rows, strict=True))]


def of_size(puzzle: str, small: bool) -> list[Board]:
    return [board for board in published_boards(puzzle) if (cells(puzzle, board) <= MOST_CELLS) == small]


def generalist() -> Table:
    return table({puzzle: of_size(puzzle, small=True) for puzzle in PUZZLES})


def spread_out(boards: list[Board]) -> list[Board]:
    """A few of them, evenly spread by size."""
    by_size = sorted(boards, key=lambda board: len(board) * len(board[0]))
    count = min(LARGE_BOARDS, len(boards))
    return [by_size[(2 * at + 1) * len(boards) // (2 * count)] for at in range(count)]


def large_boards(puzzle: str) -> list[Board]:
    boards = of_size(puzzle, small=False)
    return boards if puzzle in TRIED_IN_FULL else spread_out(boards)


def generalist_large() -> Table:
    return table({puzzle: large_boards(puzzle) for puzzle in PUZZLES})
