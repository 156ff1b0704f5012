"""Sixteen logic puzzles: endless boards, a rule check for the training loop, and rewards for language models.

A puzzle is a name in `PUZZLES`. Boards are `uint8 [count, rows, cols]` in gridsmith's cell codes.
"""

import importlib
from types import ModuleType

from gridsmith import _native
from gridsmith._answers import Checked, Solved, check, decode, score, solve
from gridsmith._boards import Batch, Stream, augment, generate, read, stream
from gridsmith._dataset import Dataset
from gridsmith._evaluate import evaluate
from gridsmith._game import Game
from gridsmith._language import GrpoReward, answer_text, prompt, reward
from gridsmith._rules import Found, Rules
from gridsmith._steps import explain, waves
from gridsmith._views import Graph, Svg, channels, decode_beliefs, denied, draw, graph, parts

__version__ = _native.VERSION
PUZZLES = tuple(_native.puzzles())
__all__ = [
    "PUZZLES",
    "Batch",
    "Checked",
    "Dataset",
    "Found",
    "Game",
    "Graph",
    "GrpoReward",
    "Rules",
    "Solved",
    "Stream",
    "Svg",
    "answer_text",
    "augment",
    "channels",
    "check",
    "decode",
    "decode_beliefs",
    "denied",
    "draw",
    "evaluate",
    "explain",
    "generate",
    "graph",
    "parts",
    "prompt",
    "read",
    "reward",
    "score",
    "solve",
    "stream",
    "waves",
]


def __getattr__(name: str) -> ModuleType:
    # It needs Gymnasium, so it is imported when it is first asked for.
    if name == "env":
        return importlib.import_module("gridsmith.env")
    raise AttributeError(f"module 'gridsmith' has no attribute {name!r}")
