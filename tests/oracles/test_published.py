"""Checks against a referee and published boards, which are not ours to ship. They run where ../shared holds them."""

import collections
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from scipy.stats import binomtest

import gridsmith as gs

SHARED = ROOT.parent / "shared"
STATED = sorted(SHARED.glob("boards/genres/*.jsonl"))
pytestmark = pytest.mark.skipif(not (SHARED / "referee").exists(), reason="there is no ../shared")


def referee(*arguments):
    return subprocess.check_output([sys.executable, SHARED / "referee", *arguments], text=True)


@pytest.mark.parametrize(
    "settings",
    [
        "lightup --count 100000",
        "lightup --count 60 --size 8..20 --difficulty easy..expert --symmetry half",
        "lightup --count 300 --boards any --walls 5..15 --labeler anneal",
        "lightup --count 3000 --placement walls-first",
        "lightup --count 20 --effort 100..200",
        "lightup --count 2 --size 60",
        "sudoku --count 3000",
        "sudoku --count 2 --effort 2000..",
        "hitori --count 20 --effort 1000..",
        "sudoku --count 40 --difficulty easy..expert",
        "sudoku --count 40 --size 6..16",
        "sudoku --count 100 --boards solvable --clues 22..40",
        "hitori --count 3000",
        "hitori --count 60 --size 6..14 --difficulty easy..expert",
        "hitori --count 200 --size 4x11 --boards any",
    ],
)
def test_the_referee_passes_a_dataset(gridsmith, settings):
    gridsmith(f"generate {settings} --out data")
    referee("dataset", "data")


@pytest.mark.parametrize("file", STATED, ids=lambda file: file.stem)
def test_the_referee_passes_each_grade_and_the_published_boards_of_a_stated_puzzle(gridsmith, file):
    gridsmith(f"generate {file.stem} --count 12 --difficulty easy..hard --out graded")
    gridsmith(f"generate {file.stem} --count 20 --size 6..8 --out any")
    referee("dataset", "graded")
    referee("dataset", "any")
    answers = gridsmith(f"solve {file.stem} {file} --json")
    assert {json.loads(line)["status"] for line in answers.splitlines()} <= {"unique", "multiple"}
    Path("answers.jsonl").write_text(answers)
    referee("answers", file.stem, file, "answers.jsonl")


@pytest.mark.parametrize("file", sorted(SHARED.glob("boards/*.jsonl")), ids=lambda file: file.stem)
def test_every_published_board_is_proved_unique(gridsmith, file):
    puzzle = file.stem.split("-")[0]
    answers = gridsmith(f"solve {puzzle} {file} --json")
    for line, answer in zip(file.read_text().splitlines(), map(json.loads, answers.splitlines()), strict=True):
        assert answer["status"] == "unique" and json.loads(line).get("solution") in (None, answer["solution"])
    Path("answers.jsonl").write_text(answers)
    referee("answers", puzzle, file, "answers.jsonl")


@pytest.mark.parametrize(
    "puzzle, name, statuses",
    [
        ("sudoku", "tdoku-tests.txt", {"unique": 18, "none": 10, "multiple": 15}),
        ("sudoku", "d1-4x4.csv", {"unique": 376, "multiple": 124}),
        ("sudoku", "euler96.txt", {"unique": 50}),
        ("sudoku", "top95.txt", {"unique": 95}),
        ("sudoku", "kaggle.csv", {"unique": 200}),
        ("sudoku", "sudoku-exchange.txt", {"unique": 1000}),
        ("sudoku", "tatham-solo.txt", None),
        ("hitori", "tatham-singles.txt", None),
        ("lightup", "tatham-lightup.txt", None),
        *[("lightup", f"paper-0{number}.txt", {"unique": 1}) for number in (1, 2, 3, 5, 8)],
    ],
)
def test_a_published_file_reads(gridsmith, puzzle, name, statuses):
    file = SHARED / "boards/files" / name
    statuses = statuses or {"unique": len(file.read_text().split())}
    answers = gridsmith(f"solve {puzzle} {file} --json", status=int("none" in statuses))
    assert collections.Counter(json.loads(line)["status"] for line in answers.splitlines()) == statuses


