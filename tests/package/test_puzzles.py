"""Every puzzle has all of the package."""

from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import raw_numbers

import gridsmith as gs
import gridsmith.torch as gt


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_a_board_goes_through_every_call(puzzle):
    boards, labels, *_ = next(gs.stream(puzzle, 4, size=6, augment=True))
    assert gs.check(puzzle, boards, labels).solved.all()
    assert gs.check(puzzle, *gs.augment(puzzle, boards, labels, seed=1)).solved.all()
    assert (gs.solve(puzzle, boards).solutions == labels).all()
    assert gs.score(puzzle, boards, labels)["solved"]["network"] == 1
    board, label = boards[0], labels[0]
    assert gs.reward(puzzle, board, gs.prompt(puzzle, board) + "\n" + gs.answer_text(puzzle, board, label)) == 1
    assert (gs.decode_beliefs(puzzle, board, gs.graph(puzzle, board, label).targets - 0.5) == label).all()
    assert gs.draw(puzzle, board) != gs.draw(puzzle, board, label)
    assert gs.channels(puzzle, boards).any(axis=3).all()


def test_the_parts_of_a_board_are_named():
    def parts(puzzle, text):
        return {name: part[0].tolist() for name, part in gs.parts(puzzle, gs.read(puzzle, text)).items()}

    assert parts("heyawake", "a0 a/b c1") == {
        "numbers": [[0, -1], [-1, 1]],
        "regions": [[0, 0], [1, 2]],
        "borders_right": [[0, 0], [1, 0]],
        "borders_below": [[1, 1], [0, 0]],
    }
    assert parts("futoshiki", ". < 2/v -/. .") == {
        "digits": [[-1, 2], [-1, -1]],
        "signs_right": [[1, 0], [0, 0]],
        "signs_below": [[2, 0], [0, 0]],
    }
    assert parts("nonogram", "- - 1 - 1/1 1 . . .") == {"left": [[1, 1]], "top": [[1], [-1], [1]]}


def test_an_answer_needs_no_margin():
    boards, labels, *_ = gs.generate("skyscrapers", 5)
    area = labels[:, 1:-1, 1:-1]
    for answers, coding in (area, "codes"), (area.reshape(5, -1), "codes"), (area - 1, "zero-based"):
        assert gs.check("skyscrapers", boards, answers, coding).solved.all()
    assert not gs.check("skyscrapers", boards, area[:, ::-1]).solved.any()


@pytest.mark.parametrize("puzzle", ["tents", "futoshiki", "heyawake"])
@pytest.mark.parametrize("model", ["looped", "cnn", "resnet", "transformer"])
def test_a_rebuilt_model_of_a_stated_puzzle_gives_our_outputs(gridsmith, puzzle, model):
    gridsmith(f"generate {puzzle} --size 5 --count 40 --out data")
    gridsmith(f"train data --model {model} --steps 10 --out run")
    board, twin = gs.Dataset(Path("data"))[0][0], gt.load("run")
    (found,) = raw_numbers(["outputs", "run"], [board.tolist()])
    if model == "looped":
        expected = twin(*gt.graphs(puzzle, [board]), 12)[-1]
    else:
        loops = {"loops": 12} if model == "transformer" else {}
        expected = twin(torch.tensor(gs.channels(puzzle, np.array([board]))), **loops).flatten()
    torch.testing.assert_close(torch.tensor(found), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "puzzle, flags",
    [
        ("lightup", "--local"),
        ("hitori", "--layers 2"),
        *((puzzle, "") for puzzle in ("sudoku", "futoshiki", "skyscrapers", "nonogram", "heyawake")),
    ],
)
def test_a_rebuilt_recurrent_gives_our_outputs(gridsmith, puzzle, flags):
    gridsmith(f"generate {puzzle} --size 6 --count 40 --out data")
    gridsmith(f"train data --model recurrent --steps 20 {flags} --out run")
    board = gs.Dataset(Path("data"))[0][0]
    (found,) = raw_numbers(["outputs", "run"], [board.tolist()])
    expected = gt.load("run")(gt.scenes(puzzle, [board]), 12)[-1].flatten()
    torch.testing.assert_close(torch.tensor(found), expected, rtol=0, atol=1e-4)


def test_a_scene_has_what_is_drawn_and_nothing_else():
    (board,) = gs.read("futoshiki", ". < 2\nv -\n. .")
    is_open, is_margin, symbol, digit, _, right, below = gt.scenes("futoshiki", [board])[0].permute(2, 0, 1).tolist()
    assert (is_open, digit) == ([[1, 0], [1, 1]], [[0, 2], [0, 0]])
    assert (right, below) == ([[2, 0], [0, 0]], [[3, 0], [0, 0]])
    assert is_margin == symbol == [[0, 0], [0, 0]]


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_steps_spell_the_label_in_their_waves(puzzle):
    boards, labels, grades, *_ = gs.generate(puzzle, 4, size=6)
    for board, label, grade, waves in zip(boards, labels, grades, gs.waves(puzzle, boards), strict=True):
        steps = gs.explain(puzzle, board)
        decisions = [step for step in steps if step["cell"] and step["holds"]]
        assert len(decisions) == np.count_nonzero(waves)
        for step in decisions:
            assert (label[tuple(step["cell"])], waves[tuple(step["cell"])]) == (step["value"], step["wave"])
        assert any(step["refutation"] for step in steps) == (grade > 0)


def test_only_a_board_with_one_solution_is_explained_in_full():
    board = np.zeros((4, 4), dtype=np.uint8)
    board[0, :3] = 1, 2, 3
    with pytest.warns(UserWarning, match="several solutions"):
        assert gs.explain("sudoku", board)[-1]["cell"] == [0, 3]
    with pytest.warns(UserWarning, match="1 of the boards"):
        assert gs.waves("sudoku", [board]).sum() == 1
    board[1, 0] = 1
    with pytest.raises(ValueError, match="no solution"):
        gs.explain("sudoku", board)
