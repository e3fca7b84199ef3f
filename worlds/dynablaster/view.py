"""What players see of the board: cells, each with all the objects on it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from worlds.contract.cells import Cell, members
from worlds.contract.world import Role
from worlds.dynablaster.board import BOARD, HEIGHT, ONLY, STRIDE, WALLS
from worlds.dynablaster.state import DynablasterState


class Thing(Struct, frozen=True, gc=False, omit_defaults=True, rename="camel"):
    type: Literal["Wall", "Barrier", "Bomb", "Fire", "Player", "AIPlayer"]
    state: Literal["LIVE", "DEAD"]
    owner: str | None = None
    id: str | None = None
    bomb_count: int | None = None
    score: int | None = None


class Point(Struct, frozen=True, gc=False):
    x: int
    y: int


class Square(Struct, frozen=True, gc=False):
    point: Point
    objects: Sequence[Thing]


class Frame(Struct, frozen=True, gc=False):
    squares: list[Square]
    whole: bool


_POINTS = [Point(cell % STRIDE, cell // STRIDE) for cell in range(STRIDE * HEIGHT)]
_WALL, _BARRIER = (Thing("Wall", "LIVE"),), (Thing("Barrier", "LIVE"),)
_EMPTY = [Square(point, ()) for point in _POINTS]
_Content = dict[Cell, tuple[Thing, ...]]
_BARE_BOARD: _Content = {cell: _WALL if WALLS >> cell & 1 else () for cell in members(BOARD)}
_BOT = Role.BOT  # An enum's members are slow to look up.


def whole_frame(state: DynablasterState) -> Frame:
    content = _BARE_BOARD | dict.fromkeys(members(state.barriers), _BARRIER)
    return Frame(_describe(state, content), True)


def change_frame(state: DynablasterState, cells: Iterable[Cell]) -> Frame:
    """A cell that has changed holds neither a wall nor, any longer, a barrier."""
    return Frame(_describe(state, dict.fromkeys(sorted(cells), ())), False)


def _describe(state: DynablasterState, content: _Content) -> list[Square]:
    """Adds the bombs, fire and players that are on these cells, in that order."""
    for cell in state.bombs:
        if cell in content:
            bomb = state.bombs[cell]
            content[cell] += (Thing("Bomb", "LIVE" if bomb.live else "DEAD", bomb.owner),)
    for flame in state.flames:
        burning, fire = flame.cells, (Thing("Fire", "LIVE", flame.owner),)
        for cell in content:
            if burning & ONLY[cell]:
                content[cell] += fire
    for seat, player in state.players.items():
        if player.cell in content:
            content[player.cell] += (
                Thing(
                    "AIPlayer" if player.role is _BOT else "Player",
                    "LIVE" if player.alive else "DEAD",
                    None,
                    seat,
                    player.bombs,
                    player.score,
                ),
            )
    return [
        Square(_POINTS[cell], things) if things else _EMPTY[cell]
        for cell, things in content.items()
    ]
