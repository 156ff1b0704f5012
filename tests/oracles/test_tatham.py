"""Game IDs as Simon Tatham's own generators write them."""

import json
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "puzzle, game, parameters",
    [
        ("binairo", "unruly", "14x8dn"),
        ("takuzu", "unruly", "10x10udn"),
        ("tents", "tents", "12x7dt"),
        ("futoshiki", "unequal", "6dk"),
        ("futoshiki", "unequal", "10de"),
        ("skyscrapers", "towers", "6dh"),
        ("jigsaw", "solo", "9ja"),
        ("nonogram", "pattern", "15x8"),
        ("slitherlink", "loopy", "9x6t0dh"),
    ],
)
def test_each_of_his_boards_has_one_solution_as_we_read_it(gridsmith, puzzle, game, parameters):
    ids = subprocess.check_output([f"/usr/games/sgt-{game}", "--generate", "12", f"{parameters}#1"], text=True)
    Path("ids.txt").write_text(ids)
    answers = gridsmith(f"solve {puzzle} ids.txt --json").splitlines()
    assert [json.loads(line)["status"] for line in answers] == ["unique"] * 12
