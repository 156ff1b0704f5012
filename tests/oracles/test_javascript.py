"""The report in a real browser, and our URLs and rules in puzz.link's own library."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import gridsmith as gs

LOAD_URLS = """
const pzpr = require("pzpr");
for (const url of require("fs").readFileSync(0, "utf8").trim().split("\\n")) {
    const board = new pzpr.Puzzle().open(url).board;
    console.log(JSON.stringify([board.rows, board.cols, Array.from(board.cell, cell => cell.qnum)]));
}
"""

# Loads each URL, enters an answer, and prints the URL as pzpr writes it, and whether pzpr calls the answer complete.
JUDGE = """
const pzpr = require("pzpr");
for (const [url, answer] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    const puzzle = new pzpr.Puzzle().open(url), board = puzzle.board;
    const code = cell => cell.isnull ? 0 : answer[cell.id];
    if (puzzle.pid === "slither") board.border.each(side => side.line = code(side.sidecell[0]) ^ code(side.sidecell[1]));
    else board.cell.each(cell => cell[puzzle.pid === "building" ? "anum" : "qans"] = code(cell));
    board.rebuildInfo();
    console.log(JSON.stringify([puzzle.getURL(), puzzle.check(true).complete]));
}
"""

MOVE_SLIDER = """<script>
const slider = document.querySelector("input[type=range]");
const shown = () => [...slider.closest(".replay").querySelectorAll("svg")].findIndex(svg => svg.checkVisibility());
const frames = [slider.min, slider.max].map(value => {
    slider.value = value;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    return shown();
});
const page = document.documentElement;
document.title = JSON.stringify({frames, overflow: page.scrollWidth - page.clientWidth});
</script>"""


@pytest.fixture
def pzpr(gridsmith):
    subprocess.run(["npm", "install", "--silent", "--prefix", ".", "pzpr@0.10.1"], check=True)


def test_pzpr_reads_the_stated_puzzles_and_judges_answers_as_we_do(gridsmith, pzpr):
    for puzzle in "starbattle", "skyscrapers", "heyawake", "nurikabe", "tapa", "slitherlink":
        size = "5" if puzzle in ("starbattle", "skyscrapers") else "6x9"
        gridsmith(f"generate {puzzle} --size {size} --count 60 --out {puzzle}")
        urls, rows = (gridsmith(f"export {puzzle} --format {form} --out -").split("\n") for form in ("url", "jsonl"))
        cases = []
        for url, row in zip(urls[:-1], map(json.loads, rows[:-1]), strict=True):
            board, solution = np.array(row["board"]), np.array(row["solution"])
            area = solution[board < 99] if puzzle == "skyscrapers" else solution.ravel()
            # This pzpr has no Skyscrapers with given digits.
            if puzzle != "skyscrapers" or not board[1:-1, 1:-1].any():
                answers = [area, np.roll(area, 1)]
                cases += [(url, board, answer.reshape(int(size[0]), -1)) for answer in answers]
        given = json.dumps([(url, answer.ravel().tolist()) for url, _, answer in cases])
        judged = subprocess.check_output(["node", "-e", JUDGE], input=given, text=True).splitlines()
        assert cases
        for (_, board, answer), (url, is_complete) in zip(cases, map(json.loads, judged), strict=True):
            assert (gs.read(puzzle, url)[0] == board).all(), url
            assert gs.check(puzzle, [board], [answer]).solved[0] == is_complete, url


def test_pzpr_loads_our_urls_as_the_same_boards(gridsmith, pzpr):
    # pzpr has -1 for a cell with no number, and -2 for a plain wall.
    for puzzle, size, codes in [
        ("lightup", "6x23", {5: -2, 6: -1}),
        ("hitori", "17..18", {}),
        *[("sudoku", side, {0: -1}) for side in (6, 9, 16)],
    ]:
        gridsmith(f"generate {puzzle} --size {size} --count 10 --out {puzzle}{size}")
        urls, rows = (gridsmith(f"export {puzzle}{size} --format {form} --out -") for form in ("url", "jsonl"))
        loaded = subprocess.check_output(["node", "-e", LOAD_URLS], input=urls, text=True)
        for found, row in zip(loaded.splitlines(), rows.splitlines(), strict=True):
            board = json.loads(row)["board"]
            assert json.loads(found) == [len(board), len(board[0]), [codes.get(c, c) for r in board for c in r]]


def test_the_report_fits_its_window_and_its_slider_works(gridsmith):
    gridsmith("report builtin:hitori --fresh 20 --size 8 --difficulty easy --loops 16,64 --out report.html")
    Path("probe.html").write_text(Path("report.html").read_text() + MOVE_SLIDER)
    flags = "--headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run"
    flags += " --user-data-dir=profile --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    for width in 500, 1400:
        command = [shutil.which("chromium"), *flags.split(), f"--window-size={width},900", "probe.html"]
        page = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, timeout=120)
        found = json.loads(re.search("<title>(.*?)</title>", page)[1])
        assert found["overflow"] == 0 and found["frames"][0] == 0 < found["frames"][1]
