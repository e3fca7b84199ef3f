"""What a load run is asked to do."""

import enum
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from tickhall.system.errors import CommandError

Levels = dict[str, int]  # Games at once, by kind.
MOST_GAMES = 1_000_000
StageKind = Literal["ramp", "hold", "spike", "reconnect"]


class CannotRun(CommandError):
    """The command asks for a run that cannot be made, whatever the server does."""


class Criterion(enum.Enum):
    """The timing that shows whether a server keeps up with a kind of game."""

    LATENESS = "tick lateness, by the clients' clocks and the server's"
    LATENCY = "the time to answer an action, where no clock drives the game"
    SERVER_LATENESS = "the server's own figure, where no client sees every beat"


class Target(Struct, frozen=True):
    url: str  # Empty if there is no API.
    token: str
    bot_host: str = "127.0.0.1"  # Where the server can call our bots.
    bot_port: int = 0  # The first generator's; each further one takes the next.
    other_urls: tuple[str, ...] = ()  # Further nodes of the same service.
    addresses: dict[str, list[str]] = {}  # With no API: where each kind of game is played.

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url, *self.other_urls) if self.url else ()


class Conditions(Struct, frozen=True, kw_only=True):
    """What the simulated network does to each message, in each direction."""

    delay_ms: float = 0
    jitter_ms: float = 0  # Up to this much more.
    loss_percent: float = 0
    duplicate_percent: float = 0  # Of datagrams.

    @property
    def are_perfect(self) -> bool:
        return not (self.delay_ms or self.jitter_ms or self.loss_percent or self.duplicate_percent)

    @property
    def shortest_round_trip_s(self) -> float:
        return 2 * self.delay_ms / 1000

    @property
    def longest_round_trip_s(self) -> float:
        """If nothing is lost."""
        return 2 * (self.delay_ms + self.jitter_ms) / 1000


class GameBehaviour(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where one kind of game differs from the run's `Behaviour`."""

    players: int | None = None
    actions_per_second: float | None = None
    tick_ms: int | None = None
    dialect: str | None = None
    watchers: int | None = None
    player_classes: dict[str, float] | None = None


class Behaviour(Struct, frozen=True, kw_only=True):
    seed: int = 0
    players: int | None = None
    actions_per_second: float = 4
    tick_ms: int | None = None
    bad_share: float = 0
    dialect: str | None = None
    watchers: int = 0  # Of each game.
    player_classes: dict[str, float] = {}  # Weights, by `module:Class`.
    network: Conditions = Conditions()
    games: dict[str, GameBehaviour] = {}

    def of(self, kind: str) -> "Behaviour":
        if kind not in self.games:
            return self
        own = {name: one for name, one in asdict(self.games[kind]).items() if one is not None}
        return replace(self, games={}, **own)


class Phases(Struct, frozen=True):
    ramp_up_s: float
    warm_up_s: float
    duration_s: float


class Thresholds(Struct, frozen=True):
    latency_ms: float | None = None
    lateness_ms: float | None = None
    error_percent: float | None = None
    silence_ms: float | None = None

    def over(self, general: "Thresholds") -> "Thresholds":
        """These, with the `general` ones where these say nothing."""
        return replace(general, **{k: one for k, one in asdict(self).items() if one is not None})


class Stage(Struct, frozen=True):
    name: str
    kind: StageKind
    duration_s: float
    levels: Levels  # A ramp reaches them at its end, and any other stage at its start.
    is_measured: bool = True
    thresholds: Thresholds = Thresholds()


class Job(Struct, frozen=True, kw_only=True):
    target: Target | None = None  # None: start a server here.
    levels: Levels  # With stages, the most that any has.
    behaviour: Behaviour
    phases: Phases
    stages: list[Stage] = []  # If there are any, they take the place of the phases.
    thresholds: Thresholds
    game_thresholds: dict[str, Thresholds] = {}
    processes: int = 1
    search_up_to: int | None = None  # Games in all, when looking for the capacity.
    class_folders: list[str] = []  # Where the user's player classes are looked for.

    @property
    def measured_s(self) -> float:
        measured = (stage.duration_s for stage in self.stages if stage.is_measured)
        return sum(measured) or self.phases.duration_s
