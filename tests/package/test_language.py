import json
import pickle
from pathlib import Path

import pytest
import score_replies

import gridsmith as gs


@pytest.mark.parametrize("puzzle, size", [("lightup", "5..9"), ("sudoku", "4..12"), ("hitori", "5..11")])
def test_exported_prompts_are_the_packages_and_score_reads_them(gridsmith, capsys, puzzle, size):
    gridsmith(f"generate {puzzle} --size {size} --count 20 --out data")
    gridsmith("export data --format prompts --out prompts.jsonl")
    with open("replies.jsonl", "w") as replies:
        for row in map(json.loads, Path("prompts.jsonl").read_text().splitlines()):
            assert row["question"] == gs.prompt(puzzle, row["board"])
            for text, reward in (f"So <answer>{row['answer']}</answer>", 1.0), (row["question"], 0.0):
                assert gs.reward(puzzle, row["board"], text) == reward
                print(json.dumps(row | {"response": text}), file=replies)
    with pytest.warns(UserWarning, match="replies.jsonl"):
        score_replies.main(puzzle, Path("prompts.jsonl"), Path("replies.jsonl"))
    assert capsys.readouterr().out.splitlines()[1:] == ["pass@1: 50.0%", "pass@2: 100.0%"]


@pytest.mark.parametrize("filler", ["\ud800", "\0", "[", "[[1,2],", "<answer>", "</answer>", "```", "1 2 3 4\n", "é"])
def test_no_text_makes_the_reward_raise(filler):
    boards, labels, *_ = gs.generate("sudoku", 1, size=4)
    long = filler * (3_000_001 // len(filler))
    assert gs.reward("sudoku", boards[0], long) == gs.reward("sudoku", boards[0], f"<answer>{long}</answer>") == 0
    assert (
        gs.reward("sudoku", boards[0], f"{long}<answer>{gs.answer_text('sudoku', boards[0], labels[0])}</answer>") == 1
    )


def test_the_reward_takes_what_a_grpo_trainer_passes():
    reward, right = pickle.loads(pickle.dumps(gs.GrpoReward("hitori"))), "<answer># 1\n2 3</answer>"
    completions = [
        right,
        [{"role": "assistant", "content": right}],
        [{"role": "assistant", "content": None}, {"role": "tool", "content": right}],
    ]
    found = reward(prompts=[""] * 3, completions=completions, completion_ids=[], board=[[[1, 1], [2, 3]]] * 3)
    assert (found, reward.__name__) == ([1.0, 1.0, 0.0], "hitori_solved")
