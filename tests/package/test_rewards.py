import numpy as np
import pytest

import gridsmith as gs


def reply(puzzle, board, answer):
    return f"<answer>{gs.answer_text(puzzle, board, answer)}</answer>"


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_partial_credit_is_for_progress_alone(puzzle):
    boards, labels, *_ = gs.generate(puzzle, 12)
    rng, idle, slips = np.random.default_rng(0), {}, []
    for board, label in zip(boards, labels, strict=True):
        steps = [step for step in gs.explain(puzzle, board) if step["cell"] and step["holds"]]
        cells, values = tuple(np.transpose([step["cell"] for step in steps])), np.unique([s["value"] for s in steps])
        texts = {"empty": "", "echo": gs.prompt(puzzle, board)}
        for name, filling in ("low", values[0]), ("high", values[-1]), ("random", rng.choice(values, len(steps))):
            answer = label.copy()
            answer[cells] = filling
            texts[name] = reply(puzzle, board, answer)
        for name, text in texts.items():
            idle.setdefault(name, []).append(gs.reward(puzzle, board, text, partial=True))

        earned = []
        for step in steps[len(steps) // 3], steps[2 * len(steps) // 3], steps[-1]:
            answer = label.copy()
            answer[tuple(step["cell"])] = values[values != step["value"]][0]
            earned.append(gs.reward(puzzle, board, reply(puzzle, board, answer), partial=True))
            assert gs.reward(puzzle, board, reply(puzzle, board, answer)) == 0
        assert max(earned) < 1 == gs.reward(puzzle, board, reply(puzzle, board, label), partial=True)
        slips.append(earned)
    assert all(np.mean(rewards) < 0.1 for rewards in idle.values()), idle
    early, middle, late = np.mean(slips, axis=0)
    assert early < middle < late and late > 0.7


@pytest.mark.parametrize(
    "text, loose, strict",
    [
        ("<think>Hm.</think> So <answer>GRID</answer>.", 1, 1),
        ("GRID", 1, 0),
        ("<answer>GRID", 1, 0),
        ("<answer>See below.</answer>\nGRID", 1, 0),
        ("<think><answer>GRID</answer></think>", 0, 0),
        ("<think><answer>GRID</answer>", 0, 0),
        ("<answer>GRID</answer> or <answer>1 1\n2 #</answer>", 0, 0),
        ("<answer>GRID</answer> No, rather <answer>1 1\n2 #", 0, 0),
        ("<answer>GRID</answer> That is my <answer> element.", 1, 1),
    ],
)
def test_a_strict_reward_takes_only_a_closed_answer_after_the_thinking(text, loose, strict):
    board, messages = [[1, 1], [2, 3]], [{"role": "assistant", "content": text.replace("GRID", "# 1\n2 3")}]
    assert [gs.reward("hitori", board, messages, strict=flag) for flag in (False, True)] == [loose, strict]


def test_one_reward_serves_a_batch_of_mixed_puzzles():
    (sudoku,), (solution,), *_ = gs.generate("sudoku", 1, size=4)
    columns = {
        "completions": ["# 1\n2 3", reply("sudoku", sudoku, solution), "42"],
        "puzzle": ["hitori", "sudoku", None],
        "board": [[[1, 1], [2, 3]], sudoku.tolist(), None],
    }
    assert gs.GrpoReward()(**columns) == [1.0, 1.0, None]
    assert gs.GrpoReward(strict=True)(**columns) == [0.0, 1.0, None]
    assert gs.GrpoReward("hitori")(**columns) == [1.0, None, None]
    with pytest.raises(ValueError, match="puzzle"):
        gs.GrpoReward()(completions=[""], board=[sudoku])
