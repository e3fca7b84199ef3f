"""What the matchmaker is asked and answers, within a node and between nodes."""

import enum

from msgspec import Struct


class Place(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """One person's request for a match."""

    id: str
    kind: str
    since: float  # By the wall clock.
    rating: float
    name: str = ""
    player: str = ""  # A known player's id.
    seat_key: str = ""  # Hashed. It tells an anonymous client's sockets from other people's.
    address: str = ""  # Empty if it is exempt from limits.
    party: str = ""  # The hash of its code.
    party_size: int = 1

    @property
    def person(self) -> str:
        return self.player or self.seat_key or self.id


class Match(Struct, frozen=True, gc=False):
    game_id: str
    invitation: str


class PlaceState(enum.StrEnum):
    WAITING = "waiting"
    GATHERING = "gathering"  # Some of its party have yet to come.
    PLAYING = "playing"  # Its player still has a seat in their last match.
    MATCHED = "matched"
    CANCELLED = "cancelled"


class Cause(enum.StrEnum):
    """Why a place ended with no match."""

    LEFT = "left"
    SILENT = "silent"
    REPLACED = "replaced"
    TIMED_OUT = "timed_out"
    QUEUE_FULL = "queue_full"
    ADDRESS_FULL = "address_full"
    PARTY_FULL = "party_full"
    PARTY_SIZE = "party_size"

    @property
    def text(self) -> str:
        return _TEXTS[self]


_TEXTS = {
    Cause.LEFT: "you left the queue",
    Cause.SILENT: "you were out of touch for too long",
    Cause.REPLACED: "you joined a queue from somewhere else",
    Cause.TIMED_OUT: "no match was found in time",
    Cause.QUEUE_FULL: "the queue is full (matchmaking.max_waiting)",
    Cause.ADDRESS_FULL: "your address has too many waiting (matchmaking.max_waiting_per_address)",
    Cause.PARTY_FULL: "the party is full",
    Cause.PARTY_SIZE: "the rest of the party gave another party_size",
}

Outcome = Match | Cause


class Status(Struct, frozen=True):
    place: Place
    state: PlaceState
    waited_s: float
    party: list[str]  # The names of those who have come.
    outcome: Outcome | None = None


class Join(Struct, frozen=True):
    """For a client that will `Look` again and again. The answer is a `Status`."""

    place: Place


class Look(Struct, frozen=True):
    """The answer is a `Status`, or None if there is no such place. So is that to `Leave`."""

    place_id: str


class Leave(Struct, frozen=True):
    place_id: str


class Count(Struct, frozen=True):
    kind: str


class Sync(Struct, frozen=True, tag="SyncPlaces"):
    """What has changed among one node's waiting sockets. It is safe to send twice."""

    agent: str
    joined: list[Place] = []
    gone: list[str] = []  # They have left, or have had their outcome.


class Synced(Struct, frozen=True):
    session: str  # If it changes, the matchmaker has lost the agent's places.
    outcomes: dict[str, Outcome]


Request = Join | Look | Leave | Count | Sync
