"""The stated puzzles: their generators beside Simon Tatham's, and their solver and grades on published boards."""

import statistics
from collections import Counter

from measure import GRIDSMITH, PUBLISHED, WORK, Table, exported, generate, run

GRADES = ["easy", "medium", "hard", "expert"]
# Each puzzle's default side, a count that takes about a second, and Tatham's game with its first setting and count.
PUZZLES = {
    "binairo": (10, 3000, ("unruly", "10x10dn", 1000)),
    "minesweeper": (8, 6000, None),
    "starbattle": (8, 1000, None),
    "tents": (10, 12_000, ("tents", "10x10dt", 2000)),
    "futoshiki": (5, 5000, ("unequal", "5de", 3000)),
    "skyscrapers": (5, 1500, ("towers", "5de", 2000)),
    "jigsaw": (9, 300, ("solo", "9ja", 150)),
    "nonogram": (10, 12_000, ("pattern", "10x10", 20_000)),
    "heyawake": (10, 300, None),
    "nurikabe": (10, 60, None),
    "tapa": (10, 1200, None),
    "slitherlink": (7, 600, ("loopy", "7x7t0de", 1000)),
}
LARGEST_SIDES = {"skyscrapers": 9, "jigsaw": 12}


def rate(settings: str, count: int) -> float:
    return count / generate(settings, count, threads=1).cpu_seconds


def stated() -> Table:
    yield ["Boards per CPU-second", "Any grade", "Tatham's", "Ratio", "easy", "hard", "Twice the side"]
    ratios = []
    for puzzle, (side, count, peer) in PUZZLES.items():
        ours, versus = rate(puzzle, count), ["", ""]
        if peer:
            game, setting, boards = peer
            theirs = boards / run(f"sgt-{game}", f"--generate {boards} {setting}").cpu_seconds
            ratios.append(ours / theirs)
            versus = [f"{theirs:,.0f} (`{game} {setting}`)", f"{ratios[-1]:.1f}x"]
        easy, hard = rate(f"{puzzle} --difficulty easy", count), rate(f"{puzzle} --difficulty hard", 20)
        large = rate(f"{puzzle} --size {LARGEST_SIDES.get(puzzle, 2 * side)}", 3)
        yield [f"`{puzzle}`", f"{ours:,.0f}", *versus, f"{easy:,.0f}", f"{hard:,.0f}", f"{large:.2g}"]
    yield ["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x", "", "", ""]


def shares_of_grades(dataset: str) -> str:
    grades = Counter(row["grade"] for row in exported(dataset))
    return " / ".join(f"{100 * grades[grade] / grades.total():.0f}" for grade in GRADES)


def stated_grades() -> Table:
    yield ["Easy / medium / hard / expert, in %", "Published", "Our default boards"]
    for puzzle in PUZZLES:
        published = ""
        if PUBLISHED.exists():
            # A few published boards have two solutions, which `import` would count as a fault.
            run(GRIDSMITH, f"import {puzzle} {PUBLISHED}/genres/{puzzle}.jsonl --boards solvable --out {WORK / puzzle}")
            published = shares_of_grades(puzzle)
        generate(puzzle, 200)
        yield [f"`{puzzle}`", published, shares_of_grades("data")]
