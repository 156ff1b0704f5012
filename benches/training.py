"""Training throughput: ours against the same models in eager PyTorch, with the same batch and threads."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable

import torch
from gridsmith_torch import Boards, Fixed, Graph, Looped, graph_of, load_model
from measure import GRIDSMITH, WORK, Table, generate, run
from torch import Tensor
from torch.nn import functional as F
from twins import Recurrent

from gridsmith.torch import scenes

THREADS = 2
SECONDS = 8.0


def fixed_loss(model: Fixed, boards: Tensor, labels: Tensor) -> Callable[[], Tensor]:
    if model.has_classes:
        return lambda: F.cross_entropy(model(boards).flatten(0, 1), labels.flatten())
    return lambda: F.huber_loss(model(boards), labels.flatten(1).float())


def looped_loss(model: Looped, boards: Tensor, labels: Tensor, loops: int) -> Callable[[], Tensor]:
    kinds, edges = sum((graph_of("lightup", board.tolist()) for board in boards), Graph([], [])).tensors()
    bulbs = (labels[boards == 6] == 7).float().expand(2, -1)
    return lambda: F.binary_cross_entropy_with_logits(model(kinds, edges, loops)[-2:], bulbs)


def recurrent_loss(model: Recurrent, boards: Tensor, labels: Tensor, loops: int) -> Callable[[], Tensor]:
    seen, is_open = scenes("lightup", boards), boards.flatten(1) == 6
    bulbs = (labels.flatten(1)[is_open] == 7).long()
    return lambda: F.cross_entropy(model(seen, loops)[-1][is_open], bulbs)


def pytorch_steps_per_second(batch: int, depth: int) -> float:
    """PyTorch is spared all data handling: it gets one batch, made beforehand."""
    model, dataset = load_model(WORK / "run").train(), Boards(WORK / "data")
    boards, labels = (torch.stack([dataset[at][part] for at in range(batch)]) for part in (0, 1))
    optimisers: list[torch.optim.Optimizer]
    if isinstance(model, Looped | Recurrent):
        if isinstance(model, Looped):
            loss = looped_loss(model, boards, labels, depth)
        else:
            loss = recurrent_loss(model, boards, labels, depth)
        matrices = {tensor for tensor in model.parameters() if tensor.dim() == 2 and min(tensor.shape) >= 16}
        others = [tensor for tensor in model.parameters() if tensor not in matrices]
        optimisers = [torch.optim.Muon(list(matrices), adjust_lr_fn="match_rms_adamw"), torch.optim.AdamW(others)]
    else:
        assert isinstance(model, Fixed)
        loss = fixed_loss(model, boards, labels)
        optimisers = [(torch.optim.SGD if model.kind == "fnn" else torch.optim.Adam)(model.parameters(), lr=0.001)]

    def steps_per_second(seconds: float) -> float:
        steps, started = 0, time.perf_counter()
        while time.perf_counter() - started < seconds:
            model.zero_grad()
            loss().backward()
            for optimiser in optimisers:
                optimiser.step()
            steps += 1
        return steps / (time.perf_counter() - started)

    steps_per_second(1)  # To warm up.
    return steps_per_second(SECONDS)


def training() -> Table:
    yield ["Model", "Batch", "Ours, boards/s", "PyTorch, boards/s", "Ratio"]
    torch.set_num_threads(THREADS)
    # Our time includes scoring and checkpoints. So few boards keep the scoring short.
    generate("lightup --split 100/0/0", 64)
    for name in "fnn", "cnn", "recurrent", "looped":
        shutil.rmtree(WORK / "run", ignore_errors=True)
        run(GRIDSMITH, f"train data --model {name} --minutes {SECONDS / 60} --threads {THREADS} --device cpu --out run")
        config = json.loads((WORK / "run/config.json").read_text())
        last = json.loads((WORK / "run/metrics.jsonl").read_text().splitlines()[-1])
        batch, ours = config["training"]["batch_size"], last["step"] / last["seconds"]
        theirs = pytorch_steps_per_second(batch, config["architecture"]["depth"])
        yield [f"`{name}`", str(batch), f"{ours * batch:,.0f}", f"{theirs * batch:,.0f}", f"{ours / theirs:.2f}x"]


def training_rate(model: str, flags: str = "") -> float:
    """Steps a second, validations and checkpoints included."""
    shutil.rmtree(WORK / "run", ignore_errors=True)
    run(GRIDSMITH, f"train data --model {model} --minutes 0.1 --device cpu --out run {flags}")
    last = json.loads((WORK / "run/metrics.jsonl").read_text().splitlines()[-1])
    return float(last["step"] / last["seconds"])


def busy() -> Table:
    yield ["Steps a second", "Quiet: all threads", "One", "Beside a busy process: all threads", "One", "Ratio"]
    generate("lightup", 20_000)
    for model in "fnn", "cnn", "cnn-dropout", "cnn-softmax", "resnet", "transformer", "looped":
        quiet = [training_rate(model), training_rate(model, "--threads 1")]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            try:
                loaded = [training_rate(model), training_rate(model, "--threads 1")]
            finally:
                other.kill()
        yield [f"`{model}`", *(f"{rate:.0f}" for rate in quiet + loaded), f"{loaded[0] / loaded[1]:.2f}"]


def jobs() -> Table:
    """A whole study of four equal runs: its boards, its training, its exams and its report."""
    yield ["Threads", "Seconds", "Against one"]
    train = 'train = [{ model = "looped", steps = 4000, seeds = [0, 1, 2, 3] }]'
    recipe = ['puzzle = "lightup"', "generate.count = 20_000", train, "eval = { fresh = 500, loops = [64] }"]
    (WORK / "study.toml").write_text("\n".join(recipe))
    times = [run(GRIDSMITH, f"run study.toml --device cpu --threads {n} --out study-{n}").seconds for n in (1, 2)]
    for threads, seconds in enumerate(times, 1):
        yield [str(threads), f"{seconds:.0f}", f"{seconds / times[0]:.2f}"]
