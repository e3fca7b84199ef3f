"""What a watcher is sent, live or in a replay: one `Scenery`, and then whole frames. No I/O.

A frame depends on no other, so any can be lost. That of most games holds a `Scene`. The fields
about cells are for games that bring their own artwork, and a cell is `y * (width + 1) + x`.
"""

from msgspec import Struct

from actors.storage.formats import GameState
from worlds.contract.cells import Cell
from worlds.contract.scene import Scene
from worlds.contract.world import Seat, Standing


class Scenery(Struct, omit_defaults=True):
    """What never changes."""

    kind: str
    terrain: list[str]
    tick_ms: int
    ticks: int | None = None


class Polls(Struct, gc=False):
    """How a polled bot has been answering."""

    outcome: str
    ms: int
    said: str
    misses: int


class FramePlayer(Struct, omit_defaults=True, gc=False):
    id: Seat
    name: str
    score: int
    cell: Cell | None
    built_in: bool = False
    dead: bool = False
    back_in: int | None = None  # Ticks.
    bombs: int | None = None
    polls: Polls | None = None


class Kill(Struct, gc=False):
    tick: int
    victim: Standing
    killer: Standing | None


class Frame(Struct, omit_defaults=True):
    tick: int
    state: GameState
    players: list[FramePlayer]
    scene: Scene | None = None
    bombs: list[tuple[Cell, int]] = []  # With the ticks until each explodes.
    fire: list[Cell] = []
    barriers: list[Cell] = []
    items: dict[str, list[Cell]] = {}  # By their signs.
    gold_left: int | None = None
    ms_left: int | None = None  # Of a timed game.
    kills: list[Kill] = []  # Those of the last few seconds, so that a lost frame loses none.
