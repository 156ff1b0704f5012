"""Training throughput: ours against the same models in eager PyTorch, with the same batch and threads."""

import json
import shutil
import subprocess
import sys

import torch
from measure import GRIDSMITH, WORK, Table, generate, run
from twin_steps import twin_boards_per_second

THREADS = 2
SECONDS = 8.0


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
        batch = config["training"]["batch_size"]
        ours, theirs = batch * last["step"] / last["seconds"], twin_boards_per_second(SECONDS)
        yield [f"`{name}`", str(batch), f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x"]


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
