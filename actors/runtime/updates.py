"""What a world actor sends to its clients, besides the updates of the game's own rules."""

import enum
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from actors.storage.formats import GameState, Holder, Room
from worlds.contract.world import Role, Seat, Standing

CANNOT_SHOW = "the server cannot show you this game; see its log"


class Reason(enum.Enum):
    """Why a client's link, or a whole game, has ended. The values are shown to clients."""

    REFUSED = "refused"
    LEFT = "you left the game"
    REMOVED = "the operator removed you from the game"
    UNSEATED = "you are out of the game"
    REPLACED = "another connection took your seat"
    FINISHED = "the game has ended"
    FAILED = "the game ended with an error on the server"
    SHUTDOWN = "the server is shutting down"


class RoomStatus(Struct, frozen=True):
    """A waiting room at one moment. Times are on trio's clock."""

    terms: Room
    roles: Mapping[Seat, Role]
    can_start: bool
    starts_at: float | None  # Once the countdown has begun.
    closes_at: float


class Summary(Struct, frozen=True, gc=False):
    """All that other tasks know of a game. Its actor publishes a new one after each turn."""

    state: GameState  # Never an ended one: that is for the store to say.
    tick: int
    players: tuple[Standing, ...]
    started: bool
    paused_by_operator: bool
    resumed_at: float  # When the last pause ended.
    note: str  # See `Record`, for this and the next.
    bindings: Mapping[Seat, str]
    ending: Reason | None  # None while the game is live.
    cut_short: bool  # Whether it was told to end, and did not end by its rules.
    room: RoomStatus | None = None  # Until play starts, in a game with a waiting room.
    holders: tuple[Holder, ...] = ()
    is_full: bool = False
    occupants: Mapping[Seat, str] = {}

    def occupant(self, seat: Seat) -> str | None:
        """It changes whenever the seat changes hands. None if the seat is empty."""
        return occupant_of(seat, self.players, self.occupants)


def occupant_of(
    seat: Seat, players: Sequence[Standing], occupants: Mapping[Seat, str]
) -> str | None:
    """One who was seated by the rules, or by an older release, is known only by name."""
    name = next((one.name for one in reversed(players) if one.id == seat), None)
    return None if name is None else occupants.get(seat) or f"{zlib.crc32(name.encode()):08x}"


class Dismissal(Struct, frozen=True):
    """The last message that a client gets."""

    reason: Reason
    text: str


class View(Struct, frozen=True, gc=False):
    """All that one seat, or an onlooker, sees at one moment."""

    view: Any
    summary: Summary
    roles: Mapping[Seat, Role]
    can_act: bool


class Question(Struct, frozen=True):
    """Asks a seat for an action."""

    view: Any
    tick: int
    deadline: float
    for_this_tick: bool = True  # If so, an answer that misses the coming tick counts for none.


class Drawing(Struct, frozen=True, gc=False):
    """A game as watchers are shown it, encoded."""

    scenery: bytes  # What never changes. Only a watcher's first drawing has it.
    frame: bytes
