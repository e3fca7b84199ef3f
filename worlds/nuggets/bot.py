"""A built-in player. It fetches the nearest gold that it has seen, and otherwise explores.

It plans a route over what it remembers and keeps to it, so most moves cost a few look-ups.
"""

from collections.abc import Sequence
from string import ascii_uppercase

from worlds.contract.cells import Cell, Cells
from worlds.contract.rng import Rng
from worlds.contract.world import Seat
from worlds.nuggets.news import Observation
from worlds.nuggets.signs import FOOD, PILE, SELF, TREASURE
from worlds.nuggets.state import Key
from worlds.nuggets.terrain import DIRECTIONS

_PRIZES = bytes((PILE, TREASURE, FOOD))
_OPEN = b".#" + _PRIZES
_PLAYERS = ascii_uppercase.encode()
_DAWDLE_ONE_IN = 4  # When a player is in the way. Two bots must not dodge in step for ever.
_BYTES_A_PLAN = 12_000  # On a larger map plans are dear, so bots spread them over several turns.


def _table(signs: bytes) -> bytes:
    return bytes(ord("1" if sign in signs else "0") for sign in range(256))


_IS_PRIZE, _IS_OPEN, _IS_PLAYER = _table(_PRIZES), _table(_OPEN + bytes([SELF])), _table(_PLAYERS)
_IS_SET, _IS_NEWLINE = _table(b"\xff"), _table(b"\n")


def _cells(text: bytes, table: bytes) -> Cells:
    return int(text.translate(table)[::-1], 2)


def _spread(cells: Cells, stride: int) -> Cells:
    cells |= cells << 1 | cells >> 1
    return cells | cells << stride | cells >> stride


class NuggetsBot:
    def __init__(self, seat: Seat, seed: int) -> None:
        self._rng = Rng(seed ^ ord(seat))
        self._grid = self._seen = self._spots = self._prizes = 0
        self._route: list[Cell] = []  # From the goal back to where the bot last stood.
        self._fetching = False
        self._prizes_in_sight = False

    def decide(self, observation: Observation, /) -> Sequence[Key]:
        route = self._route
        if len(route) > 1 and route[-2] == observation.cell:
            route.pop()
        if not self._route_holds(observation):
            is_blocked = len(route) > 1 and observation.picture[route[-2]] in _PLAYERS
            if is_blocked and self._rng.below(_DAWDLE_ONE_IN) == 0:
                return ()
            if self._rng.below(1 + len(observation.picture) // _BYTES_A_PLAN):
                return ()
            self._remember(observation)
            self._route = route = self._plan(observation)
        if len(route) < 2:
            return ()
        step, stride = route[-2] - route[-1], observation.stride
        return [next(key for key, (y, x) in DIRECTIONS.items() if y * stride + x == step)]

    def _route_holds(self, seen: Observation) -> bool:
        route, picture = self._route, seen.picture
        if len(route) < 2 or route[-1] != seen.cell or picture[route[-2]] not in _OPEN:
            return False
        if self._fetching:
            return not seen.sees[route[0]] or picture[route[0]] in _PRIZES
        return self._prizes_in_sight or not any(sign in picture for sign in _PRIZES)

    def _remember(self, seen: Observation) -> None:
        picture, in_sight = seen.picture, _cells(seen.sees, _IS_SET)
        self._grid = self._grid or ((1 << len(picture)) - 1) ^ _cells(picture, _IS_NEWLINE)
        prizes = _cells(picture, _IS_PRIZE)
        self._prizes_in_sight = prizes != 0
        self._prizes = self._prizes & ~in_sight | prizes
        self._spots = self._spots & ~in_sight | _cells(picture, _IS_OPEN) & in_sight
        self._seen |= in_sight

    def _plan(self, seen: Observation) -> list[Cell]:
        stride, here = seen.stride, 1 << seen.cell
        players = _cells(seen.picture, _IS_PLAYER)
        spots = self._spots
        self._spots |= players  # They bar this route, but they will have moved on by the next.
        frontier = _spread(self._grid & ~self._seen, stride) & spots & ~here
        rings, unreached = [here], spots & ~here
        while not rings[-1] & self._prizes and (ring := _spread(rings[-1], stride) & unreached):
            rings.append(ring)
            unreached ^= ring
            if ring & frontier and not self._prizes:
                break
        self._fetching = rings[-1] & self._prizes != 0
        if self._fetching:
            return self._trace(rings, self._prizes, stride)
        for length, ring in enumerate(rings, 1):
            if ring & frontier:
                return self._trace(rings[:length], frontier, stride)
        # Players bar every way. Push at one, which some rules allow, or else make way.
        if (neighbours := _spread(here, stride) & players) and self._rng.below(2):
            return self._trace([here, neighbours], players, stride)
        return self._trace(rings[: self._rng.between(1, len(rings)) + 1], spots, stride)

    def _trace(self, rings: list[Cells], goals: Cells, stride: int) -> list[Cell]:
        """A way back from a goal in the last ring, through one cell of each ring."""
        route = []
        for ring in reversed(rings):
            options = ring & goals
            one = options & -options if self._rng.below(2) else options
            route.append(one.bit_length() - 1)
            goals = _spread(1 << route[-1], stride)
        return route
