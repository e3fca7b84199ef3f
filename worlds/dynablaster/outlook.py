"""What a bot may read: the open board, and what follows from it. A bot never changes the game."""

from worlds.contract.cells import Cell, Cells, cells_of
from worlds.dynablaster.board import FLOOR, ONLY
from worlds.dynablaster.forecast import Forecast
from worlds.dynablaster.settings import Timing
from worlds.dynablaster.state import DynablasterState


class Outlook:
    """All of a game's bots share one. The world tells it of each bomb that comes or goes."""

    __slots__ = ("_safe", "_safe_until", "_timing", "bombs", "forecast", "free", "state")

    def __init__(self, state: DynablasterState, timing: Timing) -> None:
        self.state, self._timing = state, timing
        self.forecast = Forecast.of(state, timing)
        self.bombs = cells_of(state.bombs)
        self.free = FLOOR & ~(state.barriers | self.bombs)
        self._safe = self._safe_until = 0

    def add_bomb(self, cell: Cell) -> bool:
        """Says whether it could. If not, a new outlook is needed."""
        dead_at = self.state.bombs[cell].dead_at
        forecast = self.forecast.with_bomb(self.state, self._timing, cell, dead_at)
        if forecast is None:
            return False
        self.forecast, self._safe_until = forecast, 0
        self.bombs |= ONLY[cell]
        self.free ^= ONLY[cell]
        return True

    def remove_bomb(self, cell: Cell) -> None:
        self.bombs ^= ONLY[cell]
        self.free = FLOOR ^ (self.state.barriers | self.bombs)

    def safe(self) -> Cells:
        """The free cells that no fire reaches from the coming tick on."""
        if (tick := self.state.tick + 1) >= self._safe_until:
            _, doomed, self._safe_until = self.forecast.at(tick)
            self._safe = self.free & ~doomed
        return self._safe

    def with_bomb_at(self, cell: Cell) -> Forecast:
        """If a bomb were set there in the coming tick."""
        state, timing = self.state, self._timing
        forecast = self.forecast.with_bomb(state, timing, cell, state.tick + 1 + timing.fuse)
        return forecast or Forecast.of(state, timing, cell)
