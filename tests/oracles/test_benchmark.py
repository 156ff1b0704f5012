"""A benchmark's folder in `datasets` and TRL, and its figures in LaTeX and Poppler."""

import csv
import io
import json
import re
import shlex
import subprocess
from pathlib import Path

import datasets
import numpy as np
import pytest
import train_on_rewards
from huggingface_hub import DatasetCard
from PIL import Image
from scipy import stats
from trl import SFTConfig, SFTTrainer
from trl.data_utils import prepare_multimodal_messages

import gridsmith as gs

TUTORIAL = Path(__file__).parents[2] / "docs/own-benchmark.md"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def test_the_tutorial_makes_a_benchmark_and_figures_that_latex_takes(gridsmith):
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
        if language == "python":
            exec(block, {})  # noqa: S102
        else:
            for line in block.splitlines():
                gridsmith(line.removeprefix("gridsmith "))

    assert DatasetCard.load("benchmark/README.md").data.license == "cc-by-4.0"
    whole = datasets.load_dataset("benchmark")
    assert set(whole) == {"train", "validation", "test"} and sum(map(len, whole.values())) == 900
    for puzzle in "sudoku", "tents", "lightup":
        rows = datasets.load_dataset("benchmark", puzzle, split="test")
        assert list(rows["id"]) == gs.Dataset(puzzle, "test").ids
        row, board = rows[-1], rows[-1]["board"]
        assert (row["puzzle"], row["prompt"]) == (puzzle, [{"role": "user", "content": gs.prompt(puzzle, board)}])
        assert json.loads(row["steps"]) == gs.explain(puzzle, board) and row["reasoning"].startswith("Wave 1")
        assert np.array_equal(row["image"], Image.open(io.BytesIO(gs.draw(puzzle, board).png())))
    table = {
        row["model and mode"]: row for row in csv.DictReader(Path("figures/by-puzzle.csv").read_text().splitlines())
    }
    assert [float(table[name]["mean"]) for name in ("lucky", "lucky, pass@3")] == pytest.approx([1 / 3, 1])

    tables, plots = sorted(Path("figures").glob("*.tex")), sorted(Path("figures").glob("*.svg"))
    body = [rf"\input{{{table}}}" for table in tables] + [rf"\includegraphics{{{p.with_suffix('')}}}" for p in plots]
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    Path("paper.tex").write_text("\n\n".join([head, *body, r"\end{document}"]))
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, stdin=subprocess.DEVNULL)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
    assert len(tables) > 15 and text.count("steady") >= len(tables) + len(plots)


def test_a_prompt_can_have_worked_examples_and_leave_its_board_to_the_image(gridsmith):
    gridsmith("generate hitori --size 5 --count 30 --out data")
    gridsmith("generate binairo --size 6 --count 30 --out more")
    flags = "--with prompts,images --board-in-image --examples 2 --worked --license mit"
    gridsmith(f"export data more --format parquet {flags} --out shared")
    splits = datasets.load_dataset("shared", "hitori")
    training = [gs.prompt("hitori", board) for board in splits["train"]["board"]]
    for row in (row for split in splits.values() for row in split):
        *examples, question = (message["content"][-1]["text"] for message in row["prompt"])
        turns = prepare_multimodal_messages(row["prompt"], [row["image"]])
        assert [any("image" in block for block in turn["content"]) for turn in turns] == [False] * 4 + [True]
        assert len(examples) == 4 and "picture" in question and "The board:" not in question
        for asked, answered in zip(examples[::2], examples[1::2], strict=True):
            board = splits["train"][training.index(asked)]["board"]
            assert board != row["board"] and "Wave 1" in answered and gs.reward("hitori", board, answered, strict=True)

    assert "white disc is a 1" in str(datasets.load_dataset("shared", "binairo")["test"][0]["prompt"][-1])

    # The card's commands make it again.
    for line in Path("shared/README.md").read_text().splitlines()[-3:]:
        gridsmith(" ".join(shlex.split(line)[1:]))
    for path in filter(Path.is_file, Path("shared").rglob("*")):
        assert path.read_bytes() == Path("FOLDER", *path.parts[1:]).read_bytes()


