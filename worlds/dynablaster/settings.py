from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from worlds.contract.settings import Settings, TickMs

_Short = Annotated[int, Meta(ge=1, le=60_000)]
_Long = Annotated[int, Meta(ge=0, le=86_400_000)]
_Points = Annotated[int, Meta(ge=0, le=1000)]


class DynablasterSettings(Settings, frozen=True, kw_only=True):
    tick_ms: TickMs = 250
    max_humans: Annotated[int, Meta(ge=1, le=4, description="1 makes a solo game.")] = 4
    max_bots: Annotated[int, Meta(ge=0, le=3, description="Bots in the empty seats.")] = 3
    barrier_percent: Annotated[int, Meta(ge=0, le=100, description="Of the open cells.")] = 60
    fuse_ms: Annotated[_Short, Meta(description="How long a bomb is LIVE.")] = 3000
    detonation_ms: Annotated[_Short, Meta(description="How long a bomb is DEAD.")] = 500
    fire_ms: Annotated[_Short, Meta(description="How long fire burns.")] = 1000
    fire_cells: Annotated[int, Meta(ge=1, le=12, description="Reach beyond the centre.")] = 3
    starting_bombs: Annotated[int, Meta(ge=1, le=99, description="Bombs in hand at first.")] = 1
    extra_bomb_ms: Annotated[_Long, Meta(description="Time to one more bomb; 0: never.")] = 30_000
    respawn_ms: Annotated[_Short, Meta(description="How long a player is DEAD.")] = 3000
    kill_points: Annotated[_Points, Meta(description="Score for a kill.")] = 10
    barrier_points: Annotated[_Points, Meta(description="Score for a barrier.")] = 1
    seat_hold_ms: Annotated[_Long, Meta(description="Time to take a seat back.")] = 30_000
    round_ms: Annotated[_Long, Meta(description="The length of the game; 0: endless.")] = 0


class Timing(Struct, frozen=True):
    """The settings' durations in whole ticks, rounded up."""

    fuse: int
    detonation: int
    fire: int
    extra_bomb: int
    respawn: int
    round: int

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, settings: DynablasterSettings) -> "Timing":
        durations = (getattr(settings, f"{name}_ms") for name in cls.__struct_fields__)
        return cls(*(-(-ms // settings.tick_ms) for ms in durations))
