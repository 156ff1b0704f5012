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


def reward(puzzle: str, board: ArrayLike, reply: Reply) -> float:
    """1.0 if the answer in the reply obeys every rule, and else 0.0. No text makes it raise.

    A reply may be chat messages or content blocks too. For a list of samples, it is the share that are right.
    """
    return _native.reward(puzzle, pack_one(board), as_json(reply))


class GrpoReward:
    """`reward` as TRL's `GRPOTrainer` takes it in `reward_funcs`. The dataset needs the column `board`."""

    def __init__(self, puzzle: str) -> None:
        self.puzzle = puzzle
        # The trainer logs a reward under this name.
        self.__name__ = f"{puzzle}_solved"

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Reply] = (),
        *,
        board: Sequence[ArrayLike],
        **other_columns: object,
    ) -> list[float]:
        return [reward(self.puzzle, grid, reply) for grid, reply in zip(board, completions, strict=True)]
