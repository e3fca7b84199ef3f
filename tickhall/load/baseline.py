"""Reads the JSON of an earlier run, to serve as a baseline."""

import json
import math
from pathlib import Path
from typing import NamedTuple

import msgspec

from tickhall.load.plan import CannotRun, Job
from tickhall.load.results import (
    VERSION,
    RunResult,
)
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import from_home

_LARGEST_MIB = 128  # A day's run writes about half of this.


class Baseline(NamedTuple):
    name: str
    result: RunResult
    margin_percent: float
    margin_ms: float


def read_baseline(path: Path, job: Job) -> RunResult:
    """Raises `CannotRun` unless the job can be compared with it."""
    try:
        old = _read(path)
    except (ValueError, RecursionError, CommandError) as error:
        raise CannotRun(f"{path}: {error}") from None
    refusal = f"{path} cannot be compared with this run"
    if old.measured is None:
        raise CannotRun(f"{refusal}: it stopped before it had measured anything")
    if (old.capacity is None) != (job.search_up_to is None):
        raise CannotRun(f"{refusal}: only one of the two is a search, with --find-capacity")
    if old.measured.kinds.keys().isdisjoint(job.levels):
        theirs, ours = ", ".join(old.measured.kinds), ", ".join(job.levels)
        raise CannotRun(f"{refusal}: it played {theirs}, and this one plays {ours}")
    return old


def _read(path: Path) -> RunResult:
    try:
        with from_home(path).open("rb") as file:
            data = file.read((_LARGEST_MIB << 20) + 1)
    except OSError as error:
        raise ValueError(f"cannot read the baseline: {error.strerror}") from None
    if len(data) > _LARGEST_MIB << 20:
        raise ValueError(f"over {_LARGEST_MIB} MiB, which is too large for a baseline")
    try:
        values = json.loads(data, parse_float=_finite, parse_constant=_finite)
        if isinstance(values, dict) and (version := values.get("version", VERSION)) != VERSION:
            raise CommandError(f"this Tickhall reads version {VERSION}, not {version!r:.20}")
        return msgspec.convert(values, RunResult)
    except ValueError as error:
        raise ValueError(f"not a file that `tickhall load --json` wrote: {error}") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is no figure")
    return number
