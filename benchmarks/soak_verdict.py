"""Judges a soak. No I/O."""

from collections.abc import Iterator
from statistics import median

from msgspec import Struct

from tickhall.load.recorder import Recorder, Snapshot

KINDS = ("dynablaster", "nuggets", "arena")
# How far the last quarter's median may be above the second's. The first quarter fills caches.
# Tasks and descriptors swing with the crowd, and have a strict check once it has gone.
_GROWTH = {"memory_mib": 0.05, "tasks": 0.15, "descriptors": 0.15}
_SLOWDOWN = 2
_ERROR_SHARE = 0.001
_SPARE_DESCRIPTORS = 2  # SQLite opens some files only when it needs them.

Check = tuple[bool, str]


class Usage(Struct):
    memory_mib: float
    tasks: float
    descriptors: float
    cpu_s: float = 0
    faults: float = 0
    refusals: float = 0

    def __str__(self) -> str:
        return f"{self.memory_mib:.1f} MiB, {self.tasks:g} tasks, {self.descriptors:g} descriptors"

    def is_back_to(self, idle: "Usage") -> bool:
        return (
            self.tasks <= idle.tasks and self.descriptors <= idle.descriptors + _SPARE_DESCRIPTORS
        )


class Watched(Struct):
    seconds: float
    usage: list[Usage]
    seen: Snapshot

    def p99_ms(self, timing: str) -> float:
        """0 if nothing was timed."""
        (recorder := Recorder()).merge(self.seen)
        return recorder.percentile_ms(timing, 99) or 0


class Outcome(Struct):
    idle: Usage
    clean: Watched
    soaked: Watched
    after: Usage


def judge(outcome: Outcome) -> Iterator[Check]:
    clean, soaked, after = outcome.clean, outcome.soaked, outcome.after
    violations = clean.seen.violations + soaked.seen.violations
    yield not violations, f"violations: {'; '.join(violations) or 'none'}"
    if violations:
        return
    yield not after.faults, f"faults in the server: {after.faults:g}"
    yield (
        after.refusals > 0,
        f"refusals by a limit, which the vandals must earn: {after.refusals:g}",
    )
    yield from _levels(soaked.usage)
    yield after.is_back_to(outcome.idle), f"afterwards {after}; at first {outcome.idle}"
    for kind in KINDS:
        before, now = clean.p99_ms(f"{kind}.latency"), soaked.p99_ms(f"{kind}.latency")
        yield 0 < now <= _SLOWDOWN * before, f"{kind} p99: {now:.1f} ms; clean {before:.1f} ms"
    yield _errors(soaked)


def _levels(usage: list[Usage]) -> Iterator[Check]:
    quarter = len(usage) // 4
    for name, growth in _GROWTH.items():
        values = [getattr(one, name) for one in usage]
        second, last = median(values[quarter : 2 * quarter]), median(values[-quarter:])
        yield last <= second * (1 + growth), f"{name}: {second:.1f}, then {last:.1f}"


def _errors(soaked: Watched) -> Check:
    counts, errors = soaked.seen.counts, soaked.seen.errors
    actions, games = (
        sum(counts.get(f"{k}.{name}", 0) for k in KINDS) for name in ("actions", "games")
    )
    core = (soaked.usage[-1].cpu_s - soaked.usage[0].cpu_s) / soaked.seconds
    work = f"{actions} actions and {games} games by API, on {core:.0%} of a core"
    return sum(errors.values()) <= actions * _ERROR_SHARE, f"errors: {errors or 'none'} in {work}"
