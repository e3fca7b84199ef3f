from typing import Annotated, Literal

from msgspec import Meta

from worlds.contract.settings import Settings

MOST_PLAYERS = 26


class MatchSettings(Settings, frozen=True, kw_only=True):
    """The `[matchmaking]` table. docs/matchmaking.md says what each means."""

    enabled: bool = True
    players: Annotated[int, Meta(ge=2, le=MOST_PLAYERS)] = 4
    rating_range: Annotated[float, Meta(ge=0, le=10**6)] = 3
    rating_range_per_s: Annotated[float, Meta(ge=0, le=10**6)] = 1
    fill_after_s: Annotated[float, Meta(ge=0, le=86_400)] = 20
    longest_wait_s: Annotated[float, Meta(gt=0, le=86_400)] = 600
    seat_within_s: Annotated[float, Meta(ge=1, le=600)] = 20
    watching: Literal["auto", "open", "delayed", "closed"] = "auto"
    max_waiting: Annotated[int, Meta(ge=1, le=100_000)] = 20_000
    max_waiting_per_address: Annotated[int, Meta(ge=1, le=100_000)] = 200
