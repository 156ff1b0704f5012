"""The stated puzzles: their generators beside Simon Tatham's, and their solver and grades on published boards."""

import statistics
from collections import Counter
from typing import Any

from measure import GRIDSMITH, PUBLISHED, WORK, Table, exported, generate, run

GRADES = ["easy", "medium", "hard", "expert"]
# For each puzzle, a count that takes a few seconds, and Tatham's game with its first setting and count.
PUZZLES = {
    "binairo": (50_000, ("unruly", "10x10dn", 2000)),
    "takuzu": (7000, ("unruly", "10x10udn", 1000)),
    "minesweeper": (100_000, None),
    "starbattle": (8000, None),
    "tents": (120_000, ("tents", "10x10dt", 4000)),
    "futoshiki": (120_000, ("unequal", "5de", 8000)),
    "skyscrapers": (50_000, ("towers", "5de", 4000)),
    "jigsaw": (7000, ("solo", "9ja", 300)),
    "nonogram": (200_000, ("pattern", "10x10", 30_000)),
    "heyawake": (1500, None),
    "nurikabe": (2000, None),
    "tapa": (6000, None),
    "slitherlink": (18_000, ("loopy", "7x7t0de", 2000)),
}
# Our settings and count, and his game, setting and count. His grades have other deductions: these are the nearest.
SAME_GRADES = [
    ("binairo --difficulty easy", 100_000, "unruly", "10x10de", 2000),
    ("binairo --difficulty medium", 30_000, "unruly", "10x10dn", 1000),
    ("tents --difficulty easy", 120_000, "tents", "10x10de", 4000),
    ("tents --difficulty medium", 50_000, "tents", "10x10dt", 2000),
    ("futoshiki --difficulty easy", 150_000, "unequal", "5de", 5000),
    ("futoshiki --size 7 --difficulty medium", 8000, "unequal", "7dk", 100),
    ("skyscrapers --difficulty easy", 80_000, "towers", "5de", 3000),
    ("skyscrapers --size 6 --difficulty hard", 5000, "towers", "6dh", 300),
    ("jigsaw --difficulty easy", 15_000, "solo", "9jadb", 150),
    ("slitherlink --difficulty easy", 50_000, "loopy", "7x7t0de", 1500),
    ("slitherlink --difficulty hard", 4000, "loopy", "7x7t0dh", 300),
]
# The side that most published boards near the default have, and the flags that make their kind.
LIKE_PUBLISHED = {
    "binairo": (10, ""),
    "minesweeper": (12, ""),
    "starbattle": (10, "--stars 2"),
    "tents": (10, ""),
    "futoshiki": (5, ""),
    "skyscrapers": (5, ""),
    "jigsaw": (9, ""),
    "nonogram": (10, ""),
    "heyawake": (10, ""),
    "nurikabe": (10, ""),
    "tapa": (10, ""),
    "slitherlink": (10, ""),
}
LARGEST = [
    "binairo --size 30",
    "takuzu --size 30",
    "minesweeper --size 64",
    "starbattle --size 25",
    "starbattle --size 25 --stars 3",
    "tents --size 40",
    "futoshiki --size 12",
    "skyscrapers --size 9",
    "jigsaw --size 12",
    "nonogram --size 50",
    "heyawake --size 50",
    "nurikabe --size 50",
    "tapa --size 50",
    "slitherlink --size 50",
]


def rate(settings: str, count: int) -> float:
    return count / generate(settings, count, threads=1).cpu_seconds


def tathams_rate(game: str, setting: str, count: int) -> float:
    return count / run(f"sgt-{game}", f"--generate {count} {setting}").cpu_seconds


def stated() -> Table:
    yield ["Boards per CPU-second", "Any grade", "Tatham's", "Ratio"]
    ratios = []
    for puzzle, (count, peer) in PUZZLES.items():
        ours, versus = rate(puzzle, count), ["", ""]
        if peer:
            game, setting, boards = peer
            theirs = tathams_rate(game, setting, boards)
            ratios.append(ours / theirs)
            versus = [f"{theirs:,.0f} (`{game} {setting}`)", f"{ratios[-1]:.2f}x"]
        yield [f"`{puzzle}`", f"{ours:,.0f}", *versus]
    yield ["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x"]


def stated_same_grade() -> Table:
    yield ["Boards per CPU-second", "Ours", "Tatham's", "Ratio"]
    ratios = []
    for settings, count, game, setting, boards in SAME_GRADES:
        ours, theirs = rate(settings, count), tathams_rate(game, setting, boards)
        ratios.append(ours / theirs)
        yield [f"`{settings}`", f"{ours:,.0f}", f"{theirs:,.0f} (`{game} {setting}`)", f"{ratios[-1]:.1f}x"]
    yield ["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x"]


def stated_largest() -> Table:
    yield ["One board", "CPU-seconds"]
    for settings in LARGEST:
        yield [f"`{settings}`", f"{1 / rate(settings, 1):.1f}"]


def traces() -> Table:
    """The export is repeated with disguises, since medium boards are slow to make."""
    yield ["Boards", "Traces per CPU-second"]
    for settings in ["sudoku", *(f"{puzzle} --difficulty medium" for puzzle in ["lightup", "hitori", *PUZZLES])]:
        count, copies = (10_000, 4) if settings == "sudoku" else (100, 60)
        generate(f"{settings} --split 100/0/0", count)
        used = run(GRIDSMITH, f"export data --format traces --augment {copies - 1} --threads 1 --out traces.jsonl")
        (WORK / "traces.jsonl").unlink()
        yield [f"`{settings}`", f"{count * copies / used.cpu_seconds:,.0f}"]


def shares_of_grades(rows: list[dict[str, Any]]) -> str:
    grades = Counter(row["grade"] for row in rows)
    return " / ".join(f"{100 * grades[grade] / grades.total():.0f}" for grade in GRADES)


def published_boards(puzzle: str) -> list[dict[str, Any]]:
    if not (PUBLISHED / f"genres/{puzzle}.jsonl").exists():
        return []
    if not (WORK / puzzle).exists():
        # A few published boards have two solutions, which `import` would count as a fault.
        run(GRIDSMITH, f"import {puzzle} {PUBLISHED}/genres/{puzzle}.jsonl --boards solvable --out {puzzle}")
    return [row for row in exported(puzzle) if row["grade"]]


def stated_grades() -> Table:
    yield ["Easy / medium / hard / expert, in %", "Published, of all sizes", "Our default boards"]
    for puzzle in PUZZLES:
        published = published_boards(puzzle)
        generate(puzzle, 200)
        yield [f"`{puzzle}`", shares_of_grades(published) if published else "", shares_of_grades(exported("data"))]
