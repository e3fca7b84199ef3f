"""What a watcher is sent, live or in a replay: one `Scenery`, and then whole frames. No I/O.

A cell is `y * (width + 1) + x`, as in the worlds. A frame depends on no other, so any can be lost.
"""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from actors.storage.formats import GameState, PollRecord
from worlds.arena.world import Arena
from worlds.contract.cells import Cell, holds, members
from worlds.contract.world import AnyWorld, Role, Seat
from worlds.dynablaster import board as dynablaster
from worlds.dynablaster.settings import Timing
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.world import Nuggets

_UNTIMED_TICK_MS = 120  # For a game whose ticks follow its players' keys.
_NUGGETS_ITEM = re.compile(rb"[*$:^1-9]")
_DYNABLASTER_TERRAIN = [
    "".join(
        "#" if holds(dynablaster.WALLS, dynablaster.cell_at(x, y)) else " "
        for x in range(dynablaster.WIDTH)
    )
    for y in range(dynablaster.HEIGHT)
]


class Scenery(Struct, omit_defaults=True):
    """What never changes."""

    kind: str
    terrain: list[str]
    tick_ms: int
    ticks: int | None = None


class Polls(Struct, gc=False):
    """How an arena bot has been answering."""

    outcome: str
    ms: int
    said: str
    misses: int

    @classmethod
    def of(cls, latest: PollRecord, misses: int) -> "Polls":
        return cls(latest.outcome, latest.ms, latest.start.decode(errors="replace"), misses)


class Figure(Struct, omit_defaults=True, gc=False):
    id: Seat
    name: str
    score: int
    cell: Cell | None
    built_in: bool = False
    dead: bool = False
    back_in: int | None = None  # Ticks.
    bombs: int | None = None
    polls: Polls | None = None


class Frame(Struct, omit_defaults=True):
    tick: int
    state: GameState
    players: list[Figure]
    bombs: list[tuple[Cell, int]] = []  # With the ticks until each explodes.
    fire: list[Cell] = []
    barriers: list[Cell] = []
    items: dict[str, list[Cell]] = {}  # By their sign on a Nuggets display.
    gold_left: int | None = None


def scenery_of(world: AnyWorld) -> Scenery:
    settings: Any = world.state.settings
    match world:
        case Arena():
            terrain = world.layout.terrain.decode().splitlines()
            return Scenery("arena", terrain, settings.tick_ms, settings.ticks)
        case Dynablaster():
            return Scenery("dynablaster", _DYNABLASTER_TERRAIN, settings.tick_ms)
        case Nuggets():
            return Scenery("nuggets", world.terrain.text.decode().splitlines(), _UNTIMED_TICK_MS)
    raise TypeError(f"the console cannot draw {type(world).__name__}")


def frame_of(world: AnyWorld, state: GameState, polls: Mapping[Seat, Polls]) -> Frame:
    frame = Frame(world.state.tick, state, [])
    match world:
        case Arena():
            _draw_arena(frame, world, polls)
        case Dynablaster():
            _draw_dynablaster(frame, world)
        case Nuggets():
            _draw_nuggets(frame, world)
    return frame


def _draw_arena(frame: Frame, world: Arena, polls: Mapping[Seat, Polls]) -> None:
    state = world.state
    for seat, one in state.players.items():
        figure = Figure(seat, one.name, one.score, one.cell, one.role is Role.BOT, one.cell is None)
        figure.polls = None if figure.built_in else polls.get(seat)
        frame.players.append(figure)
    frame.bombs = [(cell, bomb.countdown) for cell, bomb in state.bombs.items()]
    frame.fire = members(state.fire)


def _draw_dynablaster(frame: Frame, world: Dynablaster) -> None:
    state, fire = world.state, 0
    for seat, one in state.players.items():
        figure = Figure(seat, one.name, one.score, one.cell, one.role is Role.BOT, not one.alive)
        figure.bombs = one.bombs
        figure.back_in = None if one.alive else max(0, one.timer - state.tick)
        frame.players.append(figure)
    wait = Timing.of(state.settings).detonation - state.tick
    frame.bombs = [(cell, bomb.dead_at + wait) for cell, bomb in state.bombs.items()]
    for flame in state.flames:
        fire |= flame.cells
    frame.fire, frame.barriers = members(fire), members(state.barriers)


def _draw_nuggets(frame: Frame, world: Nuggets) -> None:
    for seat, one in world.state.players.items():
        frame.players.append(Figure(seat, one.name, one.purse, one.cell, one.is_bot))
    view = world.view(None)
    for item in _NUGGETS_ITEM.finditer(view.display.text, 0, len(world.terrain.text)):
        frame.items.setdefault(item[0].decode(), []).append(item.start())
    frame.gold_left = view.gold.remaining
