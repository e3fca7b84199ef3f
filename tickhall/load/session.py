"""One whole `tickhall load`: finds or starts the server, runs the load, and cleans up."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial

import trio

from tickhall.load import verdict
from tickhall.load.baseline import Baseline
from tickhall.load.capacity import find_capacity
from tickhall.load.comparison import compare, regressions
from tickhall.load.load_test import LoadTest
from tickhall.load.local_server import open_local_server
from tickhall.load.plan import Job, Target
from tickhall.load.pool import open_pool
from tickhall.load.preflight import FirstAnswers, check_wires
from tickhall.load.results import Capacity, Moment, RunResult
from tickhall.load.run import Run, Violated
from tickhall.load.service import open_service
from tickhall.system.errors import CommandError
from tickhall.system.process import raise_open_file_limit, stop_signals

_SPARE_FILES = 128  # A server keeps half of these back.


async def run_job(
    job: Job,
    tests: Mapping[str, LoadTest],
    baseline: Baseline | None,
    show: Callable[[Moment], None],
) -> RunResult:
    criteria = {kind: test.criterion for kind, test in tests.items()}
    most_games = _games_that_fit(job, tests)
    result = RunResult(url=_name_of(job.target), behaviour=job.behaviour)
    with stop_signals() as signals:
        async with AsyncExitStack() as stack:
            target = job.target or await stack.enter_async_context(open_local_server())
            if job.target is not None:
                await check_wires(target, job.levels)
            service = await stack.enter_async_context(open_service(target))
            pool = await stack.enter_async_context(
                open_pool(target, job.behaviour, job.processes, job.class_folders)
            )
            run = Run(pool, service, criteria, result, show, FirstAnswers(target.addresses).inspect)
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
    _conclude(job, tests, baseline, result)
    return result


def _name_of(target: Target | None) -> str:
    if target is None:
        return "local"
    return " ".join(target.urls or [one for every in target.addresses.values() for one in every])


async def _measure(job: Job, run: Run, result: RunResult, most_games: int) -> None:
    if job.stages:
        await run.go_through(job.stages, job.levels)
        return
    if job.search_up_to is None:
        await run.measure(job.levels, job.phases)
        return
    result.capacity = Capacity({}, "stopped")
    measure = partial(run.measure, phases=job.phases)
    await find_capacity(measure, job.levels, min(job.search_up_to, most_games), result.capacity)


def _games_that_fit(job: Job, tests: Mapping[str, LoadTest]) -> int:
    """Raises the open-file limit, which our children inherit, and says what it allows."""
    limit = raise_open_file_limit()
    each = {kind: test.sockets + test.behaviour.watchers for kind, test in tests.items()}
    sockets = sum(games * each[kind] for kind, games in job.levels.items())
    needed = sockets if job.target is None else -(-sockets // job.processes)
    if needed + _SPARE_FILES > limit > 0:
        raise CommandError(
            f"this load needs {needed + _SPARE_FILES} open files and the hard limit is {limit}: "
            f"raise it with `sudo prlimit --pid $$ --nofile={2 * (needed + _SPARE_FILES)}`"
        )
    return sum(job.levels.values()) * (limit - _SPARE_FILES) // needed if needed else sys.maxsize


def _conclude(
    job: Job, tests: Mapping[str, LoadTest], baseline: Baseline | None, result: RunResult
) -> None:
    steps = result.steps
    if result.capacity is not None:
        steps = [step for step in steps if step.levels == result.capacity.games]
        if not steps and not result.interrupted:
            result.failures.append("the server held no level of load")
    if steps:
        result.measured = steps[-1]
    result.failures += verdict.breaches(result, job, tests)
    if baseline is not None and result.measured is not None:
        result.comparison = compare(baseline, result, tests)
        result.failures += regressions(result.comparison)
    if result.violation_count:
        result.failures.insert(0, f"the server broke the rules {result.violation_count} times")
    result.passed = not result.failures and not result.interrupted
