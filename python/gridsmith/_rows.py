"""Arrays, lists, columns and tables as the files that `score` reads."""

from __future__ import annotations

import io
import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gridsmith._grids import Packed, each_grid, pack, pack_one

if TYPE_CHECKING:
    from numpy.typing import NDArray

# As lists, numbers take many times the memory of their array.
MOST_NUMBERS = 2**24


def is_table(values: object) -> bool:
    """Whether it is a DataFrame of pandas, or a Dataset of `datasets`."""
    return hasattr(values, "columns") or hasattr(values, "column_names")


def table_file(table: Any) -> bytes:
    return json_lines(table.to_dict("records") if hasattr(table, "columns") else table)


def answers_file(answers: Any, boards: Packed | None) -> bytes | Path:
    if isinstance(answers, str | os.PathLike):
        return Path(answers)
    if is_table(answers):
        return table_file(answers)
    if not is_numeric(answers) and isinstance(answers, Iterable):
        answers = list(answers)
        if not all(is_numeric(answer) and np.ndim(answer) > 0 for answer in answers):
            return json_lines(as_row(answer, f"answers[{at}]") for at, answer in enumerate(answers))
    return as_file(pack(answers, "answers", boards or Packed(b"", [])), "prediction")


def is_numeric(values: object) -> bool:
    """Whether it is numbers alone, however they are nested."""
    if isinstance(values, list | tuple):
        return len(values) > 0 and all(is_numeric(value) for value in values)
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if isinstance(values, np.ndarray) and kind == "O":
        return values.ndim > 0 and is_numeric(list(values))
    is_tensor = kind is None and hasattr(values, "__dlpack__")
    return isinstance(values, int) or is_tensor or kind in ("b", "i", "u", "f")


def as_row(answer: Any, name: str) -> Mapping[str, Any]:
    if isinstance(answer, Mapping) and "role" not in answer:
        return answer
    if is_numeric(answer) and np.ndim(answer) == 2:
        return {"prediction": grids_of(pack_one(answer, name, is_answer=True))[0]}
    return {"prediction": answer}


def as_file(grids: Packed, field: str) -> bytes:
    if len(grids.runs) != 1:
        return json_lines({field: grid} for grid in grids_of(grids))
    file = io.BytesIO()
    np.save(file, np.frombuffer(grids.cells, np.uint8).reshape(grids.runs[0]))
    return file.getvalue()


def grids_of(packed: Packed) -> list[NDArray[np.uint8]]:
    return each_grid(np.frombuffer(packed.cells, np.uint8), packed.runs)


def json_lines(rows: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(as_json(row) + "\n" for row in rows).encode()


def as_json(value: object) -> str:
    return json.dumps(value, default=as_plain)


def as_plain(value: Any) -> Any:
    if math.prod(getattr(value, "shape", ())) > MOST_NUMBERS:
        raise ValueError(f"an array in a row or a reply holds {MOST_NUMBERS} numbers at most")
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    # The missing value of pandas, which need not be installed.
    if type(value).__name__ == "NAType":
        return None
    raise TypeError(f"a row cannot hold {type(value).__name__}")
