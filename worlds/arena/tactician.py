"""The strongest built-in player. It looks two ticks ahead for a bomb that leaves no way out.

One bomb seldom catches a rival that dodges. It takes a second, which blocks the way or sets the
first off early.
"""

from worlds.arena.board import Board, SeenBomb
from worlds.arena.forecast import havens_from, nearest, steps_from
from worlds.arena.layout import Layout
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import STAND, Action
from worlds.contract.cells import Cell, beside, cells_of, holds, members
from worlds.contract.rng import Rng
from worlds.contract.world import Seat

_FUSES = (2, 4, 9)
_NEAR_CELLS, _NEAR_RIVALS = 4, 3  # Others are left out of the search, which bounds its cost.
_APPROACH_ODDS = 4  # A rival is taken to be this much likelier to come closer than not to.

# What things are worth, where a sure kill is 1.
_LATER = 0.8
_DEATH = 1.0
_SACRIFICE = 0.4
_PENALTY_POINT = 2.0  # Dearer than a kill, or it would trade its life for nothing.
_TRAP = 0.6
_AMBUSH = 0.2  # A trap that kills the rival too, and so gains it little.
# Stepping closer, and a rival in a bomb's reach. In a crowd, bombs left about catch somebody. In a
# duel, they are what the rival sets off to catch us.
_EAGERNESS_IN_A_CROWD = 0.2, 0.5
_EAGERNESS_IN_A_DUEL = 0.05, 0.07
_WHIM = 0.03  # It breaks ties, and stand-offs.


class _Hazards:
    """A set of bombs. What follows from it is worked out once."""

    def __init__(self, layout: Layout, bombs: tuple[SeenBomb, ...], power: int) -> None:
        self._layout, self._bombs, self._power = layout, bombs, power
        self.havens = havens_from(layout, bombs)
        self.free = layout.floor & ~cells_of(bomb.cell for bomb in bombs)
        self._planted: dict[tuple[Cell, int], _Hazards] = {}
        self._next: _Hazards | None = None

    def safe_steps(self, cell: Cell) -> list[Cell]:
        here = 1 << cell
        return members((here | beside(here, self._layout.stride) & self.free) & self.havens)

    def planting(self, cell: Cell, fuse: int) -> "_Hazards":
        if (cell, fuse) not in self._planted:
            # A bomb planted now skips this tick's countdown.
            bombs = (*self._bombs, SeenBomb(cell, fuse + 1, self._power))
            self._planted[cell, fuse] = _Hazards(self._layout, bombs, self._power)
        return self._planted[cell, fuse]

    def a_tick_later(self) -> "_Hazards":
        if self._next is None:
            fire, waiting = 0, list(self._bombs)
            while lit := [one for one in waiting if one.countdown <= 1 or holds(fire, one.cell)]:
                for bomb in lit:
                    fire |= self._layout.blast(bomb.cell, bomb.power)
                    waiting.remove(bomb)
            bombs = tuple([SeenBomb(one.cell, one.countdown - 1, one.power) for one in waiting])
            self._next = _Hazards(self._layout, bombs, self._power)
        return self._next


class Tactician:
    def __init__(self, board: Board, seat: Seat, settings: ArenaSettings) -> None:
        self._board, self._layout, self._settings = board, board.layout, settings
        self._here = here = board.players[seat]
        self._rivals = [cell for letter, cell in board.players.items() if letter != seat]
        by_distance = sorted(self._rivals, key=lambda cell: self._distance(cell, here))
        self._near = [
            cell for cell in by_distance[:_NEAR_RIVALS] if self._distance(cell, here) <= _NEAR_CELLS
        ]
        self._now = _Hazards(board.layout, board.bombs, settings.power)

    def choose(self, rng: Rng) -> Action:
        here, now = self._here, self._now
        is_duel = len(self._board.scores) <= 2
        for_closing, for_reach = _EAGERNESS_IN_A_DUEL if is_duel else _EAGERNESS_IN_A_CROWD
        steps = steps_from(self._board, here)
        closer = nearest(self._layout, steps & now.havens or steps, cells_of(self._rivals))
        worth: dict[Action, float] = {}
        for move in (STAND, *"LRUD"):
            if holds(steps, cell := here + self._layout.step(move)):
                worth[move] = for_closing * holds(closer, cell) + self._worth(cell, now)
        if self._near and holds(now.free, here):
            reach = self._layout.blast(here, self._settings.power)
            covered = sum(holds(reach, rival) for rival in self._near)
            for fuse in (1, *_FUSES):
                worth[str(fuse)] = for_reach * covered + self._worth(here, now.planting(here, fuse))
        return max(worth, key=lambda action: worth[action] + _WHIM * rng.below(100) / 100)

    def _worth(self, cell: Cell, after: _Hazards) -> float:
        """Of an action that leaves us on `cell`, among these bombs."""
        survives = holds(after.havens, cell)
        gain = 0.0
        for rival in self._near:
            for goes_to, chance in self._expected(rival, self._now, self._here):
                if not holds(after.havens, goes_to):
                    gain += chance
                elif survives and self._distance(goes_to, cell) <= _NEAR_CELLS:
                    gain += chance * _LATER * self._follow_up(after.a_tick_later(), cell, goes_to)
        if survives:
            return gain - max((self._threat(cell, after, rival) for rival in self._near), default=0)
        cost = _DEATH if after is self._now else _SACRIFICE
        return gain - cost - _PENALTY_POINT * self._settings.suicide_penalty

    def _threat(self, cell: Cell, after: _Hazards, rival: Cell) -> float:
        """Of a bomb that this rival could set as we act, and that would leave us no way out."""
        threat = 0.0
        for fuse in (1, 2) if holds(self._now.free, rival) else ():
            if not holds(havens := after.planting(rival, fuse).havens, cell):
                threat = _TRAP if holds(havens, rival) else _AMBUSH
        return threat

    def _follow_up(self, hazards: _Hazards, here: Cell, rival: Cell) -> float:
        """The best chance of trapping a rival with one more bomb that we outlive."""
        best, expected = 0.0, self._expected(rival, hazards, here)
        for fuse in _FUSES if holds(hazards.free, here) else ():
            if holds(havens := hazards.planting(here, fuse).havens, here):
                best = max(best, sum(odds for cell, odds in expected if not holds(havens, cell)))
        return best

    def _expected(self, rival: Cell, hazards: _Hazards, here: Cell) -> list[tuple[Cell, float]]:
        """Where a rival that dodges may step, and how likely each is."""
        apart = max(self._distance(rival, here), 1)
        weights = {
            cell: _APPROACH_ODDS if self._distance(cell, here) < apart else 1
            for cell in hazards.safe_steps(rival)
        }
        total = sum(weights.values())
        return [(cell, weight / total) for cell, weight in weights.items()]

    def _distance(self, one: Cell, other: Cell) -> int:
        stride = self._layout.stride
        return abs(one % stride - other % stride) + abs(one // stride - other // stride)
