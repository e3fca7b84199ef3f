"""What a load run is asked to do."""

from msgspec import Struct

KINDS = ("dynablaster", "nuggets", "arena")
_USUAL_PLAYERS = {"dynablaster": 1, "nuggets": 4, "arena": 4}
_MOST_PLAYERS = {"dynablaster": 4, "nuggets": 26, "arena": 26}
_USUAL_TICK_MS = {"dynablaster": 250, "arena": 500}

Levels = dict[str, int]  # Games at once, by kind.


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

    def players_in(self, kind: str) -> int:
        return min(self.players or _USUAL_PLAYERS[kind], _MOST_PLAYERS[kind])

    def tick_ms_in(self, kind: str) -> int:
        return self.tick_ms or _USUAL_TICK_MS[kind]

    def sockets_for(self, levels: Levels) -> int:
        return sum(games * self.players_in(kind) for kind, games in levels.items())


class Phases(Struct, frozen=True):
    ramp_up_s: float
    warm_up_s: float
    duration_s: float


class Thresholds(Struct, frozen=True):
    latency_ms: float | None = None
    lateness_ms: float | None = None
    error_percent: float | None = None
