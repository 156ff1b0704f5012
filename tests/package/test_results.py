"""The package gives what the command gives."""

import json
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch

import gridsmith as gs

PUZZLES = ["lightup", "sudoku", "hitori"]
GRADES = ["easy", "medium", "hard", "expert"]


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def lists(grids):
    return [grid.tolist() for grid in grids]


def write_boards(boards):
    Path("boards.jsonl").write_text("".join(json.dumps({"board": board}) + "\n" for board in lists(boards)))


@pytest.mark.parametrize("puzzle", PUZZLES)
@pytest.mark.parametrize("split", [None, "test"])
@pytest.mark.parametrize("settings", [{}, {"size": "6..9", "shard_size": 7, "seed": 3, "difficulty": "easy..medium"}])
def test_generate_dataset_and_read_give_the_commands_boards(gridsmith, puzzle, split, settings):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())
    gridsmith(f"generate {puzzle} --count 60 {flags} --out data" + (f" --only {split}" if split else ""))
    text = gridsmith("export data --format jsonl --out -")
    boards, solutions = ([row[name] for row in rows(text)] for name in ("board", "solution"))
    batch = gs.generate(puzzle, 60, split=split, **settings)
    assert (lists(batch.boards), lists(batch.labels)) == (boards, solutions)
    assert [
        (f"g{int(f):016x}", GRADES[g], e)
        for f, g, e in zip(batch.fingerprints, batch.grades, batch.effort, strict=True)
    ] == [(row["id"], row["grade"], row["effort"]) for row in rows(text)]
    data = pickle.loads(pickle.dumps(gs.Dataset("data", split)))
    assert [lists(pair) for pair in data] == [list(pair) for pair in zip(boards, solutions, strict=True)]
    assert data[-1][0].tolist() == boards[-1]
    assert (data.grades.tolist(), data.effort.tolist()) == (batch.grades.tolist(), batch.effort.tolist())
    assert data.ids == [row["id"] for row in rows(text)]
    assert lists(gs.read(puzzle, text)) == lists(gs.read(puzzle, Path("data"))) == boards


@pytest.mark.parametrize("puzzle", PUZZLES)
@pytest.mark.parametrize("size", [6, "6..9"])
def test_check_and_score_count_as_the_command_does(gridsmith, puzzle, size):
    batch, rng = gs.generate(puzzle, 80, size=size), np.random.default_rng(0)
    answers = [
        np.where(rng.random(label.shape) < 0.03, rng.integers(0, 9, label.shape), label) for label in batch.labels
    ]
    write_boards(batch.boards)
    Path("answers.jsonl").write_text("".join(json.dumps({"prediction": grid}) + "\n" for grid in lists(answers)))
    expected = json.loads(gridsmith(f"score {puzzle} boards.jsonl --answers answers.jsonl --rows rows.jsonl --json"))
    checked, each = gs.check(puzzle, batch.boards, answers), rows(Path("rows.jsonl").read_text())
    assert checked.solved.tolist() == [row["solved"] for row in each]
    assert 0 < checked.solved.mean() < 1
    for kind, counts in checked.violations.items():
        assert counts.tolist() == [row["violations"].get(kind, 0) for row in each]
    varying = {"exact_seconds_per_board": 0, "answer_field": None}
    assert gs.score(puzzle, batch.boards, answers) | varying == expected | varying
    assert gs.score(puzzle, "boards.jsonl", "answers.jsonl") | varying == expected | varying


def test_codings_and_disguises_keep_a_solution():
    boards, labels, *_ = gs.generate("lightup", 50)
    assert (gs.decode("lightup", boards, labels == 7, "mask") == labels).all()
    assert gs.check("lightup", boards, (labels == 7).reshape(50, -1), coding="mask").solved.all()
    assert gs.check("lightup", boards, np.pad(labels + 1, [(0, 0), (0, 2), (0, 1)]), coding="trm").solved.all()
    assert not gs.check("lightup", boards, labels.astype(int) + 256).solved.any()
    disguised = gs.augment("lightup", boards, labels, seed=1)
    assert (disguised[0] != boards).any() and gs.check("lightup", *disguised).solved.all()
    boards, labels, *_ = gs.generate("sudoku", 5)
    assert gs.check("sudoku", boards, labels - 1, coding="zero-based").solved.all()
    replies = [
        f"<answer>{gs.answer_text('sudoku', boards[0], labels[0])}</answer>",
        None,
        "\ud800",
        labels[3],
        labels[3],
    ]
    with pytest.warns(UserWarning, match="line 3"):
        assert gs.score("sudoku", boards, replies)["solved"]["network"] == 0.4


