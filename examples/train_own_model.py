"""Trains a small PyTorch model of your own on endless Light Up boards, and validates it by the rules.

It solves over 45% of unseen easy 7x7 boards, within two minutes on two cores:

    python examples/train_own_model.py
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional as F

import gridsmith as gs

WHITE, BULB = 6, 7
WIDTH, BLOCKS = 32, 4
STEPS, BATCH_SIZE, RATE = 2000, 64, 0.01
VALIDATE_EVERY = 500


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


def share_solved(model: nn.Module, boards: Tensor) -> float:
    model.eval()
    with torch.no_grad():
        bulbs = (model(boards) > 0) & (boards == WHITE)
    model.train()
    return float(gs.check("lightup", boards, bulbs, coding="mask").solved.mean())


def main() -> float:
    torch.manual_seed(0)
    model = BulbFinder()
    optimiser = torch.optim.AdamW(model.parameters(), RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.05, anneal_strategy="linear")
    # A training stream never meets a board of the other splits.
    unseen = torch.from_numpy(gs.generate("lightup", 2000, difficulty="easy", split="val").boards)
    batches = gs.stream("lightup", BATCH_SIZE, difficulty="easy", split="train", threads=1)

    for step, batch in enumerate(itertools.islice(batches, STEPS), start=1):
        boards, labels = torch.from_numpy(batch.boards), torch.from_numpy(batch.labels)
        is_open = boards == WHITE
        loss = F.binary_cross_entropy_with_logits(model(boards)[is_open], (labels == BULB)[is_open].float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % VALIDATE_EVERY == 0:
            solved = share_solved(model, unseen)
            print(f"step {step}: loss {loss.item():.3f}, solved {solved:.1%}")
    return solved


if __name__ == "__main__":
    main()
