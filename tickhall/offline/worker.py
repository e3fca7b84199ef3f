"""A process that plays a simulation's games, one at a time, as its parent asks in lines of JSON."""

import fcntl
import gc
import io
import os
import resource
import sys
import traceback
from collections.abc import Callable, Iterator

import msgspec

from tickhall.config.plugins import find_plugin
from tickhall.offline.callers import FunctionCaller, UrlCaller
from tickhall.offline.functions import describe, is_function
from tickhall.offline.game import built_in_bots, offline_settings
from tickhall.offline.modules import BotModules
from tickhall.offline.plan import Failed, Failure, Job, Plan, Ready
from tickhall.offline.simulated_game import SimulatedGame
from tickhall.offline.watchdog import CallRecord, Watchdog


def _work(lines: Iterator[bytes], send: Callable[[object], None], watchdog: Watchdog) -> None:
    plan = msgspec.json.decode(next(lines), type=Plan)
    plugin = find_plugin(plan.game)
    settings, modules = offline_settings(plugin, plan.settings), BotModules()
    callers = {
        index: FunctionCaller(one.url, index, plan.deadline_ms, watchdog, modules)
        if is_function(one.url)
        else UrlCaller(one.url)
        for index, one in enumerate(plan.entrants)
        if one.url not in built_in_bots(plugin)
    }
    gc.freeze()  # A full collection in the middle of a move must be short.
    send(Ready())
    for line in lines:
        job = msgspec.json.decode(line, type=Job)
        try:
            send(SimulatedGame(plan, plugin, settings, callers, job).play())
        except Exception as error:
            reason = f"the game with seed {plan.seed_of(job.number)} failed: {describe(error)}"
            send(Failure(reason, "".join(traceback.format_exception(error))))
    gc.unfreeze()  # Or files that a bot has left open would never be closed.


def _end_with_the_parent(pipe: int) -> None:
    """Nothing is written to the pipe. When it closes, SIGIO ends us, even in a call to C."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def main() -> None:
    record, pipe = map(int, sys.argv[1:])
    del sys.argv[1:]  # A bot may read them.
    _end_with_the_parent(pipe)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # What a bot prints or reads must not mix with the parent's lines.
    with os.fdopen(os.dup(0), "rb") as lines, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        assert isinstance(sys.stdout, io.TextIOWrapper)
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")

        def send(message: object) -> None:
            answers.write(msgspec.json.encode(message) + b"\n")
            answers.flush()

        try:
            _work(lines, send, Watchdog(CallRecord(record)))
        except Failed as failed:
            send(failed.failure)


if __name__ == "__main__":
    main()
