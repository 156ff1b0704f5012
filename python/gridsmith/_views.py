"""A board as a graph, as its parts, and as a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridsmith import _native
from gridsmith._grids import as_array, each_grid, pack, pack_one

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from gridsmith._grids import GridsLike, Packed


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


def denied(puzzle: str, board: ArrayLike) -> NDArray[np.bool_] | None:
    """For each edge of the graph, whether its group counts "no" and not "yes". None if the graph has no signs."""
    return _native.graph(puzzle, pack_one(board), None)["denied"]


def each_packed(boards: GridsLike) -> list[Packed]:
    packed = pack(boards)
    return [pack_one(board) for board in each_grid(np.frombuffer(packed.cells, np.uint8), packed.runs)]


def stacked(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    has_one_shape = len({array.shape for array in arrays}) == 1
    return np.stack(arrays) if has_one_shape else np.fromiter(arrays, dtype=object)


def parts(puzzle: str, boards: GridsLike) -> dict[str, NDArray[Any]]:
    """Each kind of clue as `int16 [count, rows, cols]` over the playing area, with -1 for no number.

    A margin is `[count, lines, places]`. Where the sizes differ, each part is an array of objects.
    """
    by_name: dict[str, list[NDArray[Any]]] = {}
    for board in each_packed(boards):
        for name, rows, cols, numbers in _native.parts(puzzle, board):
            by_name.setdefault(name, []).append(numbers.reshape(rows, cols))
    return {name: stacked(arrays) for name, arrays in by_name.items()}


def channels(puzzle: str, boards: GridsLike) -> NDArray[Any]:
    """What the networks that see the grid are given: `bool [count, rows, cols, channels]`, with any margin."""
    found = [(_native.planes(puzzle, board), board.runs[0][1:]) for board in each_packed(boards)]
    count = max((count or int(planes.max()) + 1 for (count, planes), _ in found), default=0)
    return stacked([(planes.reshape(-1, *size, 1) == np.arange(count)).any(axis=0) for (_, planes), size in found])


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

    def png(self) -> bytes:
        """As `export --with images` draws it: 40 pixels to a cell, and the same on every machine."""
        return _native.png(self)


def draw(puzzle: str, board: ArrayLike, answer: ArrayLike | None = None) -> Svg:
    """A board, or an answer in the label's codes with a red frame wherever it breaks a rule."""
    packed = None if answer is None else pack_one(answer, "answer", is_answer=True)
    return Svg(_native.draw(puzzle, pack_one(board), packed))
