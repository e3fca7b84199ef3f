"""All that a Dynablaster game remembers. Times are tick numbers."""

import enum

from msgspec import Struct

from worlds.contract.cells import Cell, Cells
from worlds.contract.world import Role, Seat, Standing, State
from worlds.dynablaster.board import STRIDE
from worlds.dynablaster.settings import DynablasterSettings


class Action(enum.IntEnum):
    """A move's value is how far it goes, in cell numbers."""

    BOMB = 0
    LEFT = -1
    RIGHT = 1
    UP = -STRIDE
    DOWN = STRIDE


class Player(Struct, gc=False):
    name: str
    role: Role
    home: Cell
    cell: Cell
    bombs: int
    alive: bool = False
    timer: int = 0  # When the living get one more bomb, and when the dead come back.
    score: int = 0
    held_move: Action | None = None


class Bomb(Struct, gc=False):
    owner: Seat
    dead_at: int
    live: bool = True
    on_loan: bool = True  # False once a respawn has reset the owner's bombs.


class Flame(Struct, gc=False):
    owner: Seat
    cells: Cells
    out_at: int


class Death(Struct, frozen=True, gc=False):
    """For those who watch. It is no part of the state, and nothing depends on it."""

    tick: int
    victim: Standing
    killer: Standing | None  # The victim, for a suicide. None if the flame's owner has left.


class DynablasterState(State, kw_only=True):
    settings: DynablasterSettings
    barriers: Cells
    players: dict[Seat, Player] = {}
    bombs: dict[Cell, Bomb] = {}
    flames: list[Flame] = []
    departed: list[Standing] = []
    last_id: int = 0
