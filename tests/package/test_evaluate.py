import json
from pathlib import Path

import numpy as np
import pytest
import torch
import train_own_model

import gridsmith as gs
import gridsmith.torch as gt


def solver(boards):
    return gs.solve("lightup", boards).solutions


def test_a_twin_gets_the_scores_and_the_fresh_boards_of_its_run(gridsmith):
    gridsmith("generate lightup --size 4..5 --count 400 --out data")
    gridsmith("train data --model resnet --depth 1 --steps 150 --out run")
    ours, twin = json.loads(gridsmith("eval run --fresh 100 --sample 50 --json")), gt.load("run")

    def predict(boards):
        assert boards.ndim == 3
        assert len(boards) <= 16
        return twin(torch.from_numpy(boards)).argmax(-1).numpy().reshape(boards.shape) * (boards == 6)

    theirs = gs.evaluate(predict, "data", coding="mask", batch_size=16, fresh=100, sample=50)
    assert theirs.keys() == ours.keys()
    assert 0 < ours["sets"]["fresh"]["solved"]["network"] < 1
    for name in "train", "val", "fresh":
        for figure in "boards", "solved", "cell_accuracy", "violations", "by_size", "seen_in_training":
            assert theirs["sets"][name][figure] == ours["sets"][name][figure], (name, figure)


def test_a_model_that_has_its_boards_by_heart_overfits_in_the_report_too(gridsmith):
    gridsmith("generate lightup --count 100 --out data")
    known = {board.tobytes(): label for board, label in gs.Dataset("data")}

    def recall(boards):
        return np.stack([known.get(board.tobytes(), board) for board in boards])

    result = gs.evaluate(recall, "data", name="<b>rote", out="rote", given="a table", fresh=50)
    assert [result["sets"][name]["solved"]["network"] for name in ("train", "val", "fresh")] == [1, 0, 0]
    assert result["verdict"]["finding"] == "overfits"
    gs.evaluate(solver, "data", name="exact", out="exact", fresh=50)
    gridsmith("report rote exact --out page.html")
    page = Path("page.html").read_text()
    assert all(words in page for words in ("&lt;b&gt;rote: wrong", "exact: solved", "overfits", "generalises"))
    assert "<b>rote" not in page


def test_a_fault_of_the_model_reaches_its_user_and_no_folder_is_overwritten(gridsmith):
    gridsmith("generate lightup --count 50 --out data")
    with pytest.raises(ZeroDivisionError):
        gs.evaluate(lambda _: 1 / 0, "data", out="mine")
    assert not any(Path("mine").iterdir())
    for wrong in (lambda boards: solver(boards)[1:]), (lambda boards: solver(boards)[:, 1:]):
        with pytest.raises(ValueError, match="answer"):
            gs.evaluate(wrong, "data", fresh=20)
    with pytest.raises(ValueError, match="another folder"):
        gs.evaluate(solver, "data", out="data")
    gridsmith("verify data")


def test_the_training_example_reaches_its_stated_score_and_stands_beside_a_run(gridsmith):
    gridsmith("generate lightup --count 100000 --difficulty easy --out easy")
    assert train_own_model.main(Path("easy"), Path("mine")) > 0.45
    gridsmith("train easy --model recurrent --steps 5 --out recurrent")
    gridsmith("report mine recurrent --loops 4 --figures figures --out page.html")
    rows = Path("figures/summary.csv").read_text().splitlines()
    assert {"mine", "recurrent"} <= {row.split(",")[0] for row in rows}
    assert "Not all runs had the same boards" not in Path("page.html").read_text()
