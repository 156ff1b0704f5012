"""Boards for PyTorch's `DataLoader`: an endless stream, and padding for mixed sizes."""

from __future__ import annotations

import gc
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed
from torch.utils.data import IterableDataset, get_worker_info

from gridsmith._arguments import whole_number
from gridsmith._boards import checked_part, stream

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from types import FrameType

    from numpy.typing import ArrayLike

# No epoch is long enough to reach the batches of the next.
BATCHES_AN_EPOCH = 1 << 32
MOST_EPOCHS = 1 << 20
NO_LABEL = 255


class Batch(NamedTuple):
    """`gridsmith.Batch` as tensors. `effort` and the bits of `fingerprints` are `int64`, which every PyTorch has."""

    boards: Tensor
    labels: Tensor
    grades: Tensor
    effort: Tensor
    fingerprints: Tensor
    flags: Tensor


class Padded(NamedTuple):
    """Boards of mixed sizes, each at the top left. Outside `mask`, a board has 0 and a label 255."""

    boards: Tensor
    labels: Tensor
    mask: Tensor


class PaddedBatch(NamedTuple):
    """A `Batch` that is padded like that."""

    boards: Tensor
    labels: Tensor
    grades: Tensor
    effort: Tensor
    fingerprints: Tensor
    flags: Tensor
    mask: Tensor


class MixedBatch(NamedTuple):
    """A `Batch` of a stream of several puzzles, with the name of its own."""

    boards: Tensor
    labels: Tensor
    grades: Tensor
    effort: Tensor
    fingerprints: Tensor
    flags: Tensor
    puzzle: str


class MixedPaddedBatch(NamedTuple):
    """The same for a `PaddedBatch`."""

    boards: Tensor
    labels: Tensor
    grades: Tensor
    effort: Tensor
    fingerprints: Tensor
    flags: Tensor
    mask: Tensor
    puzzle: str


def pad(pairs: Iterable[tuple[ArrayLike, ArrayLike]], size: tuple[int, int] | None = None) -> Padded:
    """(board, label) pairs as one batch of this size, or of the least that holds them. A loader's `collate_fn`."""
    grids = [(np.asarray(board), np.asarray(label)) for board, label in pairs]
    needed = np.max([board.shape for board, _ in grids], axis=0)
    if size is not None and (needed > size).any():
        raise ValueError(f"these boards need {needed[0]}x{needed[1]}, and do not fit in {size[0]}x{size[1]}")
    shape = (len(grids), *(needed if size is None else size))
    boards, labels, mask = np.zeros(shape, np.uint8), np.full(shape, NO_LABEL, np.uint8), np.zeros(shape, np.bool_)
    for at, (board, label) in enumerate(grids):
        area = np.s_[at, : board.shape[0], : board.shape[1]]
        boards[area], labels[area], mask[area] = board, label, True
    return Padded(*map(torch.from_numpy, (boards, labels, mask)))


def accelerate_is_beginning_a_pass() -> bool:
    """It then sets the epoch to its count of finished passes, which for an endless stream stays 0."""
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and frame.f_globals.get("__name__", "").startswith("accelerate."):
        if frame.f_code.co_name == "__iter__":
            return True
        frame = frame.f_back
    return False


def epoch_in(state: object) -> int | None:
    """That of a stream's state, wherever a loader has put it within its own."""
    if not isinstance(state, dict):
        return None
    if state.keys() == {"epoch", "batches"}:
        return int(state["epoch"])
    return next((epoch for epoch in map(epoch_in, state.values()) if epoch is not None), None)


