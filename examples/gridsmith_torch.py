"""Loads gridsmith's datasets and trained models in plain PyTorch.

Run as a script, it prints a model's answer to one test board:

    python examples/gridsmith_torch.py RUN DATASET

It needs no package. `twins.py` beside it is a link to the modules that `gridsmith.torch.load` builds.
"""

import bisect
import itertools
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.utils.data import Dataset
from twins import GIVEN, OPEN, Fixed, Looped, Model, Recurrent, Resnet, Transformer, build_model

__all__ = ["Boards", "Fixed", "Graph", "Looped", "Resnet", "Transformer", "build_model", "graph_of", "load_model"]


class Boards(Dataset[tuple[Tensor, Tensor]]):
    """One split, as (board, label) pairs of cell codes. The shards stay on disk."""

    def __init__(self, folder: Path, split: str = "train") -> None:
        shards = [s for s in json.loads((folder / "manifest.json").read_text())["shards"] if s["split"] == split]
        self.arrays = [
            [np.load(folder / shard["files"][name]["path"], mmap_mode="r") for name in ("boards", "labels")]
            for shard in shards
        ]
        self.starts = [0, *itertools.accumulate(shard["count"] for shard in shards)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        shard = bisect.bisect_right(self.starts, index) - 1
        board, label = (torch.tensor(array[index - self.starts[shard]]).long() for array in self.arrays[shard])
        return board, label


@dataclass
class Graph:
    """The kind of each variable, and the kind and the members of each group."""

    variables: list[int]
    groups: list[tuple[int, list[int]]]

    def __add__(self, other: "Graph") -> "Graph":
        """A batch is one graph: its boards side by side."""
        moved = [(kind, [len(self.variables) + member for member in members]) for kind, members in other.groups]
        return Graph(self.variables + other.variables, self.groups + moved)

    def tensors(self) -> tuple[Tensor, Tensor]:
        """[variables] kinds, and [3, edges]: the variable, the group and the group's kind."""
        edges = [(member, at, kind) for at, (kind, members) in enumerate(self.groups) for member in members]
        return torch.tensor(self.variables), torch.tensor(edges).T.contiguous()


def graph_of(puzzle: str, board: list[list[int]]) -> Graph:
    if puzzle not in ("lightup", "sudoku", "hitori"):
        raise ValueError(f"the graph of {puzzle} comes from the package: use gridsmith.torch.graphs")
    rows, cols = len(board), len(board[0])
    code = {(r, c): board[r][c] for r in range(rows) for c in range(cols)}
    lines = [[(r, c) for c in range(cols)] for r in range(rows)] + [[(r, c) for r in range(rows)] for c in range(cols)]

    if puzzle == "lightup":  # A variable for each white cell.
        white = {cell: at for at, cell in enumerate(cell for cell in code if code[cell] == 6)}
        runs = [
            list(run) for line in lines for is_white, run in itertools.groupby(line, white.__contains__) if is_white
        ]
        sides = {(r, c): [(r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)] for r, c in code if code[r, c] < 5}
        groups = [(5, run) for run in runs] + [(code[clue], cells) for clue, cells in sides.items()]
        corners = [
            (6 + code[r, c], [(r + down, c), (r, c + right), (r + down, c + right)])
            for r, c in sides
            for down in (-1, 1)
            for right in (-1, 1)
        ]
        pairs = [(11, [(r, c), other]) for r, c in white for other in ((r, c + 1), (r + 1, c))]
        groups += [(kind, cells) for kind, cells in corners + pairs if all(cell in white for cell in cells)]
        return Graph([OPEN] * len(white), [(k, [white[c] for c in cells if c in white]) for k, cells in groups])

    if puzzle == "hitori":  # A variable for each cell.
        twins = [[cell for cell in line if code[cell] == n] for line in lines for n in set(code.values()) - {0}]
        groups = [(0, cells) for cells in twins if len(cells) > 1]
        for kind, down, right in (1, 0, 1), (1, 1, 0), (2, 1, -1), (2, 1, 1):
            groups += [(kind, [(r, c), (r + down, c + right)]) for r, c in code if (r + down, c + right) in code]
        kinds = [OPEN + (r in (0, rows - 1)) + (c in (0, cols - 1)) for r, c in code]
        return Graph(kinds, [(kind, [r * cols + c for r, c in cells]) for kind, cells in groups])

    # Sudoku: a variable for each given, and for every digit in each blank.
    high = max(h for h in range(1, math.isqrt(rows) + 1) if rows % h == 0)
    choices = [(r, c, d) for (r, c), given in code.items() for d in ([given] if given else range(1, rows + 1))]
    members: dict[tuple[int, ...], list[int]] = {}
    for at, (r, c, d) in enumerate(choices):
        box = r // high * high + c // (rows // high)
        for group in (0, r, c), (1, r, d), (1, rows + c, d), (2, box, d), (3, r, box, d), (3, rows + c, box, d):
            members.setdefault(group, []).append(at)
    kinds = [GIVEN if code[r, c] else OPEN for r, c, _ in choices]
    return Graph(kinds, [(group[0], found) for group, found in members.items() if group[0] != 3 or len(found) > 1])


def load_model(run: Path) -> Model:
    model = build_model(json.loads((run / "config.json").read_text())["architecture"])
    model.load_state_dict(load_file(run / "model.safetensors"))
    return model.eval()


def main(run: Path, dataset: Path) -> None:
    model, (board, label) = load_model(run), Boards(dataset, "test")[0]
    print(f"board:\n{board.numpy()}\nlabel:\n{label.numpy()}")
    if isinstance(model, Recurrent):
        raise TypeError("what recurrent sees comes from the package: use gridsmith.torch.scenes")
    if isinstance(model, Looped):
        if model.unit is not None:
            raise ValueError("a generalist's graph comes from the package: use gridsmith.torch.statements")
        graph = graph_of(json.loads((run / "config.json").read_text())["puzzle"], board.tolist())
        print("each variable after 64 loops:", (model(*graph.tensors(), 64)[-1] > 0).int().tolist())
    else:
        outputs = model(board[None])[0]
        print(f"prediction:\n{(outputs.argmax(-1) if outputs.dim() == 2 else outputs.round().long()).view_as(board)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
