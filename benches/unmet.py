"""Four puzzles that are not ours, stated with `gs.Rules`. The generalist is tuned on them, and never trains on them.

A board is the rules and some clues of a random solution. Given cells count as clues, and are the first to be thinned out.
Thinning stops short of the grade expert, as published boards mostly do.
"""

import itertools
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from generalist import LOOPS, MODEL
from measure import Table
from numpy.typing import NDArray

import gridsmith as gs

Cell = tuple[int, int]
Cells = NDArray[np.int64]
Marks = NDArray[np.bool_]
Clue = Callable[[gs.Rules, Cells], None]

BOARDS = 50
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def ray(side: int, cell: Cell, step: Cell) -> list[Cell]:
    """The cells after this one, as far as the edge."""
    later = ((cell[0] + step[0] * distance, cell[1] + step[1] * distance) for distance in range(1, side))
    return [(row, col) for row, col in later if 0 <= row < side and 0 <= col < side]


def neighbours(side: int, cell: Cell) -> list[Cell]:
    return [other for step in STEPS for other in ray(side, cell, step)[:1]]


def all_cells(side: int) -> Iterator[Cell]:
    return itertools.product(range(side), range(side))


def pairs(side: int) -> list[tuple[Cell, Cell]]:
    return [(cell, other) for cell in all_cells(side) for other in neighbours(side, cell) if cell < other]


def both(rules: gs.Rules, one: int, other: int) -> int:
    [helper] = rules.variables(1, helper=True)
    for clause in ([-helper, one], [-helper, other], [helper, -one, -other]):
        rules.count(clause, 1)
    return helper


def given(cell: Cell, is_marked: bool, rules: gs.Rules, x: Cells) -> None:
    rules.count([x[cell] if is_marked else -x[cell]], 1)


def kuromasu_rules(rules: gs.Rules, x: Cells) -> None:
    """Black cells do not touch, and the white ones are connected."""
    for one, other in pairs(len(x)):
        rules.count([x[one], x[other]], 0, 1)
    rules.connected(-x)


def kuromasu_clues(black: Marks, _: np.random.Generator) -> list[Clue]:
    """A white cell sees so many others along its row and its column."""

    def sees(cell: Cell, number: int, rules: gs.Rules, x: Cells) -> None:
        given(cell, False, rules, x)
        whites = ([-x[other] for other in ray(len(x), cell, step)] for step in STEPS)
        seen = [literal for run in whites for literal in itertools.accumulate(run, partial(both, rules))]
        rules.count(seen, number, number)

    def seen(cell: Cell, step: Cell) -> int:
        return len(list(itertools.takewhile(lambda other: not black[other], ray(len(black), cell, step))))

    whites = [cell for cell in all_cells(len(black)) if not black[cell]]
    return [partial(sees, cell, sum(seen(cell, step) for step in STEPS)) for cell in whites]


def norinori_rules(rules: gs.Rules, x: Cells) -> None:
    """Each shaded cell has one shaded neighbour."""
    dominoes = {pair: both(rules, x[pair[0]], x[pair[1]]) for pair in pairs(len(x))}
    for cell in all_cells(len(x)):
        rules.count([-x[cell], *(domino for pair, domino in dominoes.items() if cell in pair)], 1, 1)


def norinori_clues(shaded: Marks, rng: np.random.Generator) -> list[Clue]:
    """A region has two shaded cells. Each grows from a domino."""

    def has_two(region: NDArray[np.bool_], rules: gs.Rules, x: Cells) -> None:
        rules.count(x[region], 2, 2)

    regions, touching = np.zeros(shaded.shape, np.int64), pairs(len(shaded))
    for number, (one, other) in enumerate((pair for pair in touching if shaded[pair[0]] and shaded[pair[1]]), 1):
        regions[one] = regions[other] = number
    while regions.any() and not regions.all():
        one, other = touching[rng.integers(len(touching))]
        if regions[one] == 0 or regions[other] == 0:
            regions[one] = regions[other] = max(regions[one], regions[other])
    return [partial(has_two, regions == number) for number in range(1, regions.max() + 1)]


def yin_yang_rules(rules: gs.Rules, x: Cells) -> None:
    """Each colour is connected, and fills no 2x2 square."""
    for row, col in all_cells(len(x) - 1):
        rules.count(x[row : row + 2, col : col + 2].ravel(), 1, 3)
    rules.connected(x)
    rules.connected(-x)