class Stream(IterableDataset[Batch]):
    """`gridsmith.stream`, shared among a loader's workers and the distributed ranks. Give the loader `batch_size=None`.

    Rank r of n gets the batches r, r + n, r + 2n and so on, in that order, whatever its workers. So it does in a loader
    that Accelerate has prepared. With `padded`, each is a `PaddedBatch` of the largest size that the settings allow.
    """

    def __init__(
        self,
        puzzle: str | Sequence[str],
        batch_size: int = 256,
        *,
        start: int = 0,
        part: tuple[int, int] = (1, 1),
        padded: bool = False,
        **settings: Any,
    ) -> None:
        # This makes no board yet, and refuses bad settings here rather than in a worker.
        stream(puzzle, batch_size, start=start, part=part, **settings)
        self.puzzle, self.batch_size, self.settings = puzzle, batch_size, settings
        self.start, self.part, self.padded = start, checked_part(part), padded
        self._rank_and_count = (0, 1)
        # It is shared, so that workers that persist see it change.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()
        self._given = 0
        self._resumes = False

    def set_epoch(self, epoch: int) -> None:
        """Gives the next pass other batches. Without this, each pass begins with the same ones."""
        epoch = whole_number("epoch", epoch, 0, MOST_EPOCHS)
        if accelerate_is_beginning_a_pass():
            return
        # torchdata may have begun the next pass for a `state_dict`, or may hold a state that it has yet to load.
        for loader in self._stateful_loaders():
            if epoch != self._epoch:
                loader.load_state_dict({})
            if epoch_in(loader.next_iter_state) != epoch:
                loader.next_iter_state = None
        self._go_to(epoch)

    def _stateful_loaders(self) -> list[Any]:
        torchdata = sys.modules.get("torchdata.stateful_dataloader")
        if torchdata is None:
            return []
        # A dataset is not told of its loaders.
        loaders = [thing for thing in gc.get_objects() if issubclass(type(thing), torchdata.StatefulDataLoader)]
        return [loader for loader in loaders if self._is_dataset_of(loader)]

    def _is_dataset_of(self, loader: object) -> bool:
        dataset = getattr(loader, "dataset", None)
        return self is dataset or self is getattr(dataset, "dataset", None)

    def _go_to(self, epoch: int) -> None:
        if epoch != self._epoch:
            self._epoch.fill_(epoch)
            self._given, self._resumes = 0, False

    def state_dict(self) -> dict[str, int]:
        """For torchdata's `StatefulDataLoader`, which keeps one for each worker."""
        return {"epoch": int(self._epoch), "batches": self._given}

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        """The next pass goes on from there."""
        self._go_to(whole_number("epoch", state["epoch"], 0, MOST_EPOCHS))
        self._given, self._resumes = whole_number("batches", state["batches"]), True

    def _is_shared_out_by_accelerate(self) -> bool:
        """A loader that Accelerate has prepared deals the batches out to the ranks itself."""
        accelerate = sys.modules.get("accelerate.state")
        loaders = accelerate.GradientState().dataloader_references if accelerate else []
        return any(map(self._is_dataset_of, loaders))

    def _rank(self) -> tuple[int, int]:
        if not (distributed.is_available() and distributed.is_initialized()):
            return self._rank_and_count
        return (0, 1) if self._is_shared_out_by_accelerate() else (distributed.get_rank(), distributed.get_world_size())

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker is in no process group, so it is told its rank.
        return {**vars(self), "_rank_and_count": self._rank()}

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        number, parts = self.part
        for place, count in self._rank(), (worker.id, worker.num_workers) if worker else (0, 1):
            number += place * parts
            parts *= count
        self._given, self._resumes = self._given if self._resumes else 0, False
        start = self.start + int(self._epoch) * BATCHES_AN_EPOCH + self._given * parts
        return self._batches(start, (number, parts), is_worker=worker is not None)

    def _batches(self, start: int, part: tuple[int, int], is_worker: bool) -> Iterator[tuple[Any, ...]]:
        # The workers are the parallelism, as they are for PyTorch's own threads.
        settings = {"threads": 1 if is_worker else None, **self.settings}
        batches = stream(self.puzzle, self.batch_size, start=start, part=part, **settings)
        for batch in batches:
            self._given += 1
            effort, fingerprints = batch.effort.astype(np.int64), batch.fingerprints.view(np.int64)
            grades, *rest = map(torch.from_numpy, (batch.grades, effort, fingerprints, batch.flags))
            if self.padded:
                boards, labels, mask = pad(zip(batch.boards, batch.labels, strict=True), batches.largest_size)
                tensors = [boards, labels, grades, *rest, mask]
            else:
                tensors = [torch.from_numpy(batch.boards), torch.from_numpy(batch.labels), grades, *rest]
            if isinstance(self.puzzle, str):
                yield (PaddedBatch if self.padded else Batch)._make(tensors)
            else:
                yield (MixedPaddedBatch if self.padded else MixedBatch)._make([*tensors, batch.puzzle])
