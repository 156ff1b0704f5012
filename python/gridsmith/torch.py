"""gridsmith for PyTorch: a stream for a `DataLoader`, and trained models as modules."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.utils.data import IterableDataset, get_worker_info

import gridsmith
from gridsmith import _native, _twins
from gridsmith._arguments import warn
from gridsmith._boards import checked_part
from gridsmith._grids import pack_one

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from numpy.typing import ArrayLike

__all__ = ["Batch", "Stream", "graphs", "load", "statements"]


class Batch(NamedTuple):
    """`gridsmith.Batch` as tensors. `effort` and the bits of `fingerprints` are `int64`, which every PyTorch has."""

    boards: Tensor
    labels: Tensor
    grades: Tensor
    effort: Tensor
    fingerprints: Tensor
    flags: Tensor


class Stream(IterableDataset[Batch]):
    """`gridsmith.stream`, shared among a loader's workers and the distributed ranks. Give the loader `batch_size=None`.

    Rank r of n gets the batches r, r + n, r + 2n and so on, in that order, whatever its workers.
    """

    def __init__(
        self, puzzle: str, batch_size: int = 256, *, start: int = 0, part: tuple[int, int] = (1, 1), **settings: Any
    ) -> None:
        # This makes no board yet, and refuses bad settings here rather than in a worker.
        gridsmith.stream(puzzle, batch_size, start=start, part=part, **settings)
        self.puzzle, self.batch_size, self.settings = puzzle, batch_size, settings
        self.start, self.part = start, checked_part(part)
        self._rank_and_count = (0, 1)

    def _rank(self) -> tuple[int, int]:
        if distributed.is_available() and distributed.is_initialized():
            return distributed.get_rank(), distributed.get_world_size()
        return self._rank_and_count

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker is in no process group, so it is told its rank.
        return {**vars(self), "_rank_and_count": self._rank()}

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        number, parts = self.part
        for place, count in self._rank(), (worker.id, worker.num_workers) if worker else (0, 1):
            number += place * parts
            parts *= count
        # The workers are the parallelism, as they are for PyTorch's own threads.
        settings = {"threads": 1 if worker else None, **self.settings}
        for batch in gridsmith.stream(self.puzzle, self.batch_size, start=self.start, part=(number, parts), **settings):
            effort, fingerprints = batch.effort.astype(np.int64), batch.fingerprints.view(np.int64)
            arrays = batch.boards, batch.labels, batch.grades, effort, fingerprints, batch.flags
            yield Batch(*map(torch.from_numpy, arrays))


def load(run: str | os.PathLike[str], best: bool = False) -> nn.Module:
    """The model of a run's folder, of "builtin:PUZZLE" or of "builtin:generalist", in eval mode.

    `looped` takes `*graphs(puzzle, boards)` and a number of loops, and a generalist takes `*statements(puzzle, boards)`
    and that. Any other takes boards, or their `gridsmith.channels` if the puzzle has signs in its graph.
    """
    architecture, parameters, warnings = _native.weights(os.fspath(run), best)
    warn(warnings)
    model = _twins.build_model(json.loads(architecture))
    model.load_state_dict({name: torch.tensor(numbers).view(shape) for name, shape, numbers in parameters})
    return model.eval()


def graphs(puzzle: str, boards: Iterable[ArrayLike]) -> tuple[Tensor, Tensor]:
    """The boards side by side as one graph: `[variables]` kinds, and `[3, edges]` of variable, group and its kind.

    Where the graph has signs, an edge has twice its variable, plus 1 if that is denied.
    """
    kinds, edges = [], []
    variables = groups = 0
    for board in boards:
        graph = gridsmith.graph(puzzle, board)
        variable, group = graph.edges
        kinds.append(graph.variables)
        denied = gridsmith.denied(puzzle, board)
        member = variable + variables if denied is None else 2 * (variable + variables) + denied
        edges.append(np.stack([member, group + groups, graph.groups[group]]))
        variables += len(graph.variables)
        groups += len(graph.groups)
    return torch.from_numpy(np.concatenate(kinds)), torch.from_numpy(np.concatenate(edges, axis=1))


def statements(puzzle: str, boards: Iterable[ArrayLike]) -> tuple[Tensor, Tensor]:
    """The same for a generalist. The edges always have signs, and a fourth row with the bound of their group."""
    edges = []
    variables = groups = 0
    for board in boards:
        found = _native.statement(puzzle, pack_one(board))
        lengths = np.diff(found["ends"], prepend=0).astype(np.int64)
        group = np.repeat(np.arange(len(lengths)), lengths)
        member = found["members"].astype(np.int64) + 2 * variables
        edges.append(np.stack([member, group + groups, found["groups"][group], found["bounds"][group]]))
        variables += found["variables"]
        groups += len(lengths)
    return torch.full([variables], _twins.OPEN), torch.from_numpy(np.concatenate(edges, axis=1))
