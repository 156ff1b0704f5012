import json
from pathlib import Path

import pytest
import torch
from conftest import ROOT, raw_numbers
from gridsmith_torch import Boards, graph_of, load_model, main
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gridsmith as gs
from gridsmith.torch import statements

PAPERS = ["fnn", "cnn", "cnn-dropout", "cnn-softmax"]
# Within the 12 loops that are compared, only the last of these has heat.
LOOPED = ["looped", "looped --search retry", "looped --layers 6 --messages 32"]


def assert_same_outputs(run, puzzle, boards, tolerance=1e-4):
    model = load_model(run)
    for board, found in zip(boards, raw_numbers(["outputs", run], boards), strict=True):
        if hasattr(model, "keep"):
            expected = model(*graph_of(puzzle, board).tensors(), 12)[-1]
        elif hasattr(model, "carries"):
            expected = model(torch.tensor([board]), loops=12).flatten()
        else:
            expected = model(torch.tensor([board])).flatten()
        torch.testing.assert_close(torch.tensor(found), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("puzzle, size", [("lightup", "5x7"), ("sudoku", "6"), ("hitori", "6x5")])
@pytest.mark.parametrize(
    "model", [*PAPERS, *(f"{model} --encoding choices" for model in PAPERS[:3]), "resnet", "transformer", *LOOPED]
)
def test_a_rebuilt_model_gives_our_outputs(gridsmith, puzzle, size, model):
    gridsmith(f"generate {puzzle} --size {size} --count 60 --out data")
    gridsmith(f"train data --model {model} --steps 20 --out run")
    assert_same_outputs(Path("run"), puzzle, [board.tolist() for board, _ in Boards(Path("data"), "val")])
    main(Path("run"), Path("data"))


@pytest.mark.parametrize("puzzle", ["lightup", "sudoku", "hitori"])
def test_a_rebuilt_builtin_gives_our_outputs(gridsmith, puzzle):
    gridsmith(f"generate {puzzle} --count 5 --only test --out data")
    boards = [board.tolist() for board, _ in Boards(Path("data"), "test")]
    # Rounding adds up over Sudoku's 72 layers, of which the last have heat.
    assert_same_outputs(ROOT / "models/builtin" / puzzle, puzzle, boards, tolerance=1e-3)


def test_the_rebuilt_generalist_gives_our_outputs():
    run, boards = ROOT / "models/builtin/generalist", gs.generate("lightup", 3).boards
    for board, found in zip(boards, raw_numbers(["outputs", run], boards.tolist()), strict=True):
        expected = load_model(run)(*statements("lightup", [board]), 12)[-1]
        torch.testing.assert_close(torch.tensor(found), expected, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    "method, make, tolerance",
    [
        ("sgd", torch.optim.SGD, 1e-6),
        ("adam", torch.optim.Adam, 1e-6),
        ("adamw", torch.optim.AdamW, 1e-6),
        # PyTorch orthogonalises in bfloat16, and we in float32. The steps add up to about 0.05.
        ("muon", lambda tensors, lr: torch.optim.Muon(tensors, lr, 0.01, adjust_lr_fn="match_rms_adamw"), 5e-4),
    ],
)
@pytest.mark.parametrize("shape", [(16, 32), (48, 16)])
def test_our_optimisers_step_as_pytorchs(method, make, tolerance, shape):
    torch.manual_seed(0)
    parameter, gradients = torch.randn(shape, requires_grad=True), torch.randn(10, *shape)
    found = raw_numbers(["steps", method, "0.01"], [shape, parameter.flatten().tolist(), gradients.flatten(1).tolist()])
    optimiser = make([parameter], lr=0.01)
    for gradient in gradients:
        parameter.grad = gradient
        optimiser.step()
    torch.testing.assert_close(torch.tensor(found).view(shape), parameter, rtol=1e-6, atol=tolerance)


def test_the_dataset_yields_every_board_across_shards(gridsmith):
    gridsmith("generate hitori --size 4..6 --count 100 --shard-size 7 --out data")
    rows = map(json.loads, gridsmith("export data --format jsonl --only train --out -").splitlines())
    found = [(board.tolist(), label.tolist()) for board, label in Boards(Path("data"))]
    assert found == [(row["board"], row["solution"]) for row in rows]


def test_a_running_tensorboard_follows_a_run_that_is_resumed(gridsmith):
    gridsmith("generate hitori --count 100 --out data")
    gridsmith("train data --model fnn --width 8 --steps 20 --out run")
    running = EventAccumulator("run").Reload()
    gridsmith("train data --model fnn --width 8 --steps 40 --out run")
    metrics = [json.loads(line) for line in Path("run/metrics.jsonl").read_text().splitlines()]
    events = running.Reload().Scalars("loss/val")
    assert events == EventAccumulator("run").Reload().Scalars("loss/val")
    assert [event.step for event in events] == [metric["step"] for metric in metrics]
    assert [event.value for event in events] == pytest.approx([metric["val"]["loss"] for metric in metrics])
