"""A Dynablaster board as arrays. Frames do not say how long a fuse is, and so neither do these."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from numpy import ndarray, zeros

from protocols.dynablaster.codec import Envelope, write_command
from tickhall.env.encoder import (
    BYTE,
    Array,
    Encoder,
    Message,
    Observations,
    Seats,
    Translator,
    as_bytes,
    places_in,
)
from worlds.contract.cells import Cells, members
from worlds.dynablaster.board import HEIGHT, WALLS, WIDTH
from worlds.dynablaster.state import Action
from worlds.dynablaster.view import Thing
from worlds.dynablaster.world import Dynablaster

_PLANES = 8
_WALL, _BARRIER, _FIRE, _LIVE_BOMB, _DEAD_BOMB, _PLAYERS, _SELF, _IN_HAND = range(_PLANES)
_SHAPE = HEIGHT, WIDTH, _PLANES
_PLACES = places_in(_SHAPE)
_LIVE_AT, _DEAD_AT, _PLAYERS_AT, _SELF_AT = _PLACES[_LIVE_BOMB:_IN_HAND]
_MOST_IN_HAND = 255


_members = lru_cache(maxsize=4096)(members)  # Flames have only so many shapes.


def _flip(planes: bytearray, plane: int, cells: Cells) -> None:
    places = _PLACES[plane]
    for cell in _members(cells):
        planes[places[cell]] ^= 1


_flip(_WALLS := bytearray(HEIGHT * WIDTH * _PLANES), _WALL, WALLS)


class DynablasterEncoder(Encoder[Dynablaster]):
    settings = {"max_bots": 0}  # The caller names the opponents.
    ends_on_time = True
    actions = (None, Action.LEFT, Action.RIGHT, Action.UP, Action.DOWN, Action.BOMB)
    high = (1, 1, 1, 1, 1, 4, 1, _MOST_IN_HAND)

    def __init__(self, world: Dynablaster) -> None:
        super().__init__(world)
        self._ground = _WALLS.copy()  # With these barriers and this fire, which seldom change.
        self._barriers = self._fire = 0

    def seat(self, seats: Seats) -> None:
        players = self.world.state.players
        self._everyone, self._shape = list(players.values()), (len(seats), *_SHAPE)
        self._seated = [
            (agent, players[seat], index, index * len(_WALLS))
            for index, (agent, seat) in enumerate(seats)
        ]

    def observe(self) -> Observations:
        state, fire, seen = self.world.state, 0, {}
        for flame in state.flames:
            fire |= flame.cells
        if fire != self._fire:
            _flip(self._ground, _FIRE, fire ^ self._fire)
            self._fire = fire
        if state.barriers != self._barriers:
            _flip(self._ground, _BARRIER, state.barriers ^ self._barriers)
            self._barriers = state.barriers
        planes = self._ground.copy()
        for player in self._everyone:
            if player.alive:
                planes[_PLAYERS_AT[player.cell]] += 1
        for cell in (bombs := state.bombs):
            planes[(_LIVE_AT if bombs[cell].live else _DEAD_AT)[cell]] = 1
        planes *= len(self._seated)
        arrays: Array = ndarray(self._shape, BYTE, planes)
        for agent, player, index, start in self._seated:
            if player.alive:
                planes[own := start + _SELF_AT[player.cell]] = 1
                if in_hand := player.bombs:  # Its plane is the next.
                    planes[own + 1] = in_hand if in_hand < _MOST_IN_HAND else _MOST_IN_HAND
            seen[agent] = arrays[index]
        return seen

    def translator(self) -> Translator:
        return _Translator(self.actions)


class _Translator(Translator):
    """It keeps the board, since most frames hold only the cells that have changed."""

    def __init__(self, actions: Sequence[Any]) -> None:
        super().__init__(actions)
        self._cells: dict[tuple[int, int], Sequence[Thing]] = {}
        self._seat: str | None = None

    def read(self, message: Message) -> Array | None:
        frame = msgspec.json.decode(as_bytes(message), type=Envelope)
        if not frame.objects:
            return None
        cells = {(one.point.y, one.point.x): one.objects for one in frame.objects}
        if not all(0 <= y < HEIGHT and 0 <= x < WIDTH for y, x in cells):
            raise ValueError("the frame has a point that is off the board")
        self._cells |= cells
        self._seat = frame.player_id or self._seat or self._only_human()
        planes = zeros(_SHAPE, BYTE)
        for place, things in self._cells.items():
            for thing in things:
                self._mark(planes[place], thing)
        return planes

    def _only_human(self) -> str | None:
        ids = [one.id for things in self._cells.values() for one in things if one.type == "Player"]
        if len(ids) != 1:
            raise ValueError("the frame does not say who you are; connect with ?seat=KEY")
        return ids[0]

    def _mark(self, cell: Array, thing: Thing) -> None:
        is_live = thing.state == "LIVE"
        if thing.type == "Bomb":
            cell[_LIVE_BOMB if is_live else _DEAD_BOMB] = 1
        elif thing.id is None:
            cell[{"Wall": _WALL, "Barrier": _BARRIER, "Fire": _FIRE}[thing.type]] = 1
        elif is_live:
            cell[_PLAYERS] += 1
            if thing.id == self._seat:
                cell[_SELF], cell[_IN_HAND] = 1, min(thing.bomb_count or 0, _MOST_IN_HAND)

    def _write(self, action: Any) -> str | None:
        return None if action is None else write_command(f"ACT_{action.name}")
