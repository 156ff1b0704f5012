"""Trains a small PyTorch model of your own on Light Up, and has it sit the exam of our runs.

It solves over 45% of fresh easy 7x7 boards, within two minutes on two cores:

    gridsmith generate lightup --count 100000 --difficulty easy --out runs/easy
    python examples/train_own_model.py runs/easy runs/mine
    gridsmith train runs/easy --model recurrent --minutes 1 --out runs/recurrent
    gridsmith report runs/mine runs/recurrent --out runs/report.html
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, RandomSampler

import gridsmith as gs

WHITE, BULB = 6, 7
WIDTH, BLOCKS = 32, 4
STEPS, BATCH_SIZE, RATE = 2000, 64, 0.01


class BulbFinder(nn.Module):
    """Boards in, and out a logit for a bulb on each cell."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(WHITE + 1, WIDTH)
        self.blocks = nn.ModuleList(nn.Sequential(*layer(), *layer()) for _ in range(BLOCKS))
        self.out = nn.Conv2d(WIDTH, 1, 1)

    def forward(self, boards: Tensor) -> Tensor:
        x = self.embed(boards.long()).permute(0, 3, 1, 2)
        for block in self.blocks:
            x = x + block(x)
        logits: Tensor = self.out(x).squeeze(1)
        return logits


def layer() -> list[nn.Module]:
    return [nn.BatchNorm2d(WIDTH), nn.ReLU(), nn.Conv2d(WIDTH, WIDTH, 3, padding=1, bias=False)]


def train(data: Path) -> nn.Module:
    torch.manual_seed(0)
    model = BulbFinder()
    optimiser = torch.optim.AdamW(model.parameters(), RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.05, anneal_strategy="linear")
    dataset: Any = gs.Dataset(data, "train")
    for boards, labels in DataLoader(
        dataset, BATCH_SIZE, sampler=RandomSampler(dataset, num_samples=STEPS * BATCH_SIZE)
    ):
        is_open = boards == WHITE
        loss = F.binary_cross_entropy_with_logits(model(boards)[is_open], (labels == BULB)[is_open].float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def main(data: Path, out: Path) -> float:
    model = train(data)

    @torch.no_grad()
    def predict(boards: NDArray[np.uint8]) -> Tensor:
        cells = torch.from_numpy(boards)
        bulbs: Tensor = (model(cells) > 0) & (cells == WHITE)
        return bulbs

    parameters = sum(tensor.numel() for tensor in model.parameters())
    result = gs.evaluate(predict, data, out=out, given="grid, decoding", parameters=parameters, coding="mask")
    print(result["verdict"]["text"])
    return float(result["sets"]["fresh"]["solved"]["network"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
