import datasets
import numpy as np
import pandas as pd
import pytest

import gridsmith as gs


@pytest.fixture
def table(tmp_path):
    boards, labels, *_ = gs.generate("sudoku", 6, size=4)
    replies = [f"<answer>{gs.answer_text('sudoku', *pair)}</answer>" for pair in zip(boards, labels, strict=True)]
    rows = {"board": boards.tolist(), "solution": labels.tolist(), "response": [*replies[:3], "no idea", None, "1"]}
    pd.DataFrame(rows).to_parquet(tmp_path / "rows.parquet")
    return pd.read_parquet(tmp_path / "rows.parquet")


@pytest.mark.parametrize("holder", [lambda table: table, datasets.Dataset.from_pandas])
def test_tables_and_their_columns_are_taken_as_they_come(table, holder):
    rows = holder(table)
    assert gs.check("sudoku", rows["board"], rows["solution"]).solved.all()
    assert gs.solve("sudoku", rows["board"]).solutions[0].tolist() == [list(row) for row in rows["solution"][0]]
    assert gs.reward("sudoku", rows["board"][0], rows["response"][0]) == 1
    assert gs.score("sudoku", rows["board"], rows["solution"])["solved"]["network"] == 1
    for boards, answers in (rows["board"], rows["response"]), (rows, rows):
        with pytest.warns(UserWarning, match="answer"):
            assert gs.score("sudoku", boards, answers)["solved"]["network"] == 0.5


def test_the_reward_and_the_score_agree_on_messages_and_samples(table):
    board, right = table.board[0], table.response[0]
    said = [{"role": "assistant", "content": [{"type": "text", "text": right}]}]
    told = [{"role": "user", "content": right}, {"role": "assistant", "content": right.replace("1", "2")}]
    for reply, reward in (said, 1), (told, 0), ([right, right.replace("1", "2")], 0.5):
        assert gs.reward("sudoku", board, reply) == reward
        assert gs.score("sudoku", [board], [reply])["solved"]["network"] == reward


def test_a_number_that_is_no_code_spoils_only_its_own_mask():
    boards, labels, *_ = gs.generate("hitori", 3)
    masks = (labels == 1).astype(np.int64)
    assert gs.check("hitori", boards, masks, coding="mask").solved.all()
    masks[1, 0, 0] = -1
    assert gs.check("hitori", boards, masks, coding="mask").solved.tolist() == [True, False, True]