def thermometer_clues(filled: Marks, rng: np.random.Generator) -> list[Clue]:
    """Each line has so many filled cells. A thermometer is straight, and is filled from its bulb on."""

    def counts(line: list[Cell], rules: gs.Rules, x: Cells) -> None:
        number = sum(int(filled[cell]) for cell in line)
        rules.count([x[cell] for cell in line], number, number)

    def fills(thermometer: list[Cell], rules: gs.Rules, x: Cells) -> None:
        for lower, higher in itertools.pairwise(thermometer):
            rules.count([x[lower], -x[higher]], 1)

    side = len(filled)
    clues: list[Clue] = [partial(counts, [(row, col) for col in range(side)]) for row in range(side)]
    clues += [partial(counts, [(row, col) for row in range(side)]) for col in range(side)]
    free = set(all_cells(side))

    def lay(bulb: Cell, step: Cell) -> list[Cell]:
        thermometer = [bulb]
        for cell in ray(side, bulb, step):
            if cell not in free or filled[cell] > filled[thermometer[-1]]:
                break
            thermometer.append(cell)
        return thermometer

    while free:
        bulb = sorted(free)[rng.integers(len(free))]
        thermometer = max((lay(bulb, step) for step in STEPS), key=len)
        free -= set(thermometer)
        clues.append(partial(fills, thermometer))
    return clues


@dataclass(frozen=True)
class Puzzle:
    side: int
    rules: Clue
    clues: Callable[[Marks, np.random.Generator], list[Clue]]
    #: Whether a board keeps all its clues but the given cells.
    keeps_clues: bool = False

    def board(self, clues: list[Clue]) -> gs.Rules:
        rules = gs.Rules()
        x = np.reshape(rules.variables(self.side**2), (self.side, self.side))
        for state in (self.rules, *clues):
            state(rules, x)
        return rules

    def random_solution(self, rng: np.random.Generator) -> Marks:
        """Each cell in turn takes a random value, if that leaves a solution."""
        rules = self.board([])
        for variable in rng.permutation(self.side**2) + 1:
            literal, tried = variable * rng.choice([1, -1]), rules.copy()
            tried.count([literal], 1)
            rules.count([-literal if tried.solve().status == "none" else literal], 1)
        return np.asarray(rules.solve().values)[: self.side**2].reshape(self.side, self.side)

    def generate(self, rng: np.random.Generator) -> gs.Rules:
        marks = self.random_solution(rng)
        givens: list[Clue] = [partial(given, cell, bool(marks[cell])) for cell in all_cells(self.side)]
        own = self.clues(marks, rng)
        kept = givens + own
        for clues in (givens, [] if self.keeps_clues else own):
            for at in rng.permutation(len(clues)):
                fewer = [clue for clue in kept if clue is not clues[at]]
                board = self.board(fewer)
                if board.solve().status == "unique" and board.grade() != "expert":
                    kept = fewer
        return self.board(kept)


PUZZLES = {
    "Kuromasu": Puzzle(7, kuromasu_rules, kuromasu_clues),
    "Norinori": Puzzle(10, norinori_rules, norinori_clues, keeps_clues=True),
    "Yin-Yang": Puzzle(7, yin_yang_rules, lambda _marks, _rng: []),
    "Thermometers": Puzzle(8, lambda _rules, _x: None, thermometer_clues, keeps_clues=True),
}


def generalist_unmet() -> Table:
    yield ["Puzzle", "Boards", "Unit propagation", "`network`", "`checked`"]
    rows = []
    for name, puzzle in PUZZLES.items():
        rng = np.random.default_rng(0)
        boards = [puzzle.generate(rng) for _ in range(BOARDS)]
        tries = [[board.solve(solver="unit") for board in boards]]
        for mode in ("network", "checked"):
            tries.append([board.solve(model=MODEL, mode=mode, loops=LOOPS) for board in boards])
        rows.append([statistics.mean(found.status == "solved" for found in own) for own in tries])
        yield [f"{name}, {puzzle.side}x{puzzle.side}", str(BOARDS), *(f"{share:.0%}" for share in rows[-1])]
    yield ["Mean", "", *(f"{statistics.mean(shares):.1%}" for shares in zip(*rows, strict=True))]
