"""Prompts and rewards for language models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from gridsmith import _native
from gridsmith._grids import pack_one
from gridsmith._rows import as_json

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from numpy.typing import ArrayLike

    Reply: TypeAlias = str | Mapping[str, Any] | Sequence["Reply"] | None


def prompt(puzzle: str, board: ArrayLike) -> str:
    """The rules, the board and the form of the answer: the `question` of `export --format prompts`."""
    return _native.prompt(puzzle, pack_one(board))


def answer_text(puzzle: str, board: ArrayLike, solution: ArrayLike) -> str:
    """A solution in the form that the prompt asks for: the `answer` of that export."""
    return _native.answer_text(puzzle, pack_one(board), pack_one(solution, "solution", is_answer=True))


def reward(puzzle: str, board: ArrayLike, reply: Reply, *, strict: bool = False, partial: bool = False) -> float:
    """1.0 if the answer in the reply obeys every rule, and else 0.0. No text makes it raise.

    A reply may be chat messages or content blocks too. For a list of samples, it is their mean. With `strict`, only a
    closed `<answer>` after any thinking counts. With `partial`, a wrong answer earns less than 1 for the cells that the
    step-by-step solution decides before its first wrong one.
    """
    return _native.reward(puzzle, pack_one(board), as_json(reply), bool(strict), bool(partial))


class GrpoReward:
    """`reward` as TRL's `GRPOTrainer` takes it in `reward_funcs`.

    The dataset needs the column `board`, and `puzzle` unless one is named here. A row with no board, or of another
    puzzle than the one named, gets None, which leaves it to the trainer's other rewards.
    """

    # One that was pickled without these gets them from here.
    strict = partial = False

    def __init__(self, puzzle: str | None = None, *, strict: bool = False, partial: bool = False) -> None:
        self.puzzle, self.strict, self.partial = puzzle, strict, partial
        # The trainer logs a reward under this name.
        self.__name__ = f"{puzzle or 'puzzle'}_{'progress' if partial else 'solved'}{'_strict' if strict else ''}"

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Reply] = (),
        *,
        board: Sequence[ArrayLike | None],
        puzzle: Sequence[object] | None = None,
        **other_columns: object,
    ) -> list[float | None]:
        names = [None] * len(board) if puzzle is None else puzzle
        return [self._of_row(*row) for row in zip(names, board, completions, strict=True)]

    def _of_row(self, name: object, board: ArrayLike | None, reply: Reply) -> float | None:
        # A user's own column `puzzle` may hold something else, such as the board's text.
        named = name if isinstance(name, str) and name in _native.puzzles() else None
        puzzle = self.puzzle or named
        if board is None or named not in (None, puzzle):
            return None
        if puzzle is None:
            raise ValueError(f"GrpoReward() needs a puzzle's name in the column `puzzle`, and a row has {name!r}")
        return reward(puzzle, board, reply, strict=self.strict, partial=self.partial)
