"""The program that plays recorded games again in a process of its own.

Its one argument is a file that holds a `Job`, which it replaces with a `Verdict`.
"""

import os
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from tickhall.kit.findings import Finding, limiting_each_call
from tickhall.kit.locating import Location, OutOfReach, load
from tickhall.kit.recording import Recording
from tickhall.kit.replaying import first_mismatch
from worlds.contract.world import AnyWorld

_JUMP_S = 100_003


class Job(Struct):
    location: Location
    recordings: list[Recording]
    tries_another_clock: bool


class Verdict(Struct):
    finding: str = ""
    out_of_reach: str = ""


class _JumpingClock:
    """Replaces the clocks of `time`, before a game can import them. Once on, each reading jumps."""

    def __init__(self) -> None:
        self.is_on, self._ahead_s = False, 0
        for name in ("time", "monotonic", "perf_counter", "process_time"):
            for suffix, per_second in (("", 1), ("_ns", 10**9)):
                setattr(time, name + suffix, self._wrap(getattr(time, name + suffix), per_second))

    def _wrap(self, clock: Callable[[], float], per_second: int) -> Callable[[], float]:
        def read() -> float:
            self._ahead_s += _JUMP_S * self.is_on
            return clock() + self._ahead_s * per_second

        return read


def _first_fault(rules: type[AnyWorld], recordings: list[Recording]) -> str | None:
    # Backwards, which shows up whatever a module has kept from the first game that it saw.
    for recording in reversed(recordings):
        try:
            fault = first_mismatch(rules, recording)
        except Finding as finding:
            fault = str(finding).rstrip(".")
        if fault:
            return f"in the game with seed {recording.seed}, {fault}"
    return None


def _judge(job: Job) -> str:
    clock = _JumpingClock()
    rules = load(job.location)
    chance = random.getstate()
    fault = _first_fault(rules, job.recordings)
    if random.getstate() != chance:
        return "The rules use the module `random`. Take chance only from `state.rng`."
    if fault:
        return (
            "The game depends on hash order, or on something else that differs between processes:"
            f" with PYTHONHASHSEED={os.environ['PYTHONHASHSEED']}, {fault}. Keep no set in the"
            " state, and sort a set before you loop over it. Use no `hash()`, `id()` or clock,"
            " and no global that is chosen at import or kept from an earlier game."
        )
    clock.is_on = True
    if job.tries_another_clock and (fault := _first_fault(rules, job.recordings)):
        return (
            f"The game depends on the clock: played again at another time, {fault}."
            " Count time in `state.tick`."
        )
    return ""


def main() -> None:
    file = Path(sys.argv.pop())
    try:
        with limiting_each_call():
            verdict = Verdict(_judge(msgspec.msgpack.decode(file.read_bytes(), type=Job)))
    except OutOfReach as error:
        verdict = Verdict(out_of_reach=str(error))
    file.write_bytes(msgspec.msgpack.encode(verdict))


if __name__ == "__main__":
    main()
