"""Scores a language model's replies by the rules, with pass@k.

    gridsmith export DATASET --format prompts --only test --out prompts.jsonl
    python examples/score_replies.py PUZZLE prompts.jsonl replies.jsonl

Each line of replies.jsonl is {"id": the prompt's id, "response": the model's text}. Several may have one id.
"""

import sys
from pathlib import Path

import gridsmith as gs


def main(puzzle: str, prompts: Path, replies: Path) -> None:
    score = gs.score(puzzle, prompts, replies)
    print(f"{score['answers']} replies to {score['boards']} boards, {score['unreadable_answers']} without an answer")
    for k, share in score.get("pass_at", {"1": score["solved"]["network"]}).items():
        print(f"pass@{k}: {share:.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
