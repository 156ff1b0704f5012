"""Keywords as the command's flags, and other arguments as the native module takes them."""

import operator
import os
import warnings
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

Setting: TypeAlias = str | int | float | os.PathLike[str] | None

MOST_THREADS = 4096
LARGEST_NUMBER = 2**63 - 1


def flags(**settings: Setting) -> list[str]:
    """A setting of None is left to its default."""
    words = []
    for name, value in settings.items():
        if value is None:
            continue
        if isinstance(value, bool) or not isinstance(value, str | int | float | np.number | os.PathLike):
            raise TypeError(f"{name} takes a number, or a text as the command's flag does, not {type(value).__name__}")
        words.append(f"--{name.replace('_', '-')}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return words


def switch(name: str, is_on: bool) -> list[str]:
    """A flag that takes no value."""
    return [f"--{name.replace('_', '-')}"] if is_on else []


def reading_flags(clue_field: Mapping[str, str] | str | None, plain: bool) -> list[str]:
    """`clue_field` maps parts to fields, or is the flag's own text."""
    if isinstance(clue_field, Mapping):
        clue_field = ",".join(f"{part}={path}" for part, path in clue_field.items()) or None
    return flags(clue_field=clue_field) + switch("plain", plain)


def whole_number(name: str, value: int, least: int = 0, most: int = LARGEST_NUMBER) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must lie between {least} and {most}, and is {number}")
    return number


def thread_count(threads: int | None) -> int:
    """0 stands for all cores."""
    return 0 if threads is None else whole_number("threads", threads, 1, MOST_THREADS)


def warn(messages: list[str]) -> None:
    """Warns in the name of whoever called the caller."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
