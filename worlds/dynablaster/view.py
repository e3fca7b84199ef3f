"""What players see of the board: cells, each with all the objects on it."""

from typing import Literal

from msgspec import Struct

from worlds.contract.cells import Cell, Cells, members
from worlds.contract.world import Role
from worlds.dynablaster.board import HEIGHT, STRIDE, WALLS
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
    objects: list[Thing]


class Frame(Struct, frozen=True, gc=False):
    squares: list[Square]
    whole: bool


_POINTS = [Point(cell % STRIDE, cell // STRIDE) for cell in range(STRIDE * HEIGHT)]
_WALL, _BARRIER = Thing("Wall", "LIVE"), Thing("Barrier", "LIVE")


def describe(state: DynablasterState, cells: Cells) -> list[Square]:
    """The whole content of each of these cells, players last."""
    content: dict[Cell, list[Thing]] = {cell: [] for cell in members(cells)}
    if solid := cells & (WALLS | state.barriers):
        for cell in members(solid):
            content[cell].append(_WALL if WALLS >> cell & 1 else _BARRIER)
    for cell, bomb in state.bombs.items():
        if cell in content:
            content[cell].append(Thing("Bomb", "LIVE" if bomb.live else "DEAD", bomb.owner))
    for flame in state.flames:
        if burning := flame.cells & cells:
            fire = Thing("Fire", "LIVE", flame.owner)
            for cell in members(burning):
                content[cell].append(fire)
    for seat, player in state.players.items():
        if player.cell in content:
            content[player.cell].append(
                Thing(
                    "AIPlayer" if player.role is Role.BOT else "Player",
                    "LIVE" if player.alive else "DEAD",
                    None,
                    seat,
                    player.bombs,
                    player.score,
                )
            )
    return [Square(_POINTS[cell], things) for cell, things in content.items()]
