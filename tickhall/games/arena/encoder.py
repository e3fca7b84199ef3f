"""An arena as arrays: rows, columns, and a plane each for walls, fire, bombs, rivals and oneself."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from protocols.arena.codec import read_request
from tickhall.env.encoder import BYTE, Array, Encoder, Message, Translator, as_bytes
from worlds.arena.world import STAND, Arena
from worlds.contract.cells import Cells, members
from worlds.contract.world import Seat

_WALL, _FIRE, _BOMB, _RIVALS, _SELF = range(_PLANES := 5)
_RECEIVER = "@"  # A request does not name its receiver, so this stands for its letter.


class _Ground:
    """What one map's observations start from."""

    def __init__(self, terrain: bytes) -> None:
        rows = terrain.splitlines()
        self.shape = len(rows), len(rows[0]), _PLANES
        stride = len(rows[0]) + 1
        self.places = [(cell - cell // stride) * _PLANES for cell in range(len(terrain))]
        walls = np.zeros(self.shape, BYTE)
        walls[..., _WALL] = [[sign == ord("#") for sign in row] for row in rows]
        self.walls = walls.tobytes()
        self.burning = lru_cache(maxsize=256)(self._burning)

    def _burning(self, fire: Cells) -> bytes:
        planes, places = bytearray(self.walls), self.places
        for cell in members(fire):
            planes[places[cell] + _FIRE] = 1
        return bytes(planes)


_ground_of = lru_cache(maxsize=8)(_Ground)


class ArenaEncoder(Encoder[Arena]):
    ends_on_time = True
    actions = (None, *"LRUD123456789")
    high = (1, 1, 9, 25, 1)

    def __init__(self, world: Arena) -> None:
        super().__init__(world)
        self._ground = _ground_of(world.layout.terrain)

    def observe(self, seats: Sequence[Seat]) -> Iterable[Array]:
        """It writes bytes, since each call on numpy costs as much as dozens of them."""
        state, ground = self.world.state, self._ground
        places, players, walls = ground.places, state.players, ground.walls
        shared = bytearray(ground.burning(state.fire) if state.fire else walls)
        for cell, bomb in state.bombs.items():
            shared[places[cell] + _BOMB] = bomb.countdown
        for player in players.values():
            if player.cell is not None:
                shared[places[player.cell] + _RIVALS] += 1
        planes, start, size = shared * len(seats), 0, len(walls)
        for seat in seats:
            if (here := players[seat].cell) is None:  # The dead are sent nothing.
                planes[start : start + size] = walls
            else:
                place = start + places[here]
                planes[place + _RIVALS] -= 1
                planes[place + _SELF] = 1
            start += size
        return np.ndarray((len(seats), *ground.shape), BYTE, planes)

    def translator(self) -> Translator:
        return _Translator(self.actions)


class _Translator(Translator):
    def read(self, message: Message) -> Array:
        board = read_request(as_bytes(message), _RECEIVER)
        ground = _ground_of(board.layout.terrain)
        planes = bytearray(ground.burning(board.fire))
        for bomb in board.bombs:
            planes[ground.places[bomb.cell] + _BOMB] = bomb.countdown
        for letter, cell in board.players.items():
            planes[ground.places[cell] + (_SELF if letter == _RECEIVER else _RIVALS)] += 1
        return np.ndarray(ground.shape, BYTE, planes)

    def _write(self, action: Any) -> str:
        return action or STAND
