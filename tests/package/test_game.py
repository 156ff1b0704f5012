import copy
import itertools
import json
import pickle
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import play_with_tools
import pytest
from conftest import ROOT
from gymnasium.utils.env_checker import check_env
from torch.utils.data import DataLoader
from transformers.utils import get_json_schema

import gridsmith as gs
import gridsmith.torch as gt


def first(puzzle, **settings):
    batch = gs.generate(puzzle, 1, size=6, **settings)
    return gs.Game(puzzle, batch.boards[0]), batch.labels[0]


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_hints_lead_from_a_wrong_move_to_the_label(puzzle):
    game, label = first(puzzle)
    assert game.text() in gs.prompt(puzzle, game.board)
    cell = tuple(np.argwhere(game.grid == 255)[0])
    game.play(*cell, next(value for value in game.choices if value != label[cell]))
    assert game.hint()["cell"] == list(cell) and "?" in game.text()
    for other in copy.deepcopy(game), pickle.loads(pickle.dumps(game)):
        assert np.array_equal(other.grid, game.grid)
    while step := game.hint():
        game.play(*step["cell"], step["value"])
        assert game.violations() == []
    assert game.solved and np.array_equal(game.grid, label)
    assert game.text().endswith(gs.answer_text(puzzle, game.board, label))


@pytest.mark.parametrize("puzzle", ["heyawake", "slitherlink", "starbattle"])
def test_an_answer_has_only_the_symbols_that_its_prompt_asks_for(puzzle):
    game, label = first(puzzle)
    assert set(gs.answer_text(puzzle, game.board, label).split()) == set(game.choices.values())


def test_a_violation_names_its_cells_and_a_move_that_is_none_is_refused():
    game = gs.Game("lightup", [[6, 6, 0]])
    game.play(0, 0, 7)
    game.play(0, 1, 7)
    cells = {found["rule"]: found["cells"] for found in game.violations()}
    assert cells == {"bulbs_see_each_other": [[0, 0], [0, 1]], "wrong_clue": [[0, 1], [0, 2]]}
    for move, cause in ((0, 2, 7), "given"), ((0, -1, 7), "outside"), ((1, 0, 7), "outside"), ((0, 0, 263), "7"):
        with pytest.raises(ValueError, match=cause):
            game.play(*move)
    game.play(0, 1, None)
    assert game.violations() == [] and game.grid.tolist() == [[7, 255, 0]]


@pytest.mark.parametrize("puzzle", gs.PUZZLES)
def test_the_tools_take_the_rows_and_symbols_of_an_answer(puzzle):
    game, label = first(puzzle)
    tools = {tool.__name__: tool for tool in game.tools(hints=True)}
    assert all(get_json_schema(tool)["function"]["description"] for tool in tools.values())
    for wrong in (0, 1, "1"), (7, 1, "1"), ("x", None, "1"), (1, 1, "nothing"):
        assert tools["play"](*wrong).startswith("Nothing was played")
    assert tools["hint"]() == game.hint()["text"]
    for row, line in enumerate(gs.answer_text(puzzle, game.board, label).splitlines(), 1):
        for column, symbol in enumerate(line.split(), 1):
            if symbol in ("*", "#") or "finish" not in tools:
                tools["play"](row, str(column), symbol)
    assert tools.get("finish", tools["show"])().endswith("The board is solved.")


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("puzzle, size", [*((puzzle, 6) for puzzle in gs.PUZZLES), ("futoshiki", "4..6")])
def test_the_environment_passes_gymnasiums_checker_and_pays_for_a_solution(puzzle, size):
    env = gs.env.PuzzleEnv(puzzle, size=size, split="test")
    check_env(env)
    for is_right in True, False:
        (observation, info), is_over = env.reset(seed=3), False
        label = gs.solve(puzzle, [env.game.board]).solutions[0]
        while not is_over:
            cell = int(np.flatnonzero(observation["grid"] == 255)[0])
            right = env.values.index(label[divmod(cell, observation["grid"].shape[1])])
            action = cell * len(env.values) + (right if is_right else 0)
            assert info["action_mask"][action]
            observation, reward, is_over, is_cut_off, info = env.step(action)
            assert not is_cut_off and reward == (is_over and is_right)
        assert not info["action_mask"].any() and (info["violations"] == 0) == is_right


def test_a_stream_of_several_puzzles_gives_each_its_turn_in_every_part():
    names = ["tents", "tapa", "hitori"]
    batches = list(itertools.islice(gs.stream(names, 4, size=6), 6))
    assert [batch.puzzle for batch in pickle.loads(pickle.dumps(batches))] == names * 2
    for number, batch in enumerate(batches):
        assert np.array_equal(batch.boards, next(gs.stream(batch.puzzle, 4, size=6, start=number)).boards)
    loader = DataLoader(gt.Stream(names, 4, size=6), batch_size=None, num_workers=2)
    for ours, loaded in zip(batches, loader, strict=False):
        assert loaded.puzzle == ours.puzzle and np.array_equal(loaded.boards, ours.boards)


def test_the_example_plays_against_a_scripted_server_and_ends_in_a_report(gridsmith, monkeypatch):
    gridsmith("generate tents --size 5 --count 3 --split 0/0/100 --out data")
    boards = [gs.Dataset("data", "test")[at] for at in range(3)]
    heard = []

    def calls_for(messages):
        """First a bad call, then the tents, and then the end. It gives up on the last board."""
        at = next(at for at, (board, _) in enumerate(boards) if gs.prompt("tents", board) in messages[0]["content"])
        tents = [
            ("play", {"row": row, "column": col, "symbol": "*"}) for row, col in np.argwhere(boards[at][1]).tolist()
        ]
        turns = [[("play", {"cell": 1})], tents, [("finish", {})] if at < 2 else []]
        return turns[sum(message["role"] == "assistant" for message in messages)]

    class Script(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.extend(message["content"] for message in request["messages"] if message["role"] == "tool")
            calls = [
                {"id": str(at), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
                for at, (name, arguments) in enumerate(calls_for(request["messages"]))
            ]
            body = json.dumps({"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Script) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        play_with_tools.main(Path("data"), "scripted", Path("report.html"))
        server.shutdown()
    assert any("could not be made" in text for text in heard) and any("No rule is broken" in text for text in heard)
    page = Path("report.html").read_text()
    assert "player" in page and "66.67%" in page


def test_the_manual_runs(capsys):
    page = (ROOT / "docs/playing.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102
    assert f"# {capsys.readouterr().out}" in page
