"""A game as functions that a language model can call. They count from 1 and use symbols, as a prompt does.

A wrong call is answered in words, so that the model can try again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable

    from gridsmith._game import Game

UNDECIDED = 255
NO_MARK = "."


def tools_for(game: Game, rows: range, columns: range, hints: bool) -> list[Callable[..., str]]:
    """`rows` and `columns` are those of the board's array that the playing area has."""
    codes = {symbol: code for code, symbol in game.choices.items()}

    def feedback() -> str:
        if game.solved:
            return "The board is solved."
        faults = [violation["text"] for violation in game.violations()] or ["No rule is broken so far."]
        return "\n".join([*faults, f"Undecided cells: {np.count_nonzero(game.grid == UNDECIDED)}."])

    def move(row: object, column: object, code: int | None) -> str:
        # Models often send numbers as text.
        numbers = [int(text) if text.isdecimal() and len(text) < 9 else 0 for text in map(as_text, (row, column))]
        if not (1 <= numbers[0] <= len(rows) and 1 <= numbers[1] <= len(columns)):
            return f"Nothing was played: rows run from 1 to {len(rows)}, and columns from 1 to {len(columns)}."
        try:
            game.play(rows[numbers[0] - 1], columns[numbers[1] - 1], code)
        except ValueError:
            return f"Nothing was played: r{numbers[0]}c{numbers[1]} is given by the board."
        return feedback()

    def show() -> str:
        """Shows the board, the moves so far, and the rules that they break."""
        return f"{game.text()}\n\n{feedback()}"

    def play(row: int, column: int, symbol: str) -> str:
        """Decides one cell, and tells which rules are then broken.

        Args:
            row: The cell's row, from 1 at the top. Numbers outside the grid do not count.
            column: The cell's column, from 1 on the left.
            symbol: What the cell holds in the answer: one of SYMBOLS
        """
        if as_text(symbol) not in codes:
            return f"Nothing was played: the symbol must be one of {' '.join(codes)}"
        return move(row, column, codes[as_text(symbol)])

    def clear(row: int, column: int) -> str:
        """Makes one cell undecided again.

        Args:
            row: The cell's row, from 1 at the top. Numbers outside the grid do not count.
            column: The cell's column, from 1 on the left.
        """
        return move(row, column, None)

    def finish() -> str:
        """Leaves every undecided cell unmarked, and tells whether that solves the board."""
        for row, column in np.argwhere(game.grid == UNDECIDED):
            game.play(row, column, codes[NO_MARK])
        return feedback()

    def hint() -> str:
        """Corrects the first wrong move, or else decides another cell, and gives the reason. It plays nothing."""
        try:
            step = game.hint()
        except ValueError as error:
            return str(error)
        return feedback() if step is None else str(step["text"])

    play.__doc__ = (play.__doc__ or "").replace("SYMBOLS", " ".join(codes))
    tools: list[Callable[..., str]] = [show, play, clear]
    if NO_MARK in codes:
        tools.append(finish)
    if hints:
        tools.append(hint)
    return tools


def as_text(value: object) -> str:
    return str(value).strip()
