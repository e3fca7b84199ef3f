"""What a load run is asked to do."""

import enum

from msgspec import Struct

Levels = dict[str, int]  # Games at once, by kind.


class Criterion(enum.Enum):
    """The timing that shows whether a server keeps up with a kind of game."""

    LATENESS = "tick lateness, by the clients' clocks and the server's"
    LATENCY = "the time to answer an action, where no clock drives the game"
    SERVER_LATENESS = "the server's own figure, where no client sees every beat"


class Target(Struct, frozen=True):
    url: str
    token: str
    bot_host: str = "127.0.0.1"  # Where the server can call our bots.
    bot_port: int = 0  # The first generator's; each further one takes the next.
    other_urls: tuple[str, ...] = ()  # Further nodes of the same service.

    @property
    def urls(self) -> tuple[str, ...]:
        return self.url, *self.other_urls


class Behaviour(Struct, frozen=True, kw_only=True):
    seed: int = 0
    players: int | None = None
    actions_per_second: float = 4
    tick_ms: int | None = None
    bad_share: float = 0


class Phases(Struct, frozen=True):
    ramp_up_s: float
    warm_up_s: float
    duration_s: float


class Thresholds(Struct, frozen=True):
    latency_ms: float | None = None
    lateness_ms: float | None = None
    error_percent: float | None = None
