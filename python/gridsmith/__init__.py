"""Light Up, Sudoku and Hitori: endless boards, a rule check for the training loop, and rewards for language models.

A puzzle is "lightup", "sudoku" or "hitori". Boards are `uint8 [count, rows, cols]` in gridsmith's cell codes.
"""

from gridsmith import _native
from gridsmith._answers import Checked, Solved, check, decode, score, solve
from gridsmith._boards import Batch, Stream, augment, generate, read, stream
from gridsmith._dataset import Dataset
from gridsmith._language import GrpoReward, answer_text, prompt, reward
from gridsmith._views import Graph, Svg, decode_beliefs, draw, graph

__version__ = _native.VERSION
__all__ = [
    "Batch",
    "Checked",
    "Dataset",
    "Graph",
    "GrpoReward",
    "Solved",
    "Stream",
    "Svg",
    "answer_text",
    "augment",
    "check",
    "decode",
    "decode_beliefs",
    "draw",
    "generate",
    "graph",
    "prompt",
    "read",
    "reward",
    "score",
    "solve",
    "stream",
]
