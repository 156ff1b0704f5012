"""A board that is played move by move."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsmith import _native
from gridsmith._grids import each_grid, pack_one
from gridsmith._tools import tools_for

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import ArrayLike, NDArray


class Game:
    """A cell is a row and a column of the board's array, from 0, and a value is a code of the label, as in a step.

    `choices` maps the values that an open cell may be given to their symbols in an answer.
    """

    def __init__(self, puzzle: str, board: ArrayLike) -> None:
        packed = pack_one(board)
        self._native = _native.Game(puzzle, packed)
        self.puzzle = puzzle
        self.board: NDArray[np.uint8] = each_grid(np.frombuffer(packed.cells, np.uint8), packed.runs)[0]
        self.choices = dict(self._native.choices())

    def play(self, row: int, col: int, value: int | None) -> None:
        """Gives an open cell a value, whatever rule that breaks. None clears it."""
        self._native.play(row, col, value)

    @property
    def grid(self) -> NDArray[np.uint8]:
        """A copy of the label so far, with 255 where a cell is undecided."""
        return self._native.grid().reshape(self.board.shape)

    @property
    def solved(self) -> bool:
        """Whether every cell is decided, and every rule obeyed."""
        return self._native.is_solved()

    def violations(self) -> list[dict[str, Any]]:
        """The `rule`, the `cells` and the `text` of all that is broken already, whatever the undecided cells become."""
        return self._native.violations()

    def hint(self) -> dict[str, Any] | None:
        """The step that corrects the first wrong move, or else one that decides another cell. None once it is solved.

        Its `text` is the whole reason, and `earlier` has the steps that it rests on. The board must have one solution.
        """
        step: dict[str, Any] | None = json.loads(self._native.hint())
        return step

    def text(self) -> str:
        """The board as its prompt shows it, and below that any moves, with ? for an undecided cell."""
        return self._native.text()

    def tools(self, *, hints: bool = False) -> list[Callable[..., str]]:
        """Functions for a language model to call: `show`, `play`, `clear`, `finish` if the puzzle has marks, and `hint`."""
        top, left, rows, cols = self._native.area()
        return tools_for(self, range(top, top + rows), range(left, left + cols), hints)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.puzzle, self.board), self._native.moves()

    def __setstate__(self, moves: list[tuple[int, int, int]]) -> None:
        for move in moves:
            self.play(*move)
