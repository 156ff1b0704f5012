"""Training steps of the twins in PyTorch. They are spared all data handling: they get one batch, made beforehand."""

import json
import time
from collections.abc import Callable

import torch
from gridsmith_torch import Boards, Graph, graph_of, load_model
from measure import WORK
from torch import Tensor
from torch.nn import functional as F
from twins import Fixed, Looped, Model, Recurrent, Transformer

from gridsmith.torch import scenes

WHITE, BULB = 6, 7
NO_TARGET = -100
STEPS_A_WAIT = 16

Step = Callable[[], None]


def loss_of(model: Model, boards: Tensor, labels: Tensor, loops: int) -> Callable[[], Tensor]:
    """On Light Up boards. But for `looped`, nothing in it waits for the device."""
    bulbs = (labels == BULB).long().masked_fill(boards != WHITE, NO_TARGET).flatten()
    if isinstance(model, Looped):
        graph = sum((graph_of("lightup", board.tolist()) for board in boards), Graph([], []))
        kinds, edges = (tensor.to(boards.device) for tensor in graph.tensors())
        wanted = bulbs[bulbs != NO_TARGET].float().expand(2, -1)
        return lambda: F.binary_cross_entropy_with_logits(model(kinds, edges, loops)[-2:], wanted)
    if isinstance(model, Recurrent):
        seen = scenes("lightup", boards.cpu()).to(boards.device)
        return lambda: F.cross_entropy(model(seen, loops)[-1].flatten(0, 1), bulbs)
    if not isinstance(model, Fixed):
        return lambda: F.cross_entropy(model(boards).flatten(0, 1), bulbs)
    if model.has_classes:
        return lambda: F.cross_entropy(model(boards).flatten(0, 1), labels.flatten())
    return lambda: F.huber_loss(model(boards), labels.flatten(1).float())


def optimisers_of(model: Model, capturable: bool) -> list[torch.optim.Optimizer]:
    if isinstance(model, Looped | Recurrent | Transformer):
        matrices = {tensor for tensor in model.parameters() if tensor.dim() == 2 and min(tensor.shape) >= 16}
        others = [tensor for tensor in model.parameters() if tensor not in matrices]
        muon = torch.optim.Muon(list(matrices), adjust_lr_fn="match_rms_adamw")
        return [muon, torch.optim.AdamW(others, capturable=capturable)]
    if isinstance(model, Fixed) and model.kind == "fnn":
        return [torch.optim.SGD(model.parameters(), lr=0.001)]
    return [torch.optim.Adam(model.parameters(), lr=0.001, capturable=capturable)]


def captured(step: Step) -> Step:
    """The step as a CUDA graph. It must first have run on a side stream, so that all its memory is there."""
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def twin_boards_per_second(seconds: float, device: str = "cpu", as_graph: bool = False) -> float:
    """Of the twin of the run `run`, with its batch size, on the dataset `data`."""
    config = json.loads((WORK / "run/config.json").read_text())
    batch = config["training"]["batch_size"]
    model, dataset = load_model(WORK / "run").train().to(device), Boards(WORK / "data")
    examples = [dataset[at % len(dataset)] for at in range(batch)]
    boards, labels = (torch.stack(part).to(device) for part in zip(*examples, strict=True))
    loss, optimisers = loss_of(model, boards, labels, config["architecture"]["depth"]), optimisers_of(model, as_graph)

    def eager_step() -> None:
        model.zero_grad()
        loss().backward()
        for optimiser in optimisers:
            optimiser.step()

    step = captured(eager_step) if as_graph else eager_step

    def steps_per_second(seconds: float) -> float:
        steps, started = 0, time.perf_counter()
        while time.perf_counter() - started < seconds:
            for _ in range(STEPS_A_WAIT):
                step()
            if boards.is_cuda:
                torch.cuda.synchronize()
            steps += STEPS_A_WAIT
        return steps / (time.perf_counter() - started)

    steps_per_second(1)  # To warm up.
    return float(batch * steps_per_second(seconds))
