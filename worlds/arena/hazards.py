"""The bombs on a board as one player sees them: who cannot escape them, and whose fire it is."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from worlds.arena.board import Board
from worlds.arena.layout import Layout
from worlds.contract.cells import Cell, Cells, beside, blast, holds

_blast = lru_cache(maxsize=2048)(blast)


class DeathValues(NamedTuple):
    """What a death is worth, by whose fire it is. A death in both fires is worth the sum."""

    in_our_fire: float
    in_other_fire: float


class _Chain(NamedTuple):
    """Bombs that set each other off. A match has one power, so any of them takes all the rest."""

    countdown: int
    bombs: Cells
    our_fire: Cells
    other_fire: Cells


class Hazards:
    """A set of bombs. A cell that is asked about is where a player stands after the coming tick."""

    __slots__ = ("_chains", "_layout", "_next_havens", "_power", "_ticks", "free", "havens")

    def __init__(self, layout: Layout, power: int, chains: Sequence[_Chain]) -> None:
        self._layout, self._power, self._chains = layout, power, chains
        # What goes off in each tick, the last one first.
        self._ticks = ticks = [(0, 0, 0)] * max([chain.countdown for chain in chains], default=0)
        for countdown, bombs, ours, others in chains:
            more_bombs, more_ours, more_others = ticks[-countdown]
            ticks[-countdown] = bombs | more_bombs, ours | more_ours, others | more_others
        free = next_havens = havens = able = layout.floor
        for bombs, ours, others in ticks:
            free &= ~bombs
            next_havens, havens = havens, able & ~(ours | others)
            able = havens | beside(havens & free, layout.stride) & layout.floor
        self.free = free  # The floor that has no bomb.
        self.havens = havens  # Where a player can still outlive every bomb.
        self._next_havens = next_havens

    @classmethod
    def seen_from(cls, here: Cell, board: Board, power: int) -> Self:
        """A board does not say whose a bomb is, so only one that we stand on counts as ours."""
        layout = board.layout
        chains: list[_Chain] = []
        for bomb in board.bombs:
            fire = _blast(bomb.cell, bomb.power, layout.stride, layout.floor)
            chains = _with_bomb(chains, bomb.cell, bomb.countdown, fire, bomb.cell == here)
        return cls(layout, power, chains)

    def planting(self, cell: Cell, countdown: int, *, is_ours: bool) -> "Hazards":
        # A bomb planted now skips this tick's countdown.
        chains = _with_bomb(self._chains, cell, countdown + 1, self.reach(cell), is_ours)
        return Hazards(self._layout, self._power, chains)

    def reach(self, cell: Cell) -> Cells:
        return _blast(cell, self._power, self._layout.stride, self._layout.floor)

    def steps(self, cell: Cell) -> Cells:
        return 1 << cell | beside(1 << cell, self._layout.stride) & self.free

    def safe_next_steps(self, cell: Cell) -> int:
        return (self.steps(cell) & self._next_havens).bit_count()

    def death_value(self, cell: Cell, values: DeathValues) -> float:
        """Of the cheapest death that is left to a player who is in no haven."""
        ways = [sum(values)]
        if holds(self._out_of_fire(ours=True), cell):
            ways.append(values.in_other_fire)
        if holds(self._out_of_fire(ours=False), cell):
            ways.append(values.in_our_fire)
        return min(ways)

    def is_ours_first(self, cell: Cell) -> bool:
        """Whether our fire is what kills a player who stays here."""
        for _, ours, others in reversed(self._ticks):
            if holds(ours | others, cell):
                return holds(ours, cell)
        return False

    def _out_of_fire(self, *, ours: bool) -> Cells:
        """Where a player can keep out of one side's fire, if need be by dying in the other's."""
        free = spared = able = floor = self._layout.floor
        for bombs, our_fire, other_fire in self._ticks:
            shunned, allowed = (our_fire, other_fire) if ours else (other_fire, our_fire)
            free &= ~bombs
            spared = (able | allowed) & ~shunned
            able = spared | beside(spared & free, self._layout.stride) & floor
        return spared


def _with_bomb(
    chains: Sequence[_Chain], cell: Cell, countdown: int, fire: Cells, is_ours: bool
) -> list[_Chain]:
    bombs, apart = 1 << cell, []
    ours, others = (fire, 0) if is_ours else (0, fire)
    for chain in chains:
        if chain.bombs & fire:
            countdown = min(countdown, chain.countdown)
            bombs |= chain.bombs
            ours |= chain.our_fire
            others |= chain.other_fire
        else:
            apart.append(chain)
    return [*apart, _Chain(countdown, bombs, ours, others)]
