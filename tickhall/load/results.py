"""The figures of a load run, as `--json` writes them. Times are in milliseconds."""

from msgspec import Struct

from tickhall.load.plan import Behaviour, Levels


class Spread(Struct):
    p50: float
    p99: float
    max: float


class Shed(Struct):
    """Work that the server did not do, in percent."""

    refused_games: float
    skipped_ticks: float
    lost_inputs: float
    timely_replies_counted_late: float


class KindResult(Struct):
    games: int
    live_games: float  # The mean.
    actions_per_s: float
    messages_per_s: float
    latency: Spread | None
    lateness: Spread | None  # As the clients timed it.
    server_lateness: Spread | None  # Upper bounds, from the server's histogram.
    shed_percent: Shed


class Moment(Struct):
    """About one second of a run."""

    time_s: float
    phase: str
    live_games: Levels
    actions_per_s: float
    latency_p99: dict[str, float]
    lateness_p99: dict[str, float]
    errors: int
    server_cpu_percent: float | None
    server_memory_mib: float | None
    generator_cpu_percent: float


class LevelResult(Struct):
    """One level of load, measured after its warm-up."""

    duration_s: float
    kinds: dict[str, KindResult]
    errors: dict[str, int]
    error_percent: float
    misbehaviour: dict[str, int]
    server_cpu_percent: float | None
    server_memory_mib: float | None
    generator_cpu_percent: float  # The busiest process's.
    generator_lag: Spread | None
    generator_is_the_limit: bool = False
    overloaded_by: list[str] = []  # Why this level does not count as held.

    @property
    def levels(self) -> Levels:
        return {kind: one.games for kind, one in self.kinds.items()}


class Capacity(Struct):
    games: Levels  # The most that were held.
    limited_by: str  # "server", "generator", "max-games" or "stopped"


class RunResult(Struct, kw_only=True):
    version: int = 1
    url: str
    behaviour: Behaviour
    passed: bool = True
    interrupted: bool = False
    failures: list[str] = []
    violation_count: int = 0
    violations: list[str] = []
    capacity: Capacity | None = None
    measured: LevelResult | None = None  # In a search, the highest level that was held.
    steps: list[LevelResult] = []
    timeline: list[Moment] = []
