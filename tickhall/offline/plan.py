"""What a simulation is to play, and the messages between it and its worker processes."""

import enum
import hashlib

from msgspec import Struct

from actors.runtime.kind import Entrant
from tickhall.offline.game import is_built_in
from worlds.contract.world import Seat


class Plan(Struct, frozen=True):
    """Games are numbered from 0. Each seed is played in every rotation of the entrants."""

    game: str
    settings: dict[str, object]  # Changes to the game's defaults.
    entrants: list[Entrant]  # In place of a URL, each may name a function or a built-in bot.
    first_seed: int
    games: int
    deadline_ms: int
    max_turns: int | None = None

    def seed_of(self, number: int) -> int:
        return self.first_seed + number // len(self.entrants)

    def rotation_of(self, number: int) -> int:
        return number % len(self.entrants)

    def order_of(self, number: int) -> list[int]:
        """The entrants' indexes, in the order of joining."""
        count = len(self.entrants)
        return [(number + place) % count for place in range(count)]

    def id_of(self, number: int) -> str:
        """It does not show the seed, which foretells the game."""
        name = f"{self.game} {self.seed_of(number)} {self.rotation_of(number)}"
        return hashlib.blake2b(name.encode(), digest_size=8).hexdigest()

    @property
    def subject(self) -> int:
        """The entrant whose losses are kept: the first that is the user's own."""
        own = (i for i, one in enumerate(self.entrants) if not is_built_in(one.url))
        return next(own, 0)


class Cause(enum.StrEnum):
    """Why a bot lost a move."""

    RAISED = "raised"
    LATE = "late"
    CRASHED = "crashed"
    INVALID = "invalid"
    REFUSED = "refused"
    BAD_STATUS = "bad_status"
    NOT_ASKED = "not_asked"  # It had used up the time that one game allows for failures.


class Fault(Struct):
    """The moves that one bot lost by one cause, and the first of them."""

    entrant: int
    cause: Cause
    seed: int
    seat: Seat
    tick: int
    detail: str
    traceback: str
    count: int = 1


class Kill(Struct, frozen=True):
    """A call that a worker did not outlive. The game is played again without it."""

    entrant: int
    turn: int
    cause: Cause
    detail: str
    traceback: str


class Job(Struct, frozen=True):
    number: int
    keep_above: int | None  # A loss by a greater margin needs its replay.
    kills: list[Kill]


class Ready(Struct, tag=True):
    """A worker has loaded the bots."""


class Played(Struct, tag=True):
    number: int
    scores: list[int]  # By entrant.
    own_bots_scores: list[int]
    seat: Seat  # The subject's,
    lost_by: int  # and how far it is behind the best score.
    was_stopped: bool
    faults: list[Fault]
    silent: list[int]  # Entrants that were given up on, or never answered in time.
    replay: bytes | None


class Failure(Struct, tag=True):
    """Why a simulation cannot go on."""

    reason: str
    traceback: str = ""
    is_usage: bool = False  # Whether the command itself was wrong.


class Failed(Exception):
    def __init__(self, reason: str, traceback: str = "", *, is_usage: bool = False) -> None:
        super().__init__(reason)
        self.failure = Failure(reason, traceback, is_usage)
