"""What the table of players holds, in MessagePack. Released stores hold exactly these shapes.

    player/ID                       an `Account`
    credential/HASH                 the id of the player with that key, or that subject of tokens
    career/ID                       a `Career`
    history/ID/NUMBER               a `Played`, by the number of its event
    board/GAME/POSITION             an `Entry` of the leaderboard for all time
    week/WEEK/GAME/POSITION         the same for one week
    sign-ups/HOUR/HASH              how many players an address has made
    cursor                          the number of the last event that has been counted

Whatever changes a player's history or entries changes their career too, and expects the old one.
"""

from datetime import UTC, datetime
from typing import Final

import msgspec
from msgspec import Struct

TABLE: Final = "players"
CURSOR: Final = "cursor"
WEEKS: Final = "week/"
SIGN_UPS: Final = "sign-ups/"
_TOP = 10**12  # Above any rating, in millionths.


class Account(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    name: str
    created_at: float
    credential: str  # The name of its row.
    has_key: bool = True  # If not, the operator's tokens stand for it.


class Rating(Struct, frozen=True, array_like=True):
    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def shown(self) -> float:
        """What the player is almost surely worth, so a lucky newcomer does not lead."""
        return self.mu - 3 * self.sigma


class Entry(Struct, frozen=True, kw_only=True):
    """One player's rated games of one kind, in one period."""

    version: int = 1
    rating: Rating = Rating()
    games: int = 0
    wins: int = 0


class Stats(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One player's part in one kind of game."""

    played: int = 0
    best: int | None = None
    overall: Entry | None = None
    week: str = ""
    weekly: Entry | None = None


class Career(Struct, frozen=True, kw_only=True):
    version: int = 1
    stats: dict[str, Stats] = {}  # By kind.
    latest: tuple[str, ...] = ()  # Games' ids, in case the log tells of one twice.


class Played(Struct, frozen=True, kw_only=True):
    """It names no other player, so that deleting one changes nobody else's history."""

    version: int = 1
    game_id: str
    kind: str
    ended_at: float
    score: int
    place: int
    players: int
    quit: bool = False
    failed: bool = False
    private: bool = False
    is_best: bool = False  # When it was played.
    rating: float | None = None  # After it, if it was rated.
    rating_change: float | None = None


read_account = msgspec.msgpack.Decoder(Account).decode
read_entry = msgspec.msgpack.Decoder(Entry).decode
read_played = msgspec.msgpack.Decoder(Played).decode
_read_career = msgspec.msgpack.Decoder(Career).decode


def read_career(data: bytes | None) -> Career:
    return _read_career(data) if data else Career()


def account_name(player_id: str) -> str:
    return f"player/{player_id}"


def career_name(player_id: str) -> str:
    return f"career/{player_id}"


def history_prefix(player_id: str) -> str:
    return f"history/{player_id}/"


def history_name(player_id: str, number: int) -> str:
    return f"{history_prefix(player_id)}{number:018}"


def week_of(time: float) -> str:
    """Weeks start on Monday at 00:00 UTC, and their names sort in order."""
    return datetime.fromtimestamp(time, UTC).strftime("%G-W%V")


def board_prefix(kind: str, week: str | None) -> str:
    return f"board/{kind}/" if week is None else f"{WEEKS}{week}/{kind}/"


def position(player_id: str, entry: Entry) -> str:
    """The best come first."""
    return f"{_TOP - round(entry.rating.shown * 1e6):013}-{player_id}"


def board_rows(player_id: str, kind: str, stats: Stats) -> dict[str, Entry]:
    periods = (None, stats.overall), (stats.week, stats.weekly)
    return {
        board_prefix(kind, week) + position(player_id, entry): entry
        for week, entry in periods
        if entry is not None
    }
