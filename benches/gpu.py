"""What a GPU is worth. Without one, `cpu-tensors` stands in on a smaller scale, which only shows that this runs."""

import json
import shutil

import torch
from measure import GRIDSMITH, WORK, Table, generate, run
from twin_steps import twin_boards_per_second

HAS_GPU = torch.cuda.is_available()
DEVICE, TWIN_DEVICE, AUTO = ("cuda", "cuda", "auto") if HAS_GPU else ("cpu-tensors", "cpu", "auto:cpu-tensors")
LARGE_BATCH = 1024 if HAS_GPU else 64
BATCHES = (256, 1024, 4096) if HAS_GPU else (64,)
# A card's whole batch then goes in one pass.
MEGABYTES = 32_000
SECONDS = 3.0
# `auto` starts a GPU only for work of 20 s, so each command gets a little more than that on the CPU.
SECONDS_A_COMMAND = 25.0 if HAS_GPU else 2.0
WITH_TWINS = ("fnn", "cnn-dropout", "transformer", "recurrent")


def boards_per_second(model: str, flags: str) -> float:
    """Trains the run `run` anew. The time up to its first validation bears the device's start, and is left out."""
    shutil.rmtree(WORK / "run", ignore_errors=True)
    budget = f"--minutes {SECONDS / 60} --device-memory {MEGABYTES}"
    run(GRIDSMITH, f"train data --model {model} {budget} {flags} --out run")
    batch = json.loads((WORK / "run/config.json").read_text())["training"]["batch_size"]
    metrics = [json.loads(line) for line in (WORK / "run/metrics.jsonl").read_text().splitlines()]
    first = metrics[0] if len(metrics) > 1 else {"step": 0, "seconds": 0}
    return float(batch * (metrics[-1]["step"] - first["step"]) / (metrics[-1]["seconds"] - first["seconds"]))


def row(work: str, ours: float, against: str, theirs: float) -> list[str]:
    return [work, f"{ours:,.0f}", against, f"{theirs:,.0f}", f"{ours / theirs:.2f}x"]


def against_twins() -> Table:
    for model in WITH_TWINS:
        ours = boards_per_second(model, f"--device {DEVICE}")
        yield row(f"Train `{model}`", ours, "Eager PyTorch", twin_boards_per_second(SECONDS, TWIN_DEVICE))
    for model in WITH_TWINS:
        ours = boards_per_second(model, f"--device {DEVICE} --batch {LARGE_BATCH}")
        theirs = twin_boards_per_second(SECONDS, TWIN_DEVICE, as_graph=HAS_GPU)
        against = "PyTorch's CUDA graphs" if HAS_GPU else "Eager PyTorch"
        yield row(f"Train `{model}`, batch {LARGE_BATCH}", ours, against, theirs)


def against_two_cores() -> Table:
    for model in "recurrent", "looped", "generalist":
        rates = [(boards_per_second(model, f"--device {DEVICE} --batch {batch}"), batch) for batch in BATCHES]
        ours, batch = max(rates)
        theirs = boards_per_second(model, "--device cpu --threads 2")
        yield row(f"Train `{model}`, batch {batch}", ours, "Two cores, at its default batch", theirs)


def seconds_of(command: str, device: str) -> float:
    shutil.rmtree(WORK / "out", ignore_errors=True)
    # The status is 1 where a network leaves a board unsolved.
    return run(GRIDSMITH, f"{command} --device {device}", worst_status=1).seconds


def auto_against_cpu() -> Table:
    def compared(work: str, command: str, boards: int) -> list[str]:
        on_auto, on_cpu = (boards / seconds_of(command, device) for device in (AUTO, "cpu"))
        return row(f"{work}, on `auto`", on_auto, "`--device cpu`", on_cpu)

    for model, batch in ("looped", 16), ("recurrent", 32):
        steps = int(SECONDS_A_COMMAND * boards_per_second(model, "--device cpu") / batch)
        yield compared(f"`train` `{model}`", f"train data --model {model} --steps {steps} --out out", steps * batch)
    # The run is that of `recurrent`, which has learnt little, and so takes all its loops.
    exam, trial = "eval run --mode network --loops 64 --sample 0 --fresh", 200
    fresh = int(trial * SECONDS_A_COMMAND / seconds_of(f"{exam} {trial}", "cpu"))
    yield compared("`eval` `recurrent`", f"{exam} {fresh}", fresh)
    generate("sudoku --difficulty hard", 1000)
    yield compared("`solve` hard Sudoku", "solve sudoku data --model builtin --mode network --loops 512", 1000)


def gpu() -> Table:
    card = torch.cuda.get_device_name() if HAS_GPU else "no GPU"
    yield [f"On {DEVICE} ({card})", "Boards a second", "Against", "Its boards a second", "Ratio"]
    # So few boards keep the validations short.
    generate("lightup --split 100/0/0", 64)
    yield from against_twins()
    yield from against_two_cores()
    yield from auto_against_cpu()
