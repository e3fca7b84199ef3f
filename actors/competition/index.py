"""What is stored beside tournaments, so that ended ones need not be read whole.

All of it can be made again from the records. A release that knows no index reads none of these
prefixes, and what it does meanwhile is made good later: see `upkeep.py`.
"""

import msgspec
from msgspec import Struct

from actors.competition.records import PREFIX, Match, unwrap, wrap

VERSION = 1
MANIFESTS = f"{PREFIX}manifests/"

Ending = tuple[int, int]  # When a match ended, in Unix microseconds, and its number.


def ending_of(match: Match) -> Ending:
    return round((match.ended_at or 0) * 1e6), match.number


class Summary(Struct, frozen=True):
    matches_done: int
    first_ended_us: int
    last_ended_us: int


class Manifest(Struct, frozen=True, tag="manifest"):
    """Says that documents may exist under a tournament's id. With no such tournament, they go."""

    id: str
    last_match: int  # No match has a higher number.
    summary: Summary | None = None  # Set once the tournament has ended and is indexed.

    @property
    def document(self) -> str:
        return f"{MANIFESTS}{self.id}"


class BotIndex(Struct, frozen=True, tag="bot_index"):
    """One bot's matches in an ended tournament, oldest first."""

    endings: list[Ending]


def bot_indexes_prefix(tournament_id: str) -> str:
    return f"{PREFIX}bot-indexes/{tournament_id}/"


_read_manifest = msgspec.json.Decoder(Manifest).decode
_read_bot_index = msgspec.json.Decoder(BotIndex).decode


def encode(record: Manifest | BotIndex) -> bytes:
    return wrap(record, VERSION)


def decode_manifest(name: str, data: bytes) -> Manifest:
    return unwrap(name, data, VERSION, _read_manifest)


def decode_bot_index(name: str, data: bytes) -> BotIndex:
    return unwrap(name, data, VERSION, _read_bot_index)
