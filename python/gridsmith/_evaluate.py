"""The exam of `gridsmith eval`, for a model of your own."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from gridsmith import _native
from gridsmith._answers import decode
from gridsmith._arguments import Setting, flags, reading_flags, thread_count, warn
from gridsmith._grids import Packed, pack, unpack

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    import numpy as np
    from numpy.typing import NDArray

    from gridsmith._grids import GridsLike, Runs


def evaluate(
    predict: Callable[[NDArray[np.uint8]], GridsLike],
    dataset: str | os.PathLike[str],
    *,
    name: str = "mine",
    out: str | os.PathLike[str] | None = None,
    given: str | None = None,
    parameters: int | None = None,
    coding: str = "codes",
    batch_size: int = 256,
    clue_field: Mapping[str, str] | str | None = None,
    plain: bool = False,
    threads: int | None = None,
    **settings: Setting,
) -> dict[str, Any]:
    """What `gridsmith eval --json` prints, for a model that was trained on the training split of `dataset`.

    `predict` takes boards of one size, and gives answers as `check` takes them. `settings` are the flags of `eval`, such
    as fresh, size and boards. `gridsmith report` takes the folder `out` as it takes a run.
    """

    def answer(puzzle: str, cells: NDArray[np.uint8], runs: Runs) -> Packed:
        boards = unpack(cells, runs)
        # A model may change its input in place.
        return pack(decode(puzzle, boards, predict(boards.copy()), coding))

    of_model = flags(name=name, out=out, given=given, parameters=parameters, batch_size=batch_size)
    request = of_model + reading_flags(clue_field, plain) + flags(**settings)
    text, warnings = _native.evaluate(answer, os.fspath(dataset), request, thread_count(threads))
    warn(warnings)
    scores: dict[str, Any] = json.loads(text)
    return scores
