"""Prompts and rewards for language models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gridsmith import _native
from gridsmith._grids import pack_one

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from numpy.typing import ArrayLike


def prompt(puzzle: str, board: ArrayLike) -> str:
    """The rules, the board and the form of the answer: the `question` of `export --format prompts`."""
    return _native.prompt(puzzle, pack_one(board))


def answer_text(puzzle: str, board: ArrayLike, solution: ArrayLike) -> str:
    """A solution in the form that the prompt asks for: the `answer` of that export."""
    return _native.answer_text(puzzle, pack_one(board), pack_one(solution, "solution", is_answer=True))


def reward(puzzle: str, board: ArrayLike, reply: str) -> float:
    """1.0 if the answer in the reply obeys every rule, and else 0.0. No text makes it raise."""
    return float(_native.reward(puzzle, pack_one(board), reply))


class GrpoReward:
    """`reward` as TRL's `GRPOTrainer` takes it in `reward_funcs`. The dataset needs the column `board`."""

    def __init__(self, puzzle: str) -> None:
        self.puzzle = puzzle
        # The trainer logs a reward under this name.
        self.__name__ = f"{puzzle}_solved"

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[str | Sequence[Mapping[str, Any]]] = (),
        *,
        board: Sequence[ArrayLike],
        **other_columns: object,
    ) -> list[float]:
        return [reward(self.puzzle, grid, text_of(reply)) for grid, reply in zip(board, completions, strict=True)]


def text_of(completion: str | Sequence[Mapping[str, Any]]) -> str:
    """In a conversation, the model's last message counts, and never a tool's."""
    if isinstance(completion, str):
        return completion
    own = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = own[-1].get("content") if own else None
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""
