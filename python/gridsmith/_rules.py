"""A puzzle of one's own, stated as counts and connections."""

from __future__ import annotations

import json
import operator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridsmith import _native
from gridsmith._arguments import LARGEST_NUMBER, Setting, flags, switch, warn, whole_number
from gridsmith._steps import ONLY_DIRECT_RULES

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike, NDArray

# Just past the limits, so that an endless iterable is refused as too long.
MOST_READ = 100_001
MOST_READ_A_SIDE = 1000


class Found(NamedTuple):
    """`status` is as in `solve`. Variable v is at `values[v - 1]`, in a solution or in the best try if there is one."""

    status: str
    values: NDArray[np.bool_] | None
    evaluations: int


def as_literals(literals: Iterable[int], name: str, most: int) -> list[int]:
    numbers = []
    for literal in islice(literals, most):
        if (
            isinstance(literal, bool | np.bool_)
            or not hasattr(literal, "__index__")
            or bool(getattr(literal, "shape", ()))
        ):
            raise TypeError(f"'{name}': a literal is a whole number, not {type(literal).__name__}")
        numbers.append(whole_number(f"'{name}': a literal", operator.index(literal), -LARGEST_NUMBER))
    return numbers


class Rules:
    """Yes/no variables and constraints on them. A literal is a variable's number from 1, or -v for "not v"."""

    def __init__(self) -> None:
        self._stated = _native.Rules()

    def copy(self) -> Rules:
        """The same rules, to add a board's clues to."""
        other = Rules()
        other._stated = self._stated.copy()
        return other

    def __copy__(self) -> Rules:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Rules:
        return self.copy()

    def __getstate__(self) -> str:
        return self._stated.to_json()

    def __setstate__(self, state: str) -> None:
        self._stated = _native.Rules.from_json(state)

    def variables(self, count: int, helper: bool = False) -> list[int]:
        """New variables. Helpers are no part of the answer: two solutions that differ only in them are the same."""
        return self._stated.variables(whole_number("count", count), bool(helper))

    def count(self, literals: Iterable[int], least: int = 0, most: int | None = None, name: str = "count") -> None:
        """At least `least` of the literals hold, and at most `most`. The steps of `explain` call it `name`."""
        numbers = as_literals(literals, name, MOST_READ)
        least = whole_number(f"'{name}': least", least)
        most = LARGEST_NUMBER if most is None else whole_number(f"'{name}': most", most)
        self._stated.count(numbers, least, most, name)

    def connected(self, rows: Iterable[Iterable[int]], name: str = "connected") -> None:
        """The cells of a grid whose literals hold are connected through their sides. 0 stands for no cell."""
        grid = [as_literals(row, name, MOST_READ_A_SIDE) for row in islice(rows, MOST_READ_A_SIDE)]
        self._stated.connected(grid, name)

    def check(self, values: ArrayLike) -> list[str]:
        """The name of each constraint that is broken. `values` has variable v at `v - 1`, as `solve` gives them."""
        array = np.asarray(values)
        if array.ndim != 1 or not np.isin(array, (0, 1)).all():
            raise ValueError("values must be one list of True and False, or of 1 and 0")
        return self._stated.check(array.astype(np.bool_).tolist())

    def solve(self, *, no_heat: bool = False, **settings: Setting) -> Found:
        """As `gridsmith.solve`: the exact solver, `solver="unit"`, or a generalist as `model` with mode and loops."""
        found = self._stated.solve(flags(**settings) + switch("no_heat", no_heat))
        warn(found["warnings"])
        return Found(found["status"], found["values"], found["evaluations"])

    def explain(self) -> list[dict[str, Any]]:
        """A step-by-step solution, in which each step gives one variable its value."""
        text, is_unique = self._stated.explain()
        warn([] if is_unique else [f"the rules have several solutions, {ONLY_DIRECT_RULES}"])
        steps: list[dict[str, Any]] = json.loads(text)
        return steps

    def grade(self) -> str:
        """One of "easy", "medium", "hard" and "expert". The rules must have just one solution."""
        return self._stated.difficulty()[0]

    def effort(self) -> int:
        """The finer measure that datasets have beside the grade."""
        return self._stated.difficulty()[1]
