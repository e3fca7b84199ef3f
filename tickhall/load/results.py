"""The figures of a load run, as `--json` writes them. Times are in milliseconds."""

from msgspec import Struct

from tickhall.load.plan import Behaviour, Levels

VERSION = 1  # Fields may be added to it, each with a default, so that old files serve as baselines.


class Spread(Struct):
    p50: float
    p99: float
    max: float


def p99_of(spread: Spread | None) -> float | None:
    return None if spread is None else spread.p99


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
    longest_silence_ms: float | None = None  # That any client sat through while a message was due.
    joining: Spread | None = None  # From a client's first step to its first view.
    error_percent: float = 0
    watched_frames_per_s: float = 0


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
    stage: str | None = None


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


class StageResult(Struct):
    name: str
    kind: str
    is_measured: bool  # Whether it is part of the run's own figures.
    figures: LevelResult


class Change(Struct):
    figure: str
    baseline: float | None
    now: float | None
    limit: float | None  # The worst that passes. None: the figure is not judged.
    is_regression: bool


class Comparison(Struct):
    baseline: str  # The file's name.
    margin_percent: float
    margin_ms: float
    differences: list[str]  # In what the two runs were asked to do.
    changes: list[Change] = []


class Capacity(Struct):
    games: Levels  # The most that were held.
    limited_by: str  # "server", "generator", "max-games" or "stopped"


class RunResult(Struct, kw_only=True):
    version: int = VERSION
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
    stages: list[StageResult] = []
    comparison: Comparison | None = None
    timeline: list[Moment] = []
