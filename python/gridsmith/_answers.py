"""Solving boards, and judging answers by the rules."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridsmith import _native
from gridsmith._arguments import Setting, flags, reading_flags, switch, thread_count, warn
from gridsmith._grids import pack, unpack
from gridsmith._rows import answers_file, as_file, is_table, table_file

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from numpy.typing import ArrayLike, NDArray

    from gridsmith._grids import Grids, GridsLike


class Checked(NamedTuple):
    """For each board: whether its answer obeys every rule, and how often it breaks each kind."""

    solved: NDArray[np.bool_]
    violations: dict[str, NDArray[np.int64]]


def check(
    puzzle: str, boards: GridsLike, answers: GridsLike, coding: str = "codes", *, threads: int | None = None
) -> Checked:
    """The rule check. `coding` says what the numbers mean: "codes", "marks", "mask", "zero-based" or "trm"."""
    packed = pack(boards)
    kinds, counts = _native.check(puzzle, packed, pack(answers, "answers", packed), coding, thread_count(threads))
    by_kind = np.ascontiguousarray(counts.reshape(-1, len(kinds)).T)
    return Checked(np.logical_not(by_kind.any(axis=0)), dict(zip(kinds, by_kind, strict=True)))


def decode(puzzle: str, boards: GridsLike, answers: GridsLike, coding: str) -> Grids:
    """The answers in the label's codes. From a mask of bulbs, it copies the walls and draws the light."""
    packed = pack(boards)
    return unpack(_native.decode(puzzle, packed, pack(answers, "answers", packed), coding), packed.runs)


class Solved(NamedTuple):
    """`status` is as in `solve --json`. `attempts` has the best try too. A grid of 255 is none."""

    status: list[str]
    solutions: Grids
    attempts: Grids
    evaluations: NDArray[np.uint64]


def solve(
    puzzle: str, boards: GridsLike, *, no_heat: bool = False, threads: int | None = None, **settings: Setting
) -> Solved:
    """`settings` are the flags of `gridsmith solve`: solver and evaluations, or model, mode and loops; and seed."""
    packed = pack(boards)
    found = _native.solve(puzzle, packed, flags(**settings) + switch("no_heat", no_heat), thread_count(threads))
    warn(found["warnings"])
    solutions, attempts = unpack(found["solutions"], packed.runs), unpack(found["attempts"], packed.runs)
    return Solved(found["status"], solutions, attempts, found["evaluations"])


def score(
    puzzle: str,
    boards: GridsLike | str | os.PathLike[str],
    answers: GridsLike | Sequence[ArrayLike | str | dict[str, Any] | None] | str | os.PathLike[str],
    coding: str | None = None,
    *,
    split: str | None = None,
    clue_field: Mapping[str, str] | str | None = None,
    plain: bool = False,
    threads: int | None = None,
    **settings: Setting,
) -> dict[str, Any]:
    """What `gridsmith score --json` prints. `settings` are its flags, such as answer_field.

    The boards and the answers may be files or tables too. In a list or a column, an answer may be a reply, None, or a
    file's row.
    """
    packed = None
    boards_file: bytes | Path
    if isinstance(boards, str | os.PathLike):
        boards_file = Path(boards)
    elif is_table(boards):
        boards_file = table_file(boards)
    else:
        packed = pack(boards)
        # A file's invalid board is left out with a warning, but an array's is the caller's fault.
        _native.decode(puzzle, packed, packed, "codes")
        boards_file = as_file(packed, "board")
    request = flags(coding=coding, only=split) + reading_flags(clue_field, plain) + flags(**settings)
    text, warnings = _native.score(puzzle, boards_file, answers_file(answers, packed), request, thread_count(threads))
    warn(warnings)
    scores: dict[str, Any] = json.loads(text)
    return scores
