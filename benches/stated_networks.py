"""Whether `looped`, trained on our boards alone, solves published boards as well as fresh ones."""

import json
import shutil
from collections import Counter
from typing import Any

import numpy as np
from measure import GRIDSMITH, WORK, Table, exported, generate, run
from stated import LIKE_PUBLISHED, published_boards

MINUTES = 5
FRESH_BOARDS = 60
# Fewer, where boards are slow to make.
TRAINING_BOARDS = {"starbattle": 2500, "heyawake": 3000, "nurikabe": 8000, "slitherlink": 3000, "jigsaw": 6000}
USUAL_TRAINING_BOARDS = 10_000


def solved(rows: list[dict[str, Any]]) -> float:
    """The share of these boards that the run solves alone."""
    (WORK / "exam.jsonl").write_text("".join(json.dumps({"board": row["board"]}) + "\n" for row in rows))
    (WORK / "rows.jsonl").unlink(missing_ok=True)
    run(GRIDSMITH, "eval run --fresh 0 --boards exam.jsonl --mode network --loops 256 --threads 1 --rows rows.jsonl")
    outcomes = [json.loads(line) for line in (WORK / "rows.jsonl").read_text().splitlines()]
    return float(np.mean([outcome["solved"]["network"] for outcome in outcomes if outcome["set"] == "boards"]))


def stated_networks() -> Table:
    """The fresh boards of each grade count as much as that grade does among the published ones."""
    yield ["Puzzle", "Published boards", "Solved", "Fresh boards of their grades"]
    for puzzle, (side, flags) in LIKE_PUBLISHED.items():
        settings = f"{puzzle} --size {side} {flags}"
        generate(settings, TRAINING_BOARDS.get(puzzle, USUAL_TRAINING_BOARDS), threads=1)
        shape = np.shape(exported("data")[0]["board"])
        theirs = [row for row in published_boards(puzzle) if np.shape(row["board"]) == shape]
        if not theirs:
            continue
        shutil.rmtree(WORK / "run", ignore_errors=True)
        shutil.rmtree(WORK / "trained-on", ignore_errors=True)
        (WORK / "data").rename(WORK / "trained-on")
        run(GRIDSMITH, f"train trained-on --model looped --minutes {MINUTES} --threads 1 --out run")
        fresh = 0.0
        for grade, count in Counter(row["grade"] for row in theirs).items():
            generate(f"{settings} --difficulty {grade} --seed 1", FRESH_BOARDS, threads=1)
            fresh += solved(exported("data")) * count / len(theirs)
        yield [f"`{puzzle}` {side}x{side}", str(len(theirs)), f"{solved(theirs):.0%}", f"{fresh:.0%}"]
