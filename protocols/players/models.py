"""The bodies of the routes for players and leaderboards."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from actors.players.rows import Account, Played
from protocols.api.models import moment

_Next = Annotated[str | None, Meta(description="The `cursor` for the next page, if any.")]


def rounded(rating: float | None) -> float | None:
    return None if rating is None else round(rating, 2)


class PlayerName(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=50)]


class GameStats(Struct):
    game: str
    played: int
    best: Annotated[int | None, Meta(description="The highest score with standard settings.")]
    rating: Annotated[float | None, Meta(description="Null until a game has been rated.")]
    rank: int | None
    rated_games: int
    wins: Annotated[int, Meta(description="Of the rated games.")]


class Profile(Struct):
    id: str
    name: str
    created_at: datetime
    games: list[GameStats]

    @classmethod
    def of(cls, account: Account, games: list[GameStats]) -> "Profile":
        return cls(account.id, account.name, moment(account.created_at), games)


class NewPlayer(Struct):
    player: Profile
    key: Annotated[str, Meta(description="A bearer token. It is shown only this once.")]


class DeletedPlayer(Struct):
    id: str


class Pass(Struct):
    text: Annotated[str, Meta(description="For `?pass=` on a socket.")] = field(name="pass")
    lasts_s: int


class PlayedGame(Struct):
    id: str
    game: str
    ended_at: datetime
    score: int
    place: Annotated[int, Meta(description="Among all the players, with the bots.")]
    players: int
    quit: Annotated[bool, Meta(description="Whether the player left before the end.")]
    failed: bool
    private: bool
    personal_best: Annotated[bool, Meta(description="Whether it was one at the time.")]
    rating: Annotated[float | None, Meta(description="After the game, if it was rated.")]
    rating_change: float | None
    replay: Annotated[str, Meta(description="Its URL, which answers until the replay expires.")]

    @classmethod
    def of(cls, one: Played, base_url: str) -> "PlayedGame":
        return cls(
            *(one.game_id, one.kind, moment(one.ended_at), one.score, one.place, one.players),
            *(one.quit, one.failed, one.private, one.is_best),
            *(rounded(one.rating), rounded(one.rating_change)),
            f"{base_url}/api/v1/games/{one.game_id}/replay",
        )


class History(Struct):
    games: list[PlayedGame]
    next: _Next


class RankedPlayer(Struct):
    rank: int
    player: str
    name: str
    rating: float
    rated_games: int
    wins: int


class PlayerLeaderboard(Struct):
    game: str
    period: Literal["all", "week"]
    week: Annotated[str | None, Meta(description="As ISO 8601 names it, such as 2026-W07.")]
    standings: list[RankedPlayer]
    next: _Next
