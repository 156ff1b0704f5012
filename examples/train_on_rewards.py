"""Trains a language model on an exported benchmark with TRL's GRPO, and reports on its replies to the test boards.

    gridsmith export DATASET... --format parquet --with prompts --out benchmark
    python examples/train_on_rewards.py benchmark report.html

It needs `pip install trl`, and fetches the model from the Hugging Face Hub. Its two steps on short replies only show how
the parts fit: a real run needs a larger model, longer replies and a GPU.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from datasets import load_dataset  # type: ignore[import-untyped]
from transformers import pipeline
from trl import GRPOConfig, GRPOTrainer  # type: ignore[attr-defined]

import gridsmith as gs

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS = 2
SAMPLES = 2
MOST_TOKENS = 32


def train(rows: Any, folder: str) -> Any:
    settings = GRPOConfig(
        folder,
        max_steps=STEPS,
        per_device_train_batch_size=SAMPLES,
        num_generations=SAMPLES,
        max_completion_length=MOST_TOKENS,
        use_cpu=not torch.cuda.is_available(),
        bf16=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    rewards: list[Any] = [gs.GrpoReward(strict=True), gs.GrpoReward(partial=True)]
    trainer = GRPOTrainer(MODEL, rewards, settings, rows)
    trainer.train()
    return trainer


def write_replies(trainer: Any, rows: Any, path: Path) -> None:
    chat: Any = pipeline("text-generation", trainer.model.eval(), tokenizer=trainer.processing_class)
    with path.open("w") as replies:
        for row in rows:
            for sample in chat(row["prompt"], max_new_tokens=MOST_TOKENS, do_sample=True, num_return_sequences=SAMPLES):
                print(json.dumps({"id": row["id"], "response": sample["generated_text"]}), file=replies)


def main(benchmark: Path, report: Path) -> Any:
    splits, replies = load_dataset(str(benchmark)), report.with_suffix(".jsonl")
    with tempfile.TemporaryDirectory() as folder:
        trainer = train(splits["train"], folder)
    write_replies(trainer, splits["test"], replies)
    command = [sys.executable, "-m", "gridsmith", "report", f"--boards={benchmark}", "--only=test", f"--out={report}"]
    command += [f"--answers=tuned={replies}", f"--parameters=tuned={trainer.model.num_parameters()}"]
    # The status is 1 where no reply holds a grid, which is a result too.
    if subprocess.run([*command, "--given=tuned=the rules, in the prompt"], check=False).returncode > 1:
        raise SystemExit("the replies could not be scored")
    return trainer


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
