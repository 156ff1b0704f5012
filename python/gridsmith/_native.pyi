from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

__all__ = [
    "VERSION",
    "Rules",
    "Stream",
    "answer_text",
    "augment",
    "check",
    "decode",
    "decode_beliefs",
    "describe",
    "draw",
    "evaluate",
    "explain",
    "generate",
    "graph",
    "main",
    "parts",
    "planes",
    "png",
    "prompt",
    "puzzles",
    "read",
    "reward",
    "scene",
    "score",
    "shards",
    "solve",
    "statement",
    "waves",
    "weights",
]

_Codes: TypeAlias = NDArray[np.uint8]
_Runs: TypeAlias = list[tuple[int, int, int]]
_Packed: TypeAlias = tuple[bytes, _Runs]
_Source: TypeAlias = bytes | str | PathLike[str]

@type_check_only
class Arrays(TypedDict):
    runs: _Runs
    boards: _Codes
    labels: _Codes
    grades: _Codes
    effort: NDArray[np.uint32]
    flags: _Codes
    fingerprints: NDArray[np.uint64]

@type_check_only
class _Solved(TypedDict):
    status: list[str]
    solutions: _Codes
    attempts: _Codes
    evaluations: NDArray[np.uint64]
    warnings: list[str]

@type_check_only
class _Graph(TypedDict):
    variables: _Codes
    groups: _Codes
    members: NDArray[np.uint32]
    ends: NDArray[np.uint32]
    targets: NDArray[np.bool_] | None
    denied: NDArray[np.bool_] | None

@type_check_only
class _Statement(TypedDict):
    variables: int
    groups: _Codes
    bounds: NDArray[np.uint32]
    members: NDArray[np.uint32]
    ends: NDArray[np.uint32]

@type_check_only
class _Found(TypedDict):
    status: str
    values: NDArray[np.bool_] | None
    evaluations: int
    warnings: list[str]

VERSION: str

@final
class Rules:
    def __new__(cls) -> Self: ...
    def copy(self) -> Rules: ...
    def variables(self, count: int, helper: bool) -> list[int]: ...
    def count(self, literals: list[int], least: int, most: int, name: str) -> None: ...
    def connected(self, rows: list[list[int]], name: str) -> None: ...
    def solve(self, flags: list[str]) -> _Found: ...
    def explain(self) -> tuple[str, bool]: ...
    def difficulty(self) -> tuple[str, int]: ...

@final
class Stream:
    def __new__(
        cls, puzzle: str, flags: list[str], batch_size: int, augment: bool, stride: int, threads: int
    ) -> Self: ...
    def largest_size(self) -> tuple[int, int]: ...
    def batch(self, number: int) -> Arrays: ...

def main(arguments: list[str]) -> int: ...
def generate(puzzle: str, flags: list[str], threads: int) -> Arrays: ...
def augment(puzzle: str, boards: _Packed, labels: _Packed, seed: int) -> tuple[_Codes, _Codes]: ...
def check(
    puzzle: str, boards: _Packed, answers: _Packed, coding: str, threads: int
) -> tuple[list[str], NDArray[np.int64]]: ...
def decode(puzzle: str, boards: _Packed, answers: _Packed, coding: str) -> _Codes: ...
def solve(puzzle: str, boards: _Packed, flags: list[str], threads: int) -> _Solved: ...
def read(puzzle: str, source: _Source, flags: list[str]) -> tuple[_Codes, _Runs, list[str]]: ...
def score(puzzle: str, boards: _Source, answers: _Source, flags: list[str], threads: int) -> tuple[str, list[str]]: ...
def evaluate(
    predict: Callable[[str, _Codes, _Runs], _Packed], data: str, flags: list[str], threads: int
) -> tuple[str, list[str]]: ...
def scene(puzzle: str, board: _Packed) -> _Codes: ...
def shards(folder: str | PathLike[str], flags: list[str]) -> tuple[str, list[tuple[Path, Path, int]]]: ...
def weights(run: str, best: bool) -> tuple[str, list[tuple[str, list[int], list[float]]], list[str]]: ...
def graph(puzzle: str, board: _Packed, label: _Packed | None) -> _Graph: ...
def statement(puzzle: str, board: _Packed) -> _Statement: ...
def decode_beliefs(puzzle: str, board: _Packed, beliefs: NDArray[np.float32]) -> _Codes: ...
def parts(puzzle: str, board: _Packed) -> list[tuple[str, int, int, NDArray[np.int16]]]: ...
def planes(puzzle: str, board: _Packed) -> tuple[int | None, _Codes]: ...
def puzzles() -> list[str]: ...
def draw(puzzle: str, board: _Packed, answer: _Packed | None) -> str: ...
def prompt(puzzle: str, board: _Packed) -> str: ...
def answer_text(puzzle: str, board: _Packed, answer: _Packed) -> str: ...
def reward(puzzle: str, board: _Packed, reply_as_json: str, strict: bool, partial: bool) -> float: ...
def png(svg: str) -> bytes: ...
def explain(puzzle: str, board: _Packed) -> tuple[str, bool]: ...
def waves(puzzle: str, boards: _Packed, threads: int) -> tuple[NDArray[np.uint32], int]: ...
def describe(folder: str | PathLike[str], flags: list[str]) -> list[tuple[str, int, int]]: ...
