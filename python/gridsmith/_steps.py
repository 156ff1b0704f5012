"""Step-by-step solutions."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsmith import _native
from gridsmith._arguments import thread_count, warn
from gridsmith._grids import pack, pack_one, unpack

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from gridsmith._grids import GridsLike

ONLY_DIRECT_RULES = "so only the direct rules are applied"


def explain(puzzle: str, board: ArrayLike) -> list[dict[str, Any]]:
    """The steps of `gridsmith solve --explain --json`. A board with several solutions gets a warning."""
    text, is_unique = _native.explain(puzzle, pack_one(board))
    warn([] if is_unique else [f"the board has several solutions, {ONLY_DIRECT_RULES}"])
    steps: list[dict[str, Any]] = json.loads(text)
    return steps


def waves(puzzle: str, boards: GridsLike, *, threads: int | None = None) -> NDArray[Any]:
    """`int64 [count, rows, cols]`: the wave that decides each cell, and 0 where none does."""
    packed = pack(boards)
    numbers, ambiguous = _native.waves(puzzle, packed, thread_count(threads))
    warn([f"{ambiguous} of the boards have several solutions, {ONLY_DIRECT_RULES}"] if ambiguous else [])
    return unpack(numbers.astype(np.int64), packed.runs)
