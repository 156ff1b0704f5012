"""Making and reading boards."""

from __future__ import annotations

import math
import os
from typing import TYPE_CHECKING, Any, NamedTuple

from gridsmith import _native
from gridsmith._arguments import Setting, flags, reading_flags, thread_count, warn, whole_number
from gridsmith._grids import each_grid, pack, unpack

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import numpy as np
    from numpy.typing import NDArray

    from gridsmith._grids import Grids, GridsLike


class Arrays(NamedTuple):
    boards: Grids
    labels: Grids
    grades: NDArray[np.uint8]
    effort: NDArray[np.uint32]
    fingerprints: NDArray[np.uint64]
    flags: NDArray[np.uint8]


class Batch(Arrays):
    """The arrays of a dataset's shard. Where the sizes differ, `boards` and `labels` are arrays of objects.

    `puzzle` names the puzzle, and is no item of the tuple.
    """

    puzzle: str | None = None


def batch_of(puzzle: str, arrays: _native.Arrays) -> Batch:
    boards, labels = unpack(arrays["boards"], arrays["runs"]), unpack(arrays["labels"], arrays["runs"])
    batch = Batch(boards, labels, arrays["grades"], arrays["effort"], arrays["fingerprints"], arrays["flags"])
    batch.puzzle = puzzle
    return batch


def generate(
    puzzle: str,
    count: int,
    *,
    split: str | None = None,
    shares: str | None = None,
    threads: int | None = None,
    **settings: Setting,
) -> Batch:
    """The boards of `gridsmith generate`, in the order of an export. `settings` are its flags.

    `split` is "train", "val" or "test", as `--only`. `shares` is the command's `--split`, such as "90/5/5".
    """
    request = flags(count=whole_number("count", count), only=split, split=shares) + flags(**settings)
    return batch_of(puzzle, _native.generate(puzzle, request, thread_count(threads)))


class Stream:
    """An iterator of batches that never ends. `position` is the number of the next one. It can be pickled."""

    def __init__(self, arguments: tuple[str | Sequence[str], list[str], int, bool, int, int], position: int) -> None:
        self._arguments = arguments
        puzzles, request, batch_size, augment, self._stride, threads = arguments
        self._puzzles = [puzzles] if isinstance(puzzles, str) else list(puzzles)
        if not self._puzzles:
            raise ValueError("a stream needs at least one puzzle")
        # So many batches lie between two of one puzzle that this part gets.
        stride = math.lcm(self._stride, len(self._puzzles))
        self._streams = [_native.Stream(name, request, batch_size, augment, stride, threads) for name in self._puzzles]
        self.position = position

    @property
    def largest_size(self) -> tuple[int, int]:
        """The rows and the columns that would hold any of its boards."""
        rows, cols = zip(*(native.largest_size() for native in self._streams), strict=True)
        return max(rows), max(cols)

    def __iter__(self) -> Stream:
        return self

    def __next__(self) -> Batch:
        number = whole_number("position", self.position)
        turn = number % len(self._puzzles)
        batch = batch_of(self._puzzles[turn], self._streams[turn].batch(number))
        self.position += self._stride
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self._arguments, self.position)


def stream(
    puzzle: str | Sequence[str],
    batch_size: int = 256,
    *,
    split: str | None = "train",
    shares: str | None = None,
    augment: bool = False,
    start: int = 0,
    part: tuple[int, int] = (1, 1),
    threads: int | None = None,
    **settings: Setting,
) -> Stream:
    """Endless batches from the share of one split, or of all for None. `settings` are those of `generate`.

    A batch has one size, and depends on the settings, the seed and its number alone. The first is number `start`, and
    `part=(i, n)` takes every nth from the ith on. With `augment`, each board is in a random disguise.
    Several puzzles take turns, with the same settings, and `batch.puzzle` names each.
    """
    number, parts = checked_part(part)
    if "only" in settings:
        raise TypeError("a stream takes its share from split, not from only")
    request = flags(count=1, only=split, split=shares) + flags(**settings)
    arguments = (
        puzzle,
        request,
        whole_number("batch_size", batch_size, 1),
        bool(augment),
        parts,
        thread_count(threads),
    )
    return Stream(arguments, whole_number("start", start) + number - 1)


def checked_part(part: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise TypeError("part must be a pair (i, n), with i from 1 to n")
    parts = whole_number("the n of part", part[1], 1)
    return whole_number("the i of part", part[0], 1, parts), parts


def read(
    puzzle: str,
    source: str | bytes | os.PathLike[str],
    *,
    clue_field: Mapping[str, str] | str | None = None,
    plain: bool = False,
    **settings: Setting,
) -> list[NDArray[np.uint8]]:
    """The boards of a file, a dataset or a text, in any format. A record that is no board raises `ValueError`.

    The keywords are the command's flags, such as format, board_field and coding. `clue_field` maps parts to fields.
    """
    cells, runs, warnings = _native.read(puzzle, source, reading_flags(clue_field, plain) + flags(**settings))
    warn(warnings)
    return each_grid(cells, runs)


def augment(puzzle: str, boards: GridsLike, labels: GridsLike, *, seed: int) -> tuple[Grids, Grids]:
    """Each board and its label in a random disguise: turned, mirrored or renumbered."""
    packed = pack(boards)
    disguised = _native.augment(puzzle, packed, pack(labels, "labels", packed), whole_number("seed", seed))
    return unpack(disguised[0], packed.runs), unpack(disguised[1], packed.runs)
