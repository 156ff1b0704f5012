"""Any integer array, nested list or CPU tensor to the native module's packed grids, and back."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    # `uint8 [count, rows, cols]`, or where the sizes differ, `[count]` objects that are such grids.
    Grids: TypeAlias = NDArray[Any]
    GridsLike: TypeAlias = ArrayLike | Sequence[ArrayLike]
    # The count, the rows and the columns of each stretch of grids of one size.
    Runs: TypeAlias = list[tuple[int, int, int]]

# No answer has this code, so the rule check refuses a cell that holds it.
NO_CODE = 255
MOST_CELLS = 2**32


class Packed(NamedTuple):
    cells: bytes
    runs: Runs


def as_array(values: object, name: str) -> NDArray[Any] | None:
    """None if the parts of `values` differ in shape."""
    try:
        array = np.asarray(values)
    except ValueError:
        return None
    except RuntimeError as error:
        raise TypeError(f"{name} cannot be read as an array: {error}") from None
    if array.dtype != object or array.ndim == 0:
        return array
    # pandas and Arrow keep each grid, and each of its rows, as an object.
    try:
        return np.array(as_lists(array))
    except ValueError:
        return None


def as_lists(values: object) -> object:
    holds_objects = isinstance(values, np.ndarray) and values.dtype == object and values.ndim > 0
    return [as_lists(value) for value in values] if holds_objects else values  # type: ignore[attr-defined]


def as_codes(array: NDArray[Any], name: str, are_answers: bool) -> NDArray[np.uint8]:
    """A number that no byte can hold makes an answer wrong, and a board no board."""
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if 0 in array.shape[-2:] or array.size > MOST_CELLS:
        raise ValueError(
            f"{name} has the shape {array.shape}: a grid needs a cell, and a call takes {MOST_CELLS} at most"
        )
    if array.dtype == np.uint8:
        return array
    codes = array.astype(np.uint8)
    is_beyond = codes != array
    if not are_answers and is_beyond.any():
        raise ValueError(f"{name} holds {array[is_beyond][0]}, which is no cell code")
    codes[is_beyond] = NO_CODE
    return codes


def pack_one(grid: ArrayLike, name: str = "board", is_answer: bool = False) -> Packed:
    array = as_array(grid, name)
    if array is None:
        raise ValueError(f"the rows of {name} differ in length")
    codes = as_codes(array, name, is_answer)
    if codes.ndim != 2:
        raise ValueError(f"{name} must be [rows, cols], and has the shape {codes.shape}")
    return Packed(codes.tobytes(), [(1, codes.shape[0], codes.shape[1])])


def pack(grids: GridsLike, name: str = "boards", boards: Packed | None = None) -> Packed:
    """With `boards`, the grids are answers to those, and may be flattened."""
    array = as_array(grids, name)
    if array is None:
        return pack_each(grids, name, boards is not None)
    if array.shape == (0,):
        return Packed(b"", [])
    if boards is not None and array.ndim == 2 and len(boards.runs) == 1:
        count, rows, cols = boards.runs[0]
        if array.shape == (count, rows * cols):
            array = array.reshape(count, rows, cols)
        elif len(array) == count and array.shape[1] > max(rows, cols):
            # Perhaps only the playing area, whose size the native module knows.
            array = array[:, None]
    codes = as_codes(array, name, boards is not None)
    if codes.ndim != 3:
        raise ValueError(
            f"{name} must be [count, rows, cols], and has the shape {codes.shape}. One grid goes in a list"
        )
    return Packed(codes.tobytes(), [(codes.shape[0], codes.shape[1], codes.shape[2])])


def pack_each(grids: Any, name: str, are_answers: bool) -> Packed:
    parts = [pack_one(grid, f"{name}[{at}]", are_answers) for at, grid in enumerate(grids)]
    by_size = itertools.groupby(part.runs[0][1:] for part in parts)
    runs = [(len(list(run)), rows, cols) for (rows, cols), run in by_size]
    return Packed(b"".join(part.cells for part in parts), runs)


def each_grid(cells: NDArray[Any], runs: Runs) -> list[NDArray[Any]]:
    grids: list[NDArray[Any]] = []
    start = 0
    for count, rows, cols in runs:
        end = start + count * rows * cols
        grids.extend(cells[start:end].reshape(count, rows, cols))
        start = end
    return grids


def unpack(cells: NDArray[Any], runs: Runs) -> NDArray[Any]:
    if len(runs) == 1:
        return cells.reshape(runs[0])
    return np.fromiter(each_grid(cells, runs), dtype=object)
