"""The built-in Dynablaster player: it picks a prey, digs towards it, bombs it and takes cover.

It plans a route, one cell a tick, that the forecast says is safe, and thinks again only when the
route ends or a new bomb spoils it. So most ticks cost next to nothing.
"""

from collections.abc import Sequence
from functools import cache

from worlds.contract.cells import Cell, Cells, beside, members
from worlds.contract.rng import Rng
from worlds.contract.world import Role, Seat
from worlds.dynablaster.board import BESIDE, FLOOR, ONLY, STRIDE, WITHIN_A_STEP, fire_from
from worlds.dynablaster.forecast import Forecast
from worlds.dynablaster.outlook import Outlook
from worlds.dynablaster.state import Action, DynablasterState, Player

_MOST_BOMBS_OUT = 2  # With more it walls itself in.
_HUMAN_PREY_WEIGHT = 4
_GRUDGE_TICKS = 160
_LONGEST_CHASE_TICKS = 8  # Prey moves, so an older route leads nowhere.
_SEARCH_TICKS = 48
_MOVES = {int(move): (move,) for move in Action if move is not Action.BOMB}
_BOMB = (Action.BOMB,)

_Route = list[Cell]  # The cell for the coming tick is last.


class DynablasterBot:
    __slots__ = ("_checked_against", "_grudge_ends", "_prey", "_rng", "_route", "_seat")

    def __init__(self, seat: Seat, seed: int) -> None:
        self._seat = seat
        self._rng = Rng(seed)
        self._route: _Route = []
        self._checked_against: Forecast | None = None
        self._prey = ""
        self._grudge_ends = 0

    def decide(self, outlook: Outlook, /) -> Sequence[Action]:
        me, route = outlook.state.players[self._seat], self._route
        if not me.alive:
            route.clear()
            return ()
        if outlook.forecast is not self._checked_against:
            self._checked_against = outlook.forecast
            if route and not _is_safe(route, me.cell, outlook):
                route.clear()
        if route:
            return _MOVES.get(route.pop() - me.cell, ())
        return self._plan(outlook, me)

    def _plan(self, outlook: Outlook, me: Player) -> tuple[Action, ...]:
        """Sets a route, and gives its first actions."""
        here, state, route = me.cell, outlook.state, None
        if me.bombs and _bombs_set_by(self._seat, state) < _MOST_BOMBS_OUT:
            posts, free, only_here = self._posts(outlook, here), outlook.free, ONLY[here]
            if posts & only_here:
                if here not in state.bombs:
                    forecast = outlook.with_bomb_at(here)
                    if cover := _find_route(here, FLOOR, free ^ only_here, forecast, state.tick):
                        self._route = cover
                        return _BOMB + _MOVES.get(cover.pop() - here, ())
                posts ^= only_here
            route = _approach(here, posts, outlook)
        route = route or _keep_safe(here, outlook)
        if (cell := route.pop()) == here and not route:
            route = [here] * (1 + self._rng.below(3))  # It may as well rest a while.
        self._route = route
        return _MOVES.get(cell - here, ())

    def _posts(self, outlook: Outlook, here: Cell) -> Cells:
        """Where a bomb would hit the prey or, failing that, open the way to it."""
        state, free = outlook.state, outlook.free
        prey = state.players.get(self._prey)
        if prey is None or not prey.alive or state.tick >= self._grudge_ends:
            prey = self._pick_prey(state)
        in_line = fire_from(prey.cell, state.settings.fire_cells, state.barriers)
        reachable = ONLY[here]
        if in_line & reachable:
            return in_line
        while (wider := reachable | beside(reachable, STRIDE) & free) != reachable:
            if wider & in_line:
                return in_line & free
            reachable = wider
        diggable = reachable & beside(state.barriers, STRIDE)
        for ring in _rings(prey.cell):
            if ring & diggable:
                return ring & diggable
        return 0

    def _pick_prey(self, state: DynablasterState) -> Player:
        candidates: list[Seat] = []
        for seat, player in state.players.items():
            if seat != self._seat:
                candidates += [seat] * (_HUMAN_PREY_WEIGHT if player.role is Role.PLAYER else 1)
        self._prey, self._grudge_ends = self._rng.choice(candidates), state.tick + _GRUDGE_TICKS
        return state.players[self._prey]


def _bombs_set_by(seat: Seat, state: DynablasterState) -> int:
    count = 0
    for bomb in state.bombs.values():
        if bomb.owner == seat:
            count += 1
    return count


def _approach(here: Cell, posts: Cells, outlook: Outlook) -> _Route | None:
    """The way to a post. A long one is cut short, unless it would then end in danger."""
    forecast, tick = outlook.forecast, outlook.state.tick
    route = _find_route(here, posts, outlook.free, forecast, tick) if posts else None
    if route and len(route) > _LONGEST_CHASE_TICKS:
        start = route[-_LONGEST_CHASE_TICKS:]
        return route if forecast.doomed(tick) & ONLY[start[0]] else start
    return route


def _keep_safe(here: Cell, outlook: Outlook) -> _Route:
    """The way to the nearest safe cell. Mostly that is one step, which needs no search."""
    safe, tick = outlook.safe(), outlook.state.tick
    if near := [cell for cell in WITHIN_A_STEP[here] if safe & ONLY[cell]]:
        return [near[(tick + 1) % len(near)]]
    return _find_route(here, FLOOR, outlook.free, outlook.forecast, tick) or [here]


def _is_safe(route: _Route, here: Cell, outlook: Outlook) -> bool:
    if route[-1] != here and route[-1] - here not in _MOVES:  # Its last move was blocked.
        return False
    safe, tick = outlook.safe(), outlook.state.tick
    for cell in reversed(route):
        tick += 1
        if not safe & ONLY[cell]:
            if cell != here and cell in outlook.state.bombs:
                return False
            if outlook.forecast.at(tick)[0] & ONLY[cell]:
                return False
        here = cell
    return bool(safe & ONLY[here]) or not outlook.forecast.doomed(tick) & ONLY[here]


def _find_route(
    start: Cell, goals: Cells, free: Cells, forecast: Forecast, tick: int
) -> _Route | None:
    """The quickest way, waiting included, to a goal that no fire will reach afterwards."""
    reached, until = ONLY[start], 0
    layers: list[Cells] = []
    for now in range(tick + 1, tick + _SEARCH_TICKS):
        if now >= until:
            burning, doomed, until = forecast.at(now)
            unburnt, lasting_goals = FLOOR ^ burning, goals ^ goals & doomed
        reached |= beside(reached, STRIDE) & free
        if burning and not (reached := reached & unburnt):
            return None
        if arrived := reached & lasting_goals:
            return _trace_back(arrived, layers, now)
        layers.append(reached)
    return None


def _trace_back(arrived: Cells, layers: list[Cells], tick: int) -> _Route:
    cell = arrived.bit_length() - 1
    if arrived != ONLY[cell]:
        ends = members(arrived)
        cell = ends[tick % len(ends)]  # Any will do; always the same would drift to one corner.
    route = [cell]
    for layer in reversed(layers):
        if not layer & ONLY[cell]:
            cell = (BESIDE[cell] & layer).bit_length() - 1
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