def test_project_eulers_repeat_is_found(gridsmith):
    assert "49 boards" in gridsmith(f"import sudoku {SHARED}/boards/files/euler96.txt --out data")


@pytest.mark.parametrize("folder", ["cases", "replies", "forms"])
def test_the_small_cases_give_their_results(folder):
    binary = ROOT / "target/release/gridsmith"
    subprocess.run([sys.executable, SHARED / "cases/check", binary, SHARED / folder], check=True)


def test_the_package_passes_its_small_cases():
    lines = subprocess.check_output([sys.executable, SHARED / "replies/python_cases.py"], text=True).splitlines()
    assert lines
    assert all(line.endswith("True") for line in lines), lines


def figures(page, row, skip=0):
    """Two percentages in the first row of a table that begins so: `network`, and `checked`."""
    line = next(line for line in (ROOT / "docs" / page).read_text().splitlines() if line.startswith(f"| {row}"))
    return dict(zip(["network", "checked"], map(float, re.findall(r"([\d.]+)%", line)[skip:][:2]), strict=True))


def assert_figures_hold(puzzle, boards, count, published, **settings):
    sample = boards[:: max(1, len(boards) // count)][:count]
    for mode, percent in published.items():
        solved = gs.solve(puzzle, sample, mode=mode, **settings).status.count("solved")
        # A figure of 100% may be a rounded one.
        chance = binomtest(solved, len(sample), min(percent, 99.5) / 100).pvalue
        assert chance > 0.003, f"{solved} of {len(sample)} in mode {mode}, where the docs say {percent}%"


@pytest.mark.parametrize(
    "name, row",
    [
        ("lightup", "Light Up by"),
        ("hitori", "Hitori by"),
        ("sudoku-17clue", "Sudoku from Gordon"),
        ("sudoku-top1465", "Sudoku from magictour"),
    ],
)
def test_a_built_in_model_solves_a_sample_as_the_docs_say(name, row):
    puzzle = name.split("-")[0]
    boards = gs.read(puzzle, SHARED / f"boards/{name}.jsonl")
    assert_figures_hold(puzzle, boards, 40, figures("results.md", row), model="builtin")


# We have no published Takuzu.
@pytest.mark.parametrize("puzzle", [puzzle for puzzle in gs.PUZZLES if puzzle != "takuzu"])
def test_the_generalist_solves_a_sample_as_the_docs_say(puzzle):
    name = {"lightup": "lightup", "sudoku": "sudoku-17clue", "hitori": "hitori"}.get(puzzle, f"genres/{puzzle}")
    boards = gs.read(puzzle, SHARED / f"boards/{name}.jsonl")
    has_margin = puzzle in ("tents", "skyscrapers", "nonogram")
    small = [board for board in boards if ((board < 99).sum() if has_margin else board.size) <= 150]
    published = figures("generalist.md", f"`{puzzle}`", skip=1)
    assert_figures_hold(puzzle, small, 10, published, model="builtin:generalist", loops=1024)


def test_a_nearly_right_answer_earns_most_even_where_the_explanation_is_too_long():
    board = json.loads((SHARED / "boards/genres/heyawake.jsonl").read_text().splitlines()[1])["board"]
    with pytest.raises(ValueError, match="too long"):
        gs.explain("heyawake", board)
    solution, rewards = gs.solve("heyawake", [board]).solutions[0], []
    for cell in range(0, solution.size, solution.size // 8):
        answer = solution.copy()
        answer.flat[cell] ^= 1
        rewards.append(gs.reward("heyawake", board, gs.answer_text("heyawake", board, answer), partial=True))
    assert 0.5 < max(rewards) < 1
