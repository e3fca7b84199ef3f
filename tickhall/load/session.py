"""One whole `tickhall load`: finds or starts the server, runs the load, and cleans up."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial

import trio
from msgspec import Struct

from tickhall.load import verdict
from tickhall.load.capacity import find_capacity
from tickhall.load.load_test import LoadTest
from tickhall.load.local_server import open_local_server
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Levels, Phases, Target, Thresholds
from tickhall.load.pool import open_pool
from tickhall.load.preflight import check_wires
from tickhall.load.results import Capacity, Moment, RunResult
from tickhall.load.run import Run, Violated
from tickhall.load.service import open_service
from tickhall.system.errors import CommandError
from tickhall.system.process import raise_open_file_limit, stop_signals

_SPARE_FILES = 128  # A server keeps half of these back.


class Job(Struct, frozen=True, kw_only=True):
    target: Target | None  # None: start a server here.
    levels: Levels
    behaviour: Behaviour
    phases: Phases
    thresholds: Thresholds
    processes: int
    search_up_to: int | None  # Games in all, when looking for the capacity.


async def run_job(job: Job, show: Callable[[Moment], None]) -> RunResult:
    tests = {kind: find_load_test(kind, job.behaviour) for kind in job.levels}
    criteria = {kind: test.criterion for kind, test in tests.items()}
    most_games = _games_that_fit(job, tests)
    result = RunResult(
        url=" ".join(job.target.urls) if job.target else "local", behaviour=job.behaviour
    )
    with stop_signals() as signals:
        async with AsyncExitStack() as stack:
            target = job.target or await stack.enter_async_context(open_local_server())
            if job.target is not None:
                await check_wires(target, job.levels)
            service = await stack.enter_async_context(open_service(target))
            pool = await stack.enter_async_context(open_pool(target, job.behaviour, job.processes))
            run = Run(pool, service, criteria, result, show)
            async with trio.open_nursery() as nursery:

                async def stop_on_signal() -> None:
                    await anext(signals)
                    result.interrupted = True
                    nursery.cancel_scope.cancel()

                nursery.start_soon(stop_on_signal)
                with suppress(Violated):
                    await _measure(job, run, result, most_games)
                nursery.cancel_scope.cancel()
            await run.stop()
    _conclude(job, result)
    return result


async def _measure(job: Job, run: Run, result: RunResult, most_games: int) -> None:
    if job.search_up_to is None:
        await run.measure(job.levels, job.phases)
        return
    result.capacity = Capacity({}, "stopped")
    measure = partial(run.measure, phases=job.phases)
    await find_capacity(measure, job.levels, min(job.search_up_to, most_games), result.capacity)


def _games_that_fit(job: Job, tests: Mapping[str, LoadTest]) -> int:
    """Raises the open-file limit, which our children inherit, and says what it allows."""
    limit = raise_open_file_limit()
    sockets = sum(games * tests[kind].sockets for kind, games in job.levels.items())
    needed = sockets if job.target is None else -(-sockets // job.processes)
    if needed + _SPARE_FILES > limit > 0:
        raise CommandError(
            f"this load needs {needed + _SPARE_FILES} open files and the hard limit is {limit}: "
            f"raise it with `sudo prlimit --pid $$ --nofile={2 * (needed + _SPARE_FILES)}`"
        )
    return sum(job.levels.values()) * (limit - _SPARE_FILES) // needed if needed else sys.maxsize


def _conclude(job: Job, result: RunResult) -> None:
    steps = result.steps
    if result.capacity is not None:
        steps = [step for step in steps if step.levels == result.capacity.games]
        if not steps and not result.interrupted:
            result.failures.append("the server held no level of load")
    if steps:
        result.measured = steps[-1]
        result.failures += verdict.breaches(steps[-1], job.thresholds)
    if result.violation_count:
        result.failures.insert(0, f"the server broke the rules {result.violation_count} times")
    result.passed = not result.failures and not result.interrupted
