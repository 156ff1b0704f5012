"""Looks for tells: ways in which our boards give their answers away, and people's or Simon Tatham's do not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from measure import GRIDSMITH, PUBLISHED, WORK, Table, exported, generate, published, run
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

Cells = NDArray[np.int64]
Mask = NDArray[np.bool_]
WALL, WHITE, BULB = 5, 6, 7
# The code of a place beyond the board's edge, which is above all others.
OUTSIDE = 10
BOARDS = 1500
# Every classifier learns from as many cells, and is tested on other boards.
TRAINING_CELLS = 12_000


@dataclass
class Board:
    codes: Cells
    solution: Cells


def boards_of(rows: list[dict[str, Any]]) -> list[Board]:
    return [Board(np.array(row["board"]), np.array(row["solution"])) for row in rows]


def ours(settings: str, count: int = BOARDS) -> list[Board]:
    generate(settings, count)
    return boards_of(exported("data"))


def tathams(puzzle: str, game: str, parameters: str) -> list[Board]:
    (WORK / "ids.txt").write_text(run(f"sgt-{game}", f"--generate {BOARDS // 3} {parameters}#1").output)
    run(GRIDSMITH, f"import {puzzle} ids.txt --out {game}-{parameters}")
    return boards_of(exported(f"{game}-{parameters}"))


def neighbourhoods(codes: Cells) -> Cells:
    """[rows, cols, 9]: the 3x3 square around each cell."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(codes, 1, constant_values=OUTSIDE), (3, 3))
    return windows.reshape(*codes.shape, 9)


def twins(board: Board) -> Cells:
    """1 for a twin in the cell's row, plus 2 for one in its column."""
    codes = board.codes
    in_row = (codes[:, :, None] == codes[:, None, :]).sum(2) > 1
    in_column = (codes[:, None, :] == codes[None, :, :]).sum(1) > 1
    return np.array((in_row + 2 * in_column) * (codes > 0))


def share(boards: list[Board], part: Callable[[Board], Mask], whole: Callable[[Board], Mask]) -> float:
    return float(sum((part(b) & whole(b)).sum() for b in boards) / sum(whole(b).sum() for b in boards))


def everywhere(board: Board) -> Mask:
    return np.ones_like(board.codes, dtype=bool)


def lift(boards: list[Board]) -> float:
    """The chance of a bulb in a white cell beside a wall, over that in the other white cells."""

    def beside(board: Board) -> Mask:
        return np.array((neighbourhoods(board.codes)[..., 1::2] <= WALL).any(-1))

    def bulbs(board: Board) -> Mask:
        return np.array(board.solution == BULB)

    near = share(boards, bulbs, lambda b: (b.codes == WHITE) & beside(b))
    return near / share(boards, bulbs, lambda b: (b.codes == WHITE) & ~beside(b))


def lightup_statistics(boards: list[Board]) -> dict[str, str]:
    return {
        "Lift": f"{lift(boards):.1f}",
        "Walls": f"{share(boards, lambda b: b.codes <= WALL, everywhere):.0%}",
        "Numbered walls": f"{share(boards, lambda b: b.codes < WALL, lambda b: b.codes <= WALL):.0%}",
        "Zeros among them": f"{share(boards, lambda b: b.codes == 0, lambda b: b.codes < WALL):.0%}",
    }


def hitori_statistics(boards: list[Board]) -> dict[str, str]:
    def shaded(among: Callable[[Board], Mask]) -> str:
        return f"{share(boards, lambda b: b.solution == 1, among):.0%}"

    return {
        "Cells with a twin": f"{share(boards, lambda b: twins(b) > 0, everywhere):.0%}",
        "Shaded": shaded(everywhere),
        "Shaded, of those with a twin in one line": shaded(lambda b: np.isin(twins(b), (1, 2))),
        "In both": shaded(lambda b: twins(b) == 3),
    }


def sudoku_statistics(boards: list[Board]) -> dict[str, str]:
    by_digit = np.bincount(np.concatenate([board.codes.ravel() for board in boards]))[1:]
    by_cell = np.mean([board.codes > 0 for board in boards], axis=0)
    return {
        "Clues": f"{by_cell.sum():.1f}",
        "Commonest digit over rarest": f"{by_digit.max() / by_digit.min():.2f}",
        "Fullest row over emptiest": f"{by_cell.sum(1).max() / by_cell.sum(1).min():.2f}",
    }


