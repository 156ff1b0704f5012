"""gridsmith for PyTorch: a stream for a `DataLoader`, and trained models as modules."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

import gridsmith
from gridsmith import _native, _twins
from gridsmith._arguments import warn
from gridsmith._grids import pack_one
from gridsmith._loaders import Batch, Padded, PaddedBatch, Stream, pad

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike

__all__ = ["Batch", "Padded", "PaddedBatch", "Stream", "graphs", "load", "pad", "scenes", "statements"]


def load(run: str | os.PathLike[str], best: bool = False) -> nn.Module:
    """The model of a run's folder, of "builtin:PUZZLE" or of "builtin:generalist", in eval mode.

    Three take a number of loops after their input: `looped` takes `*graphs(puzzle, boards)`, a generalist
    `*statements(puzzle, boards)`, and `recurrent` takes `scenes(puzzle, boards)`. Any other takes boards, or their
    `gridsmith.channels` if the puzzle has signs in its graph.
    """
    architecture, parameters, warnings = _native.weights(os.fspath(run), best)
    warn(warnings)
    model = _twins.build_model(json.loads(architecture))
    model.load_state_dict({name: torch.tensor(numbers).view(shape) for name, shape, numbers in parameters})
    return model.eval()


def scenes(puzzle: str, boards: Iterable[ArrayLike]) -> Tensor:
    """Boards of one size as a person sees them: `[boards, rows, cols, 7]`.

    A cell's numbers say whether it is open, whether it is in a margin, its symbol, its given digit, a name that is equal
    in cells that look alike, and what is on its right and below it.
    """
    found = [_native.scene(puzzle, pack_one(board)).reshape(*np.shape(board), -1) for board in boards]
    return torch.from_numpy(np.stack(found))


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


def statements(
    puzzle: str | Iterable[gridsmith.Rules], boards: Iterable[ArrayLike] | None = None
) -> tuple[Tensor, Tensor]:
    """The same for a generalist. The edges always have signs, and a fourth row with the bound of their group.

    Where a group is about a connection, two more rows have the edge's cell and the first cell of that connection. They
    are numbered through all the connections, and are -1 elsewhere.

    It also takes a list of `gridsmith.Rules` alone, whose variables then keep their order.
    """
    if isinstance(puzzle, str) and boards is not None:
        stated = [_native.statement(puzzle, pack_one(board)) for board in boards]
    elif isinstance(puzzle, str) or boards is not None:
        raise TypeError("give a puzzle's name and its boards, or a list of Rules")
    else:
        stated = [rules._stated.statement() for rules in puzzle]
    edges = []
    variables = groups = cells = 0
    for found in stated:
        lengths = np.diff(found["ends"], prepend=0).astype(np.int64)
        group = np.repeat(np.arange(len(lengths)), lengths)
        member = found["members"].astype(np.int64) + 2 * variables
        of_cells = [np.where(row < 0, row, row + cells) for row in (found["cells"], found["first_cells"])]
        edges.append(np.stack([member, group + groups, found["groups"][group], found["bounds"][group], *of_cells]))
        cells += found["cells"].max(initial=-1) + 1
        variables += found["variables"]
        groups += len(lengths)
    return torch.full([variables], _twins.OPEN), torch.from_numpy(np.concatenate(edges, axis=1))
