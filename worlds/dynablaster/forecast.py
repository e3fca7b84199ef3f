"""Where fire will burn, tick by tick, if no further bomb is set."""

from collections.abc import Mapping

from msgspec import Struct

from worlds.contract.cells import Cell, Cells, cells_of
from worlds.contract.world import Seat
from worlds.dynablaster.board import fire_from
from worlds.dynablaster.settings import Timing
from worlds.dynablaster.state import DynablasterState, Player


class Forecast:
    __slots__ = ("_spells", "burning")

    def __init__(self, state: DynablasterState, timing: Timing, extra: Cell | None = None) -> None:
        """`extra` is a bomb that someone thinks of setting in the coming tick."""
        self._spells = [(flame.out_at, flame.cells) for flame in state.flames]
        self.burning: dict[int, Cells] = {}
        for flame in state.flames:
            self._burn(flame.cells, state.tick, flame.out_at)
        fuses = {cell: bomb.dead_at for cell, bomb in state.bombs.items()}
        if extra is not None:
            fuses[extra] = state.tick + 1 + timing.fuse
        barriers = standing = state.barriers
        previous = None
        while fuses:
            cell = min(fuses, key=fuses.__getitem__)
            start = fuses.pop(cell) + timing.detonation
            if start != previous:  # Bombs that go off together meet the same barriers.
                barriers, previous = standing, start
            fire = fire_from(cell, state.settings.fire_cells, barriers)
            standing &= ~fire
            self._burn(fire, start, start + timing.fire)
            self._spells.append((start + timing.fire, fire))
            for other, dead_at in fuses.items():
                if dead_at > start and fire >> other & 1:
                    fuses[other] = start

    def _burn(self, cells: Cells, start: int, end: int) -> None:
        burning = self.burning
        for tick in range(start, end):
            burning[tick] = burning.get(tick, 0) | cells

    def doomed(self, tick: int) -> Cells:
        """All that burns at this tick or later."""
        doomed = 0
        for end, cells in self._spells:
            if end > tick:
                doomed |= cells
        return doomed


class Outlook(Struct):
    """What a bot may read: the open board, and what follows from it. It never changes the game."""

    _state: DynablasterState
    timing: Timing
    forecast: Forecast

    @property
    def tick(self) -> int:
        return self._state.tick

    @property
    def players(self) -> Mapping[Seat, Player]:
        return self._state.players

    @property
    def barriers(self) -> Cells:
        return self._state.barriers

    @property
    def bombs(self) -> Cells:
        return cells_of(self._state.bombs)

    def bombs_set_by(self, seat: Seat) -> int:
        return [bomb.owner for bomb in self._state.bombs.values()].count(seat)

    def fire_from(self, cell: Cell) -> Cells:
        return fire_from(cell, self._state.settings.fire_cells, self._state.barriers)

    def with_bomb_at(self, cell: Cell) -> Forecast:
        return Forecast(self._state, self.timing, cell)
