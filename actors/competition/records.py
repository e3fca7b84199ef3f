"""What is stored of a competition, a JSON document each. Released stores hold these shapes."""

import enum
from collections.abc import Callable
from functools import cached_property
from string import ascii_uppercase
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from actors.storage.store import StoreError

T = TypeVar("T")

VERSION = 2  # Only for a record that version 1 would misread.
PREFIX = "competition/"
LADDER = "ladder"  # In place of a tournament's id.


class Rating(Struct, frozen=True):
    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def shown(self) -> float:
        """What the bot is almost surely worth, so a lucky newcomer does not lead."""
        return self.mu - 3 * self.sigma


class Bot(Struct, frozen=True, kw_only=True, tag="bot"):
    """One that has signed up, or a built-in opponent. Withdrawing deletes it."""

    id: str
    name: str
    url: str
    stranger: bool
    key_hash: str = ""  # A built-in opponent has none.
    rating: Rating = Rating()
    won: int = 0
    drawn: int = 0
    lost: int = 0

    @property
    def document(self) -> str:
        return f"{PREFIX}bots/{self.id}"

    @property
    def built_in(self) -> bool:
        return not self.key_hash

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost


class Format(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Who meets whom in a tournament, and how often."""

    format: Literal["round_robin", "groups_knockout"] = "round_robin"
    rotations: Annotated[
        int, Meta(ge=1, le=100, description="How often each meeting goes through all seats.")
    ] = 1
    players_per_match: Annotated[
        int, Meta(ge=2, le=26, description="Outside the knockout, which is one against one.")
    ] = 2
    group_size: Annotated[int, Meta(ge=2, le=100, description="The most in a group.")] = 4
    advance: Annotated[int, Meta(ge=1, le=100, description="From each group.")] = 2
    matches_per_bot: Annotated[
        int, Meta(ge=1, le=100, description="The most that one bot plays at once.")
    ] = 2


TimeLimit = Annotated[int, Meta(ge=1, le=86_400, description="For a whole match.")]
TurnLimit = Annotated[int, Meta(ge=1, le=86_400, description="For one move, if play waits for it.")]


class Limits(Struct, frozen=True):
    time_limit_s: int
    turn_limit_s: int


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """A bot in a tournament."""

    id: str
    name: str
    url: str = ""  # Only for one that has not signed up, and only until the tournament ends.
    stranger: bool = False  # If so, the admin did not choose the URL.
    withdrew_in: int | None = None  # The first round that it cannot go through. 0 is the groups.


class TournamentState(enum.StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class Tournament(Struct, frozen=True, kw_only=True, dict=True, tag="tournament"):
    id: str
    name: str
    created_at: float
    seed: int
    settings: dict[str, Any]  # All of them, so that a change of the server's defaults is no matter.
    format: Format
    entries: list[Entry]
    groups: list[list[str]]  # A round robin has one.
    state: TournamentState = TournamentState.RUNNING
    winner: str | None = None
    unplayed: int = 0  # Once it has finished: the matches that withdrawals turned into byes.
    limits: Limits | None = None  # None in a game whose matches have a fixed length.

    @property
    def document(self) -> str:
        return tournament_document(self.id)

    @cached_property
    def names(self) -> dict[str, str]:
        return {entry.id: entry.name for entry in self.entries}


class Player(Struct, frozen=True, omit_defaults=True, gc=False):
    bot: str
    name: str
    absent: bool = False  # It had withdrawn.
    score: int = 0
    rating_change: float | None = None
    seat: str = ""  # Only where seats are not the letters from A.
    forfeited: bool = False  # It held the game up.


class MatchState(enum.StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    FINISHED = "finished"
    VOID = "void"


class Match(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag="match"):
    series: str  # Its tournament's id, or `LADDER`.
    number: int
    players: list[Player]  # In the order of their seats.
    seed: int
    round: int = 0  # Of the knockout, from 1.
    table: int = 0  # Which group, or which tie of that round.
    state: MatchState = MatchState.PENDING
    game: str | None = None  # Stored before the game starts, so that none is played twice.
    ticks: int = 0  # A game that ends sooner does not count.
    attempts: int = 0
    ended_at: float | None = None
    note: str = ""
    stopped: str = ""  # At which limit. Stored before the game is ended, which then counts.

    @property
    def document(self) -> str:
        return match_document(self.series, self.number)

    @property
    def ended(self) -> bool:
        return self.state in (MatchState.FINISHED, MatchState.VOID)

    @property
    def seats(self) -> list[str | None]:
        """Of each player. The absent have none."""
        letters = iter(ascii_uppercase)
        return [None if one.absent else one.seat or next(letters) for one in self.players]


Record = Bot | Tournament | Match


def tournament_document(tournament_id: str) -> str:
    return f"{PREFIX}tournaments/{tournament_id}"


def matches_prefix(series: str) -> str:
    return f"{PREFIX}matches/{series}/"


def match_document(series: str, number: int) -> str:
    return f"{matches_prefix(series)}{number:012d}"


class _Document(Struct):
    version: int
    record: msgspec.Raw


_read_document = msgspec.json.Decoder(_Document).decode
_read_record: Callable[[msgspec.Raw], Record] = msgspec.json.Decoder(Record).decode


def wrap(record: Struct, version: int) -> bytes:
    return msgspec.json.encode({"version": version, "record": record})


def unwrap(name: str, data: bytes, version: int, read: Callable[[msgspec.Raw], T]) -> T:
    try:
        document = _read_document(data)
        if document.version > version:
            raise StoreError(f"the stored {name} is from a newer release")
        return read(document.record)
    except (msgspec.DecodeError, UnicodeError):
        raise StoreError(f"the stored {name} cannot be read") from None


def encode(record: Record) -> bytes:
    is_new = isinstance(record, Tournament) and any(
        entry.withdrew_in is not None for entry in record.entries
    )
    return wrap(record, VERSION if is_new else 1)


def decode(name: str, data: bytes) -> Record:
    return unwrap(name, data, VERSION, _read_record)
