"""The stated puzzles' boards beside published ones of the same size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from measure import Table, exported, generate
from stated import LIKE_PUBLISHED, published_boards, shares_of_grades
from tells import Cells, Mask, classifier, explained
from torch import Tensor
from torch.nn import functional as F

import gridsmith as gs

BOARDS = 600
# The part that has a cell's clue. In the first kind, a clue also gives that cell's answer.
CLOSING_CLUES = ["digits", "trees"]
OTHER_CLUES = ["clues", "numbers"]
OPEN_UNDER_A_CLUE = ["heyawake", "slitherlink"]
MARGINS = ["left", "top", "right", "bottom"]
SIGNS = ["signs_right", "signs_below"]
# What `gs.parts` has where there is no clue.
NO_CLUE = -1


@dataclass
class Boards:
    """Of one puzzle and size. The arrays are [count, side, side], with no margin."""

    puzzle: str
    parts: dict[str, Any]
    codes: Cells
    solutions: Cells
    grades: str

    @staticmethod
    def of(puzzle: str, side: int, rows: list[dict[str, Any]]) -> "Boards":
        codes, solutions = (np.array([row[field] for row in rows], dtype=np.uint8) for field in ("board", "solution"))
        parts = gs.parts(puzzle, codes)
        first = parts["left"].shape[2] if "left" in parts else 0
        area = np.s_[:, first : first + side, first : first + side]
        grades = shares_of_grades(rows)
        return Boards(puzzle, parts, codes[area].astype(np.int64), solutions[area].astype(np.int64), grades)

    def has_clue(self) -> Mask:
        for name, part in self.parts.items():
            if name in CLOSING_CLUES + OTHER_CLUES:
                return np.array(part > (0 if name in CLOSING_CLUES else NO_CLUE))
        return np.zeros_like(self.codes, dtype=bool)

    def numbers(self) -> Cells:
        """The clues that count something. Of a Tapa's, each digit does."""
        parts = [part.ravel() for name, part in self.parts.items() if name in OTHER_CLUES + MARGINS]
        numbers = np.concatenate([np.array([], dtype=np.int64), *parts])
        numbers = numbers[numbers > NO_CLUE]
        return np.array([int(digit) for clue in numbers for digit in str(clue)] if self.puzzle == "tapa" else numbers)

    def region_sizes(self) -> Cells:
        sizes = [np.unique(regions, return_counts=True)[1] for regions in self.parts.get("regions", [])]
        return np.concatenate([np.array([], dtype=np.int64), *sizes])


def spread(values: Cells) -> str:
    return f"{values.mean():.1f} ± {values.std():.1f}" if len(values) and values.std() > 0 else ""


def statistics(boards: Boards) -> list[str]:
    has_marks = boards.solutions.max() == 1
    others = [(part > 0) for name, part in boards.parts.items() if name in SIGNS]
    others += [(part > NO_CLUE) for name, part in boards.parts.items() if name in MARGINS]
    clues = boards.has_clue().sum() + sum(other.sum() for other in others)
    return [
        f"{boards.solutions.mean():.0%}" if has_marks else "",
        f"{clues / boards.codes.size:.0%}" if clues else "",
        spread(boards.numbers()),
        spread(boards.region_sizes()),
        boards.grades,
    ]


def examples(boards: Boards, codes: int, which: slice) -> tuple[Tensor, Tensor]:
    """The one-hot neighbourhood and the answer of each open cell. One more code stands for the outside."""
    padded = np.pad(boards.codes[which], ((0, 0), (1, 1), (1, 1)), constant_values=codes)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    is_open = ~boards.has_clue()[which] | (boards.puzzle in OPEN_UNDER_A_CLUE)
    one_hot = F.one_hot(torch.tensor(windows[is_open]), codes + 1)
    return one_hot.flatten(1).float(), torch.tensor(boards.solutions[which][is_open])


def compared(puzzle: str, side: int, theirs: list[dict[str, Any]], ours: list[dict[str, Any]]) -> Table:
    """The guesser learns from half of our boards."""
    generated = Boards.of(puzzle, side, ours)
    sources: dict[str, tuple[Boards, slice]] = {"ours": (generated, slice(1, None, 2))}
    if theirs:
        sources[f"{len(theirs)} published"] = (Boards.of(puzzle, side, theirs), slice(None))
    codes = max(int(boards.codes.max()) for boards, _ in sources.values()) + 1
    guesser = classifier(*examples(generated, codes, slice(None, None, 2)))
    for name, (boards, which) in sources.items():
        title = f"`{puzzle}` {side}x{side}" if boards is generated else ""
        yield [title, name, *statistics(boards), explained(guesser, *examples(boards, codes, which))]


def stated_tells() -> Table:
    yield ["Puzzle", "Boards", "Marked", "Clues", "Numbers", "Regions", "Easy / medium / hard / expert", "Guessed"]
    for puzzle, (side, flags) in LIKE_PUBLISHED.items():
        generate(f"{puzzle} --size {side} {flags}", BOARDS)
        ours = exported("data")
        theirs = [row for row in published_boards(puzzle) if np.shape(row["board"]) == np.shape(ours[0]["board"])]
        yield from compared(puzzle, side, theirs, ours)
