"""Where fire will burn, tick by tick, if no further bomb is set."""

from typing import Self

from msgspec import Struct

from worlds.contract.cells import Cell, Cells
from worlds.dynablaster.board import ONLY, fire_from
from worlds.dynablaster.settings import Timing
from worlds.dynablaster.state import DynablasterState

_NEVER = 1_000_000  # Ticks, which is longer than any fuse.


class Fire(Struct, frozen=True, gc=False):
    start: int
    end: int  # The first tick at which it is out.
    cells: Cells


class Forecast(Struct, frozen=True, gc=False):
    """It stays true as time passes, until a bomb is set."""

    fires: list[Fire]  # The earliest first.
    barriers: Cells  # Those that outlast them all.

    @classmethod
    def of(cls, state: DynablasterState, timing: Timing, extra: Cell | None = None) -> Self:
        """`extra` is a bomb that someone thinks of setting in the coming tick."""
        fires = [Fire(state.tick, flame.out_at, flame.cells) for flame in state.flames]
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
            cells = fire_from(cell, state.settings.fire_cells, barriers)
            standing &= ~cells
            fires.append(Fire(start, start + timing.fire, cells))
            for other, dead_at in fuses.items():
                if dead_at > start and cells & ONLY[other]:
                    fuses[other] = start
        return cls(fires, standing)

    def with_bomb(
        self, state: DynablasterState, timing: Timing, cell: Cell, dead_at: int
    ) -> "Forecast | None":
        """With the newest bomb added. None if it may meet another's fire, which needs `of`."""
        start, tick, only = dead_at + timing.detonation, state.tick, ONLY[cell]
        fires = []
        for fire in self.fires:
            if fire.end > tick:
                if fire.start >= start or fire.cells & only:
                    return None
                fires.append(fire)
        cells = fire_from(cell, state.settings.fire_cells, self.barriers)
        fires.append(Fire(start, start + timing.fire, cells))
        return Forecast(fires, self.barriers & ~cells)

    def doomed(self, tick: int) -> Cells:
        """All that burns at this tick or later."""
        doomed = 0
        for fire in self.fires:
            if fire.end > tick:
                doomed |= fire.cells
        return doomed

    def at(self, tick: int) -> tuple[Cells, Cells, int]:
        """What burns at this tick, what is `doomed`, and the next tick at which either differs."""
        burning, later, until = 0, 0, tick + _NEVER
        for fire in self.fires:
            if fire.start > tick:
                later |= fire.cells
                if fire.start < until:
                    until = fire.start
            elif fire.end > tick:
                burning |= fire.cells
                if fire.end < until:
                    until = fire.end
        return burning, burning | later, until