def examples(puzzle: str, boards: list[Board]) -> tuple[Tensor, Tensor]:
    """The one-hot neighbourhood and the answer of each open cell."""
    inputs, answers = [], []
    for board in boards:
        seen, is_open, answer = {
            "lightup": (board.codes, board.codes == WHITE, board.solution == BULB),
            "hitori": (twins(board), twins(board) > 0, board.solution),
            "sudoku": (board.codes, board.codes == 0, board.solution - 1),
        }[puzzle]
        inputs.append(neighbourhoods(seen)[is_open])
        answers.append(answer[is_open])
    one_hot = F.one_hot(torch.tensor(np.concatenate(inputs)), OUTSIDE + 1)
    return one_hot.flatten(1).float(), torch.tensor(np.concatenate(answers)).long()


def classifier(inputs: Tensor, answers: Tensor) -> nn.Module:
    torch.manual_seed(0)
    chosen = torch.randperm(len(inputs))[:TRAINING_CELLS]
    model = nn.Sequential(nn.Linear(inputs.shape[1], 16), nn.ReLU(), nn.Linear(16, int(answers.max()) + 1))
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.3)
    for batch in chosen.repeat(5).split(256):
        optimiser.zero_grad()
        F.cross_entropy(model(inputs[batch]), answers[batch]).backward()
        optimiser.step()
    return model


def explained(model: nn.Module, inputs: Tensor, answers: Tensor) -> str:
    """The share of a constant guess's cross-entropy that the model takes away."""
    constant = torch.special.entr(answers.bincount() / len(answers)).sum()
    return f"{1 - F.cross_entropy(model(inputs), answers).item() / constant.item():.0%}"


def study(puzzle: str, statistics: Callable[[list[Board]], dict[str, str]], sources: dict[str, list[Board]]) -> Table:
    """The first source is the one that all classifiers are also tested on."""
    name, first = next(iter(sources.items()))
    reference = examples(puzzle, first[1::2])
    yield ["Boards", *statistics(first), "Guessed from 3x3 cells", f"The same guesser on: {name}"]
    for name, boards in sources.items():
        model = classifier(*examples(puzzle, boards[::2]))
        guessed = [explained(model, *examples(puzzle, boards[1::2])), explained(model, *reference)]
        yield [name, *statistics(boards).values(), *guessed]


def people(name: str) -> dict[str, list[Board]]:
    return {f"Published {name}": boards_of(published(name))} if PUBLISHED.exists() else {}


def lightup_tells() -> Table:
    sources = people("lightup")
    sources |= {
        f"`sgt-lightup {kind}`": tathams("lightup", "lightup", kind) for kind in ("10x10b20s0d0", "10x10b20s0d1")
    }
    for flags in "", " --difficulty easy", " --difficulty medium", " --placement walls-first":
        sources[f"`--size 10{flags}`"] = ours(f"lightup --size 10{flags}")
    return study("lightup", lightup_statistics, sources)


def hitori_tells() -> Table:
    sources = people("hitori") | {"`sgt-singles 10x10dk`": tathams("hitori", "singles", "10x10dk")}
    sources |= {f"`--size 10{flags}`": ours(f"hitori --size 10{flags}") for flags in ("", " --difficulty medium")}
    return study("hitori", hitori_statistics, sources)


def sudoku_tells() -> Table:
    sources = people("sudoku-top1465") | {"`sgt-solo 3x3adi`": tathams("sudoku", "solo", "3x3adi")}
    return study("sudoku", sudoku_statistics, sources | {"The default": ours("sudoku")})


def lifts() -> Table:
    counts = {"": 3000, "easy": 3000, "medium": 3000, "hard": 1000, "expert": 120}
    yield ["Lift", *(grade or "Any grade" for grade in counts)]
    for side in 7, 10, 14:
        flags = [f"lightup --size {side}" + f" --difficulty {grade}" * bool(grade) for grade in counts]
        samples = (ours(flag, count * 7 // side) for flag, count in zip(flags, counts.values(), strict=True))
        yield [f"{side}x{side}", *(f"{lift(boards):.1f}" for boards in samples)]
