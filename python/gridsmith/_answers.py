"""Solving boards, and judging answers by the rules."""

from __future__ import annotations

import io
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridsmith import _native
from gridsmith._arguments import Setting, flags, thread_count, warn
from gridsmith._grids import Packed, each_grid, pack, pack_one, unpack

if TYPE_CHECKING:
    from collections.abc import Sequence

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


def solve(puzzle: str, boards: GridsLike, *, threads: int | None = None, **settings: Setting) -> Solved:
    """`settings` are the flags of `gridsmith solve`: solver and evaluations, or model, mode and loops; and seed."""
    packed = pack(boards)
    found = _native.solve(puzzle, packed, flags(**settings), thread_count(threads))
    warn(found["warnings"])
    solutions, attempts = unpack(found["solutions"], packed.runs), unpack(found["attempts"], packed.runs)
    return Solved(found["status"], solutions, attempts, found["evaluations"])


def score(
    puzzle: str,
    boards: GridsLike | str | os.PathLike[str],
    answers: GridsLike | Sequence[ArrayLike | str | dict[str, Any] | None] | str | os.PathLike[str],
    coding: str = "codes",
    *,
    split: str | None = None,
    threads: int | None = None,
    **settings: Setting,
) -> dict[str, Any]:
    """What `gridsmith score --json` prints. `settings` are its flags, such as answer_field.

    The boards and the answers may be files too. In a list, an answer may be a reply's text, None, or a file's row.
    """
    packed = None
    boards_file: bytes | Path
    if isinstance(boards, str | os.PathLike):
        boards_file = Path(boards)
    else:
        packed = pack(boards)
        # A file's invalid board is left out with a warning, but an array's is the caller's fault.
        _native.decode(puzzle, packed, packed, "codes")
        boards_file = as_file(packed, "board")
    request = flags(coding=coding, only=split) + flags(**settings)
    text, warnings = _native.score(puzzle, boards_file, answers_file(answers, packed), request, thread_count(threads))
    warn(warnings)
    scores: dict[str, Any] = json.loads(text)
    return scores


def answers_file(answers: Any, boards: Packed | None) -> bytes | Path:
    if isinstance(answers, str | os.PathLike):
        return Path(answers)
    if isinstance(answers, list | tuple) and any(isinstance(answer, str | dict | None) for answer in answers):
        return json_lines([as_row(answer, f"answers[{at}]") for at, answer in enumerate(answers)])
    return as_file(pack(answers, "answers", boards or Packed(b"", [])), "prediction")


def as_row(answer: Any, name: str) -> dict[str, Any]:
    if isinstance(answer, dict):
        return answer
    if isinstance(answer, str):
        # Half a surrogate pair would make the line no JSON.
        return {"prediction": answer.encode(errors="replace").decode()}
    return {"prediction": None if answer is None else grids_of(pack_one(answer, name, is_answer=True))[0]}


def as_file(grids: Packed, field: str) -> bytes:
    if len(grids.runs) != 1:
        return json_lines([{field: grid} for grid in grids_of(grids)])
    file = io.BytesIO()
    np.save(file, np.frombuffer(grids.cells, np.uint8).reshape(grids.runs[0]))
    return file.getvalue()


def grids_of(packed: Packed) -> list[NDArray[np.uint8]]:
    return each_grid(np.frombuffer(packed.cells, np.uint8), packed.runs)


def json_lines(rows: list[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(row, default=as_list) + "\n" for row in rows).encode()


def as_list(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a row cannot hold {type(value).__name__}")
    return value.tolist()
