"""A puzzle as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gridsmith import _native
from gridsmith._boards import stream
from gridsmith._game import Game
from gridsmith._tools import UNDECIDED

__all__ = ["PuzzleEnv"]

Observation = dict[str, NDArray[np.uint8]]

# A seed picks the place in the stream at which its boards begin.
PLACES = 1 << 48


class PuzzleEnv(gymnasium.Env[Observation, np.int64]):
    """Fresh boards from the share of one split. `settings` are those of `gridsmith.stream`.

    An observation has the `board` and the game's `grid`, padded with 0 to the largest size. The action
    `cell * len(values) + i` gives `values[i]` to a cell of that array, counted by rows. The mask allows every value in
    each undecided cell, and so tells nothing of the rules. Any other action changes nothing.

    An episode ends when every cell is decided, with a reward of 1 if the board is solved. It is cut off after twice as
    many steps as it has open cells. `game` is the `gridsmith.Game` in hand.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, puzzle: str, *, split: str | None = "train", render_mode: str | None = None, **settings: Any
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode is None or 'ansi', not {render_mode!r}")
        self.puzzle, self.render_mode = puzzle, render_mode
        self._boards = stream(puzzle, 1, split=split, **{"threads": 1, **settings})
        self._has_its_place = False
        self._shape = self._boards.largest_size
        self.values = _native.values(puzzle, *self._shape)
        grids: Any = spaces.Dict({name: spaces.Box(0, UNDECIDED, self._shape, np.uint8) for name in ("board", "grid")})
        self.observation_space = grids
        self.action_space = spaces.Discrete(self._shape[0] * self._shape[1] * len(self.values))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._has_its_place:
            self._boards.position = int(self.np_random.integers(PLACES))
            self._has_its_place = True
        self.game = Game(self.puzzle, next(self._boards).boards[0])
        self._steps_left = 2 * np.count_nonzero(self.game.grid == UNDECIDED)
        return self._observation(), self._info()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not in {self.action_space}")
        is_allowed = self.action_masks()[action]
        if is_allowed:
            cell, choice = divmod(int(action), len(self.values))
            self.game.play(*divmod(cell, self._shape[1]), self.values[choice])
        self._steps_left -= 1
        observation = self._observation()
        is_full = not (observation["grid"] == UNDECIDED).any()
        reward = float(is_allowed and self.game.solved)
        return observation, reward, is_full, bool(self._steps_left <= 0 and not is_full), self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Under the name that sb3-contrib looks for. `info["action_mask"]` has it as `Discrete.sample` takes it."""
        is_choice = np.array([value in self.game.choices for value in self.values])
        return np.outer(self._padded(self.game.grid) == UNDECIDED, is_choice).ravel()

    def render(self) -> Any:
        return self.game.text() if self.render_mode else None

    def _padded(self, grid: NDArray[np.uint8]) -> NDArray[np.uint8]:
        padded = np.zeros(self._shape, np.uint8)
        padded[: grid.shape[0], : grid.shape[1]] = grid
        return padded

    def _observation(self) -> Observation:
        return {"board": self._padded(self.game.board), "grid": self._padded(self.game.grid)}

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8), "violations": len(self.game.violations())}
