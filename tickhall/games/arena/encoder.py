"""An arena as arrays: rows, columns, and planes for walls, fire, bombs, players and oneself."""

from functools import lru_cache
from math import prod
from typing import Any

from numpy import ndarray

from protocols.arena.codec import read_request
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
from worlds.arena.world import STAND, Arena
from worlds.contract.cells import Cells, members

_WALL, _FIRE, _BOMB, _PLAYERS, _SELF = range(_PLANES := 5)
_CACHE_BYTES = 1 << 20  # For each map.
_RECEIVER = "@"  # A request does not name its receiver, so this stands for its letter.


class _Ground:
    """What one map's observations start from."""

    def __init__(self, terrain: bytes) -> None:
        rows = terrain.splitlines()
        self.shape = len(rows), len(rows[0]), _PLANES
        self.places = places_in(self.shape)
        self.walls = bytearray(prod(self.shape))
        for cell, sign in enumerate(terrain):
            if sign == ord("#"):
                self.walls[self.places[_WALL][cell]] = 1
        self.burning = lru_cache(maxsize=_CACHE_BYTES // len(self.walls))(self._burning)

    def _burning(self, fire: Cells) -> bytearray:
        planes, places = self.walls.copy(), self.places[_FIRE]
        for cell in members(fire):
            planes[places[cell]] = 1
        return planes


_ground_of = lru_cache(maxsize=8)(_Ground)


class ArenaEncoder(Encoder[Arena]):
    ends_on_time = True
    actions = (None, *"LRUD123456789")
    high = (1, 1, 9, 26, 1)

    def __init__(self, world: Arena) -> None:
        super().__init__(world)
        self._ground = _ground_of(world.layout.terrain)

    def seat(self, seats: Seats) -> None:
        players, size = self.world.state.players, len(self._ground.walls)
        self._everyone, self._shape = list(players.values()), (len(seats), *self._ground.shape)
        self._seated = [
            (agent, players[seat], index, index * size) for index, (agent, seat) in enumerate(seats)
        ]

    def observe(self) -> Observations:
        state, ground, seen = self.world.state, self._ground, {}
        _, _, bomb_at, players_at, self_at = ground.places
        planes = (ground.burning(state.fire) if state.fire else ground.walls).copy()
        for cell in (bombs := state.bombs):
            planes[bomb_at[cell]] = bombs[cell].countdown
        for player in self._everyone:
            if (here := player.cell) is not None:
                planes[players_at[here]] += 1
        planes *= len(self._seated)
        arrays: Array = ndarray(self._shape, BYTE, planes)
        for agent, player, index, start in self._seated:
            if (here := player.cell) is None:  # The dead are sent nothing.
                planes[start : start + len(ground.walls)] = ground.walls
            else:
                planes[start + self_at[here]] = 1
            seen[agent] = arrays[index]
        return seen

    def translator(self) -> Translator:
        return _Translator(self.actions)


class _Translator(Translator):
    def read(self, message: Message) -> Array:
        board = read_request(as_bytes(message), _RECEIVER)
        ground = _ground_of(board.layout.terrain)
        planes = ground.burning(board.fire).copy()
        for bomb in board.bombs:
            planes[ground.places[_BOMB][bomb.cell]] = bomb.countdown
        for cell in board.players.values():
            planes[ground.places[_PLAYERS][cell]] += 1
        planes[ground.places[_SELF][board.players[_RECEIVER]]] = 1
        return ndarray(ground.shape, BYTE, planes)

    def _write(self, action: Any) -> str:
        return action or STAND
