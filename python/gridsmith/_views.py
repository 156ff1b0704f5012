"""A board as a graph, and as a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridsmith import _native
from gridsmith._grids import as_array, pack_one

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Graph(NamedTuple):
    """The kind of each yes/no variable and of each group of them. `edges` is `[2, count]`: a variable, and its group.

    `targets` is the value that the label, if one was given, has for each variable.
    """

    variables: NDArray[np.int64]
    groups: NDArray[np.int64]
    edges: NDArray[np.int64]
    targets: NDArray[np.bool_] | None


def graph(puzzle: str, board: ArrayLike, label: ArrayLike | None = None) -> Graph:
    """Which cells share a rule: all that `looped` is given. Nothing in it is deduced."""
    found = _native.graph(puzzle, pack_one(board), None if label is None else pack_one(label, "label", is_answer=True))
    lengths = np.diff(found["ends"], prepend=0).astype(np.int64)
    edges = np.stack([found["members"].astype(np.int64), np.repeat(np.arange(len(lengths)), lengths)])
    return Graph(found["variables"].astype(np.int64), found["groups"].astype(np.int64), edges, found["targets"])


def decode_beliefs(puzzle: str, board: ArrayLike, beliefs: ArrayLike) -> NDArray[np.uint8]:
    """The answer that a number for each variable of the graph spells, where a positive one means "yes"."""
    packed, numbers = pack_one(board), as_array(beliefs, "beliefs")
    if numbers is None or numbers.ndim != 1 or numbers.dtype.kind not in "biuf":
        raise ValueError("beliefs must be one number for each variable")
    return _native.decode_beliefs(puzzle, packed, numbers.astype(np.float32)).reshape(packed.runs[0][1:])


class Svg(str):
    """The text of a picture, which a notebook shows."""

    def _repr_svg_(self) -> str:
        return str(self)


def draw(puzzle: str, board: ArrayLike, answer: ArrayLike | None = None) -> Svg:
    """A board, or an answer in the label's codes with a red frame wherever it breaks a rule."""
    packed = None if answer is None else pack_one(answer, "answer", is_answer=True)
    return Svg(_native.draw(puzzle, pack_one(board), packed))
