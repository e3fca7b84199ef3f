"""The strongest built-in player. It looks a few ticks ahead for a bomb that leaves no way out.

One bomb seldom catches a rival that dodges. It takes a second, which blocks the way or sets the
first off early.
"""

from worlds.arena.board import Board, SeenBomb
from worlds.arena.forecast import havens_from, nearest, steps_from
from worlds.arena.layout import Layout
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import STAND, Action
from worlds.cells import Cell, beside, cells_of, holds, members
from worlds.rng import Rng
from worlds.world import Seat

_FUSES = (2, 4, 9)
_TICKS_AHEAD = 1
_NEAR_CELLS, _NEAR_RIVALS = 4, 3  # Others are left out of the search, which bounds its cost.
_APPROACH_ODDS = 4  # A rival is taken to be this much likelier to come closer than not to.

# What things are worth, where a sure kill is 1.
_LATER = 0.8
_DEATH = 1.0
_SACRIFICE = 0.3  # Beside the penalty.
_AMBUSH = 0.15  # For each bomb that a rival could set now and leave us no way out.
_IN_REACH = 0.05
_CLOSER = 0.05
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
        steps = steps_from(self._board, here)
        closer = nearest(self._layout, steps & now.havens or steps, cells_of(self._rivals))
        worth: dict[Action, float] = {}
        for move in (STAND, *"LRUD"):
            if holds(steps, cell := here + self._layout.step(move)):
                worth[move] = _CLOSER * holds(closer, cell) + self._worth(cell, now)
        if self._near and holds(now.free, here):
            reach = self._layout.blast(here, self._settings.power)
            covered = sum(holds(reach, rival) for rival in self._near)
            for fuse in (1, *_FUSES):
                worth[str(fuse)] = _IN_REACH * covered + self._worth(here, now.planting(here, fuse))
        return max(worth, key=lambda action: worth[action] + _WHIM * rng.below(100) / 100)

    def _worth(self, cell: Cell, after: _Hazards) -> float:
        """Of an action that leaves us on `cell`, among these bombs."""
        now, survives = self._now, holds(after.havens, cell)
        depth = _TICKS_AHEAD if survives else 0
        gain = sum(self._chance(now, after, self._here, cell, one, depth) for one in self._near)
        if not survives:
            chosen = after is not now
            return gain - self._settings.suicide_penalty - (_SACRIFICE if chosen else _DEATH)
        ambushes = sum(
            not holds(after.planting(rival, fuse).havens, cell)
            for rival in self._near
            if holds(now.free, rival)
            for fuse in (1, 2)
        )
        return gain - _AMBUSH * ambushes

    def _chance(
        self, before: _Hazards, after: _Hazards, start: Cell, end: Cell, rival: Cell, depth: int
    ) -> float:
        """That a rival is trapped by this action, or by the best of the next `depth`."""
        caught = total = 0.0
        apart = self._distance(rival, start)
        for cell in before.safe_steps(rival):
            distance = self._distance(cell, start)
            total += (weight := _APPROACH_ODDS if distance < apart or distance == 0 else 1)
            if not holds(after.havens, cell):
                caught += weight
            elif depth and self._distance(cell, end) <= _NEAR_CELLS:
                caught += weight * _LATER * self._best(after.a_tick_later(), end, cell, depth - 1)
        return caught / total if total else 0.0

    def _best(self, hazards: _Hazards, here: Cell, rival: Cell, depth: int) -> float:
        options = [(cell, hazards) for cell in hazards.safe_steps(here)] if depth else []
        if holds(hazards.free, here):
            options += [(here, hazards.planting(here, fuse)) for fuse in _FUSES]
        return max(
            (
                self._chance(hazards, after, here, cell, rival, depth)
                for cell, after in options
                if holds(after.havens, cell)
            ),
            default=0.0,
        )

    def _distance(self, one: Cell, other: Cell) -> int:
        stride = self._layout.stride
        return abs(one % stride - other % stride) + abs(one // stride - other // stride)