def test_one_cache_tells_two_exports_of_one_name_apart_and_the_default_has_each_board_once(gridsmith):
    for seed in 0, 1:
        gridsmith(f"generate hitori --size 5 --count 30 --seed {seed} --out few{seed}")
        gridsmith(f"generate hitori --size 5 --count 50 --seed {seed} --out more{seed}")
        gridsmith(f"export few{seed} more{seed} --format parquet --out {seed}/benchmark")
        expected = gs.Dataset(f"more{seed}", "train")
        assert sorted(datasets.load_dataset(f"{seed}/benchmark", split="train")["id"]) == sorted(expected.ids)
        whole = datasets.load_dataset(f"{seed}/benchmark", "hitori-2", split="train")
        assert sorted(whole["board"]) == sorted(board.tolist() for board, _ in expected)


def test_a_picture_shows_each_digit():
    pictures = {gs.draw("hitori", [[digit, 0], [0, 0]]).png() for digit in range(10)}
    assert len(pictures) == 10


def test_an_interval_adds_scipys_errors_of_the_boards_and_of_the_seeds(gridsmith):
    gridsmith("generate hitori --size 5 --count 100 --out data")
    rows = [json.loads(line) for line in gridsmith("export data --format jsonl --out -").splitlines()]
    for count in 50, 60, 70:
        answers = [row["solution"] for row in rows[:count]] + [None] * (100 - count)
        Path(f"{count}.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))
    gridsmith("report --boards data --answers a=50.jsonl a=60.jsonl a=70.jsonl --figures figures --out page.html")
    row = next(row for row in csv.DictReader(Path("figures/summary.csv").read_text().splitlines()) if row["run"] == "a")
    of_boards = np.subtract(stats.binomtest(60, 100).proportion_ci(method="wilson"), 0.6)
    of_seeds = stats.t.ppf(0.975, 2) * stats.sem([0.5, 0.6, 0.7])
    expected = 0.6 + np.sign(of_boards) * np.hypot(of_boards, of_seeds)
    assert [float(row["boards low"]), float(row["boards high"])] == pytest.approx(expected, abs=1e-4)


def test_a_real_model_trains_on_the_messages(gridsmith):
    gridsmith("generate sudoku --size 4 --count 4 --split 100/0/0 --out sudoku")
    gridsmith("generate heyawake --size 4 --count 4 --split 100/0/0 --difficulty easy --out heyawake")
    gridsmith("export sudoku heyawake --format parquet --with messages --license mit --out chats")
    rows = datasets.load_dataset("chats", split="train")
    assert not {"prompt", "answer"} & set(rows.column_names)
    for row in rows:
        question, reply = row["messages"]
        assert question == {"role": "user", "content": gs.prompt(row["puzzle"], row["board"])}
        assert reply["role"] == "assistant" and reply["content"].startswith("Wave 1")
        assert gs.reward(row["puzzle"], row["board"], reply["content"], strict=True) == 1
    flags = {"use_cpu": True, "bf16": False, "save_strategy": "no", "report_to": "none"}
    settings = SFTConfig("trained", max_steps=2, per_device_train_batch_size=1, **flags)
    result = SFTTrainer(train_on_rewards.MODEL, settings, train_dataset=rows).train()
    assert result.global_step == 2 and 0 < result.training_loss < 10


def test_a_real_model_trains_on_the_rewards_and_gets_a_report(gridsmith):
    gridsmith("generate sudoku --size 4 --count 6 --split 70/0/30 --out sudoku")
    gridsmith("generate hitori --size 4 --count 6 --split 70/0/30 --out hitori")
    gridsmith("export sudoku hitori --format parquet --with prompts --license mit --out benchmark")
    trainer = train_on_rewards.main(Path("benchmark"), Path("report.html"))
    logged = [entry for entry in trainer.state.log_history if "rewards/puzzle_progress/mean" in entry]
    assert trainer.state.global_step == len(logged) == 2
    page = Path("report.html").read_text()
    assert all(words in page for words in ("tuned", "pass@2", "134515008", "the rules, in the prompt"))