@pytest.mark.parametrize(
    "settings",
    [{}, {"solver": "anneal", "evaluations": 300, "seed": 2}, {"model": "builtin", "mode": "network", "loops": 8}],
)
def test_solve_answers_as_the_command_does(gridsmith, settings):
    boards = [*gs.generate("lightup", 20, size="5..8").boards, np.full((3, 3), 6), np.array([[4, 6]])]
    write_boards(boards)
    flags = " ".join(f"--{name} {value}" for name, value in settings.items())
    lines, found = (
        rows(gridsmith(f"solve lightup boards.jsonl {flags} --json", 1)),
        gs.solve("lightup", boards, **settings),
    )
    assert found.status == [line["status"] for line in lines]
    assert [None if (grid == 255).all() else grid.tolist() for grid in found.solutions] == [
        line["solution"] for line in lines
    ]


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_a_built_in_module_solves_boards_through_their_graphs(puzzle):
    import gridsmith.torch

    boards, labels, *_ = gs.generate(puzzle, 3, difficulty="easy")
    with torch.no_grad():
        beliefs = gridsmith.torch.load(f"builtin:{puzzle}")(*gridsmith.torch.graphs(puzzle, boards), 48)[-1]
    graphs = [gs.graph(puzzle, board, label) for board, label in zip(boards, labels, strict=True)]
    assert ((beliefs > 0).numpy() == np.concatenate([graph.targets for graph in graphs])).all()
    assert (gs.decode_beliefs(puzzle, boards[0], beliefs[: len(graphs[0].variables)]) == labels[0]).all()
    assert gs.draw(puzzle, boards[0], labels[0])._repr_svg_().startswith("<svg")


def test_a_run_loads_as_the_stand_alone_example_loads_it(gridsmith):
    from gridsmith_torch import load_model

    from gridsmith.torch import load

    gridsmith("generate hitori --count 30 --out data")
    gridsmith("train data --model cnn-dropout --steps 2 --out run")
    boards = torch.from_numpy(gs.generate("hitori", 4).boards)
    assert torch.equal(load("run")(boards), load_model(Path("run"))(boards))
    with pytest.raises(ValueError, match="libtorch"):
        gs.solve("hitori", boards, model="run")


def test_the_wheel_installs_the_command():
    command = [
        Path(sys.executable).with_name("gridsmith"),
        "solve",
        "hitori",
        "221/212/232",
        "--model",
        "builtin",
        "--json",
    ]
    assert json.loads(subprocess.check_output(command))["status"] == "solved"
    assert subprocess.run([command[0], "train"], capture_output=True, check=False).returncode == 2


def test_the_stubs_match_the_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "gridsmith._native"], cwd=tmp_path, check=True)
    assert Path(gs.__file__).with_name("py.typed").exists()


def test_heat_can_be_switched_off():
    boards = gs.generate("sudoku", 12, effort="1000..").boards
    heated, calm = (
        gs.solve("sudoku", boards, model="builtin", mode="network", loops=384, no_heat=off) for off in (0, 1)
    )
    assert heated.status.count("solved") > calm.status.count("solved")


def test_the_sdist_is_dated_so_that_cargo_sees_a_changed_source():
    root = Path(__file__).parents[2]
    with tarfile.open(next((root / "dist").glob("gridsmith_puzzles-*.tar.gz"))) as sdist:
        assert min(member.mtime for member in sdist) >= int((root / "python/src/lib.rs").stat().st_mtime)
