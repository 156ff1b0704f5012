"""A stored dataset, as a sequence."""

from __future__ import annotations

import bisect
import functools
import itertools
import operator
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsmith import _native
from gridsmith._arguments import flags

if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from numpy.typing import NDArray

# Each map holds a file open, and a process may often have only 1,024.
MOST_MAPS = 256


class Dataset:
    """The (board, label) pairs of one split, or of all for None, in the order of an export.

    The shards are checked once, and then mapped into memory. A `DataLoader` takes it as it is.
    """

    def __init__(self, folder: str | os.PathLike[str], split: str | None = "train") -> None:
        self.puzzle, self._shards = _native.shards(folder, flags(only=split))
        self._source = (os.path.realpath(folder), flags(only=split))
        self._starts = [0, *itertools.accumulate(count for _, _, count in self._shards)]
        self._mapped = functools.lru_cache(MOST_MAPS)(mapped)

    @functools.cached_property
    def _descriptions(self) -> list[tuple[str, int, int]]:
        return _native.describe(*self._source)

    @functools.cached_property
    def ids(self) -> list[str]:
        """Those that an export gives its boards."""
        return [name for name, _, _ in self._descriptions]

    @functools.cached_property
    def grades(self) -> NDArray[np.uint8]:
        """As in a `Batch`: 0 for easy to 3 for expert, or 255 unless a board has just one solution."""
        return np.array([grade for _, grade, _ in self._descriptions], dtype=np.uint8)

    @functools.cached_property
    def effort(self) -> NDArray[np.uint32]:
        """0 for a board with no grade."""
        return np.array([effort for _, _, effort in self._descriptions], dtype=np.uint32)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no board {index} among {len(self)}")
        place = operator.index(index) % len(self)
        shard = bisect.bisect_right(self._starts, place) - 1
        boards, labels, _ = self._shards[shard]
        row = place - self._starts[shard]
        return np.array(self._mapped(boards)[row]), np.array(self._mapped(labels)[row])

    def __iter__(self) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.uint8]]]:
        return (self[index] for index in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_mapped"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _mapped=functools.lru_cache(MOST_MAPS)(mapped))


def mapped(path: Path) -> NDArray[np.uint8]:
    array: NDArray[np.uint8] = np.load(path, mmap_mode="r")
    return array
