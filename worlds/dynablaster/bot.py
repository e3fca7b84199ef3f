"""The built-in Dynablaster player: it picks a prey, digs towards it, bombs it and takes cover.

It plans a route, one cell a tick, that the forecast says is safe, and thinks again only when the
route ends or a new bomb spoils it. So most ticks cost next to nothing.
"""

from collections.abc import Sequence
from functools import cache

from worlds.contract.cells import Cell, Cells, beside, members
from worlds.contract.rng import Rng
from worlds.contract.world import Role, Seat
from worlds.dynablaster.board import FLOOR, STRIDE
from worlds.dynablaster.forecast import Forecast, Outlook
from worlds.dynablaster.state import Action, Player

_MOST_BOMBS_OUT = 2  # With more it walls itself in.
_HUMAN_PREY_WEIGHT = 4
_GRUDGE_TICKS = 160
_LONGEST_CHASE_TICKS = 8  # Prey moves, so an older route leads nowhere.
_SEARCH_TICKS = 48
_MOVES = {int(move): (move,) for move in Action if move is not Action.BOMB}

_Route = list[Cell]  # The cell for the coming tick is last.


class DynablasterBot:
    def __init__(self, seat: Seat, seed: int) -> None:
        self._seat = seat
        self._rng = Rng(seed)
        self._route: _Route = []
        self._checked_against: Outlook | None = None
        self._prey = ""
        self._grudge_ends = 0

    def decide(self, outlook: Outlook, /) -> Sequence[Action]:
        me = outlook.players[self._seat]
        if not me.alive:
            self._route = []
            return ()
        if outlook is not self._checked_against:
            self._checked_against = outlook
            if self._route and not _is_safe(self._route, me.cell, outlook):
                self._route = []
        plants = not self._route and self._plan(outlook, me)
        move = _MOVES.get(self._route.pop() - me.cell, ())
        return (Action.BOMB, *move) if plants else move

    def _plan(self, outlook: Outlook, me: Player) -> bool:
        """Sets a route, and says whether it starts with a bomb."""
        here, tick, forecast = me.cell, outlook.tick, outlook.forecast
        bombs = outlook.bombs
        free = FLOOR & ~(outlook.barriers | bombs)
        route = None
        if me.bombs and outlook.bombs_set_by(self._seat) < _MOST_BOMBS_OUT:
            posts = self._posts(outlook, here, free)
            if (posts & ~bombs) >> here & 1:
                cover = _find_route(here, FLOOR, free ^ 1 << here, outlook.with_bomb_at(here), tick)
                if cover:
                    self._route = cover
                    return True
            route = _find_route(here, posts & ~(1 << here), free, forecast, tick)
            if route and not forecast.doomed(tick) >> route[-_chase(route)] & 1:
                del route[: -_chase(route)]
        route = route or _find_route(here, FLOOR, free, forecast, tick) or [here]
        self._route = route * self._rng.between(2, 4) if route == [here] else route
        return False

    def _posts(self, outlook: Outlook, here: Cell, free: Cells) -> Cells:
        """Where a bomb would hit the prey or, failing that, open the way to it."""
        prey = self._pick_prey(outlook)
        in_line = outlook.fire_from(prey.cell)
        if in_line >> here & 1:
            return in_line
        reachable = 1 << here
        while (wider := reachable | beside(reachable, STRIDE) & free) != reachable:
            if wider & in_line:
                return in_line & free
            reachable = wider
        diggable = reachable & beside(outlook.barriers, STRIDE)
        for ring in _rings(prey.cell):
            if ring & diggable:
                return ring & diggable
        return 0

    def _pick_prey(self, outlook: Outlook) -> Player:
        prey = outlook.players.get(self._prey)
        if prey is None or not prey.alive or outlook.tick >= self._grudge_ends:
            self._prey = self._rng.choice(
                [
                    seat
                    for seat, player in outlook.players.items()
                    if seat != self._seat
                    for _ in range(_HUMAN_PREY_WEIGHT if player.role is Role.PLAYER else 1)
                ]
            )
            self._grudge_ends = outlook.tick + _GRUDGE_TICKS
        return outlook.players[self._prey]


def _chase(route: _Route) -> int:
    return min(len(route), _LONGEST_CHASE_TICKS)


def _is_safe(route: _Route, here: Cell, outlook: Outlook) -> bool:
    tick, bombs, burning = outlook.tick, outlook.bombs, outlook.forecast.burning
    for cell in reversed(route):
        tick += 1
        if cell != here and (cell - here not in _MOVES or bombs >> cell & 1):
            return False
        if burning.get(tick, 0) >> cell & 1:
            return False
        here = cell
    return not outlook.forecast.doomed(tick) >> here & 1


def _find_route(
    start: Cell, goals: Cells, free: Cells, forecast: Forecast, tick: int
) -> _Route | None:
    """The quickest way, waiting included, to a goal that no fire will reach afterwards."""
    if not goals:
        return None
    reached = 1 << start
    layers: list[Cells] = []
    for now in range(tick + 1, tick + _SEARCH_TICKS):
        reached |= beside(reached, STRIDE) & free
        if now in forecast.burning:
            reached &= ~forecast.burning[now]
            if not reached:
                return None
        if (arrived := reached & goals) and (arrived := arrived & ~forecast.doomed(now)):
            return _trace_back(arrived, layers, now)
        layers.append(reached)
    return None


def _trace_back(arrived: Cells, layers: list[Cells], tick: int) -> _Route:
    ends = members(arrived)
    cell = ends[tick % len(ends)]  # Any will do; always the first would drift up and left.
    route = [cell]
    for layer in reversed(layers):
        if not layer >> cell & 1:
            cell = (beside(1 << cell, STRIDE) & layer).bit_length() - 1
        route.append(cell)
    return route


@cache
def _rings(centre: Cell) -> tuple[Cells, ...]:
    """The floor by its distance from a cell, as if no barrier stood."""
    rings = [seen := 1 << centre]
    while ring := beside(seen, STRIDE) & FLOOR & ~seen:
        rings.append(ring)
        seen |= ring
    return tuple(rings)
