"""The docs' links, and their commands at a small size."""

import re
import shlex
from pathlib import Path

import pytest

import gridsmith as gs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = {"count": 400, "minutes": 0.01, "steps": 5, "fresh": 20}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {link}"


@pytest.mark.parametrize("page", ["README.md", "docs/walkthrough.md", "docs/study.md"])
def test_the_commands_run(gridsmith, page):
    text = (ROOT / page).read_text()
    for flag, value in SMALL.items():
        text = re.sub(rf"({flag} |{flag} = )\d+", rf"\g<1>{value}", text)
    for name, recipe in re.findall(r"as `(\S+)`:\n\n```toml\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(recipe)
    commands = re.findall(
        r"^(?:target/release/)?gridsmith (.*)", "".join(re.findall(r"(?s)```sh.*?```", text)), re.MULTILINE
    )
    assert commands
    for command in commands:
        command, _, file = command.partition(" > ")
        short = " --fresh 20 --loops 8" if command.startswith(("eval", "report")) else ""
        words = shlex.split(re.sub(r" --fresh \d+", "", command) + short)
        # A baseline leaves some boards unsolved.
        printed = gridsmith(" ".join(words), int(words[0] == "solve" and "--solver" in words))
        if file:
            Path(file).write_text(printed)


def test_each_puzzles_short_explanation_is_what_solve_prints(gridsmith):
    page = (ROOT / "docs/explained.md").read_text()
    examples = re.findall(r"## `(\w+)`\n\n```text\n(.*?)\n\n(Wave 1.*?)```", page, re.DOTALL)
    assert [puzzle for puzzle, *_ in examples] == list(gs.PUZZLES)
    for puzzle, board, story in examples:
        Path("board.txt").write_text(board)
        assert story in gridsmith(f"solve {puzzle} board.txt --explain")
