"""The exception boundary: a fault ends one part, with a log line and a metric, and no more."""

from collections.abc import Awaitable, Callable
from contextvars import Context
from functools import partial
from types import TracebackType

import structlog
import trio

from actors.runtime.metrics import Metrics

log = structlog.get_logger()

Job = Callable[[], Awaitable[None]]


def start_apart(nursery: trio.Nursery, job: Job, name: str) -> None:
    """Starts a task without the caller's context variables, which hold a whole API request."""
    Context().run(lambda: nursery.start_soon(job, name=name))


def report_fault(metrics: Metrics, part: str, error: Exception, game: str | None = None) -> None:
    metrics.errors.labels(part).inc()
    log.error("fault", part=part, game=game, exc_info=error)


class Boundary:
    """Swallows any `Exception`, alone or in a group. Cancellation passes through."""

    __slots__ = ("_game", "_metrics", "_part")

    def __init__(self, metrics: Metrics, part: str, game: str | None = None) -> None:
        self._metrics, self._part, self._game = metrics, part, game

    def __enter__(self) -> "Boundary":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        if error is None:
            return False
        faults, others = BaseExceptionGroup("", [error]).split(Exception)
        if faults is None:
            return False
        report_fault(self._metrics, self._part, faults.exceptions[0], self._game)
        if others is not None:
            raise others.exceptions[0] from None
        return True


class TaskGroup:
    """The tasks of one game's wires, each behind a boundary. They can be named before it opens.

    Many games have none, so it keeps a scope for each task in place of a nursery of its own.
    """

    __slots__ = ("_early", "_emptied", "_game", "_metrics", "_nursery", "_scopes")

    def __init__(self, metrics: Metrics, game: str) -> None:
        self._metrics, self._game = metrics, game
        self._nursery: trio.Nursery | None = None
        self._early: tuple[tuple[str, Job], ...] = ()
        self._scopes: tuple[trio.CancelScope, ...] = ()
        self._emptied: trio.Event | None = None

    def open(self, nursery: trio.Nursery) -> None:
        self._nursery, early, self._early = nursery, self._early, ()
        for part, job in early:
            self.start(part, job)

    def start(self, part: str, job: Job) -> None:
        if self._nursery is None:
            self._early += ((part, job),)
        else:
            self._scopes += (scope := trio.CancelScope(),)
            name = f"a {part} of game {self._game}"
            start_apart(self._nursery, partial(self._supervise, part, job, scope), name)

    async def close(self, within_s: float) -> None:
        """Waits for the tasks, and cancels those that take longer. None may start after it."""
        if self._scopes:
            for scope in self._scopes:
                scope.deadline = trio.current_time() + within_s
            self._emptied = trio.Event()
            await self._emptied.wait()

    async def _supervise(self, part: str, job: Job, scope: trio.CancelScope) -> None:
        with scope, Boundary(self._metrics, part, self._game):
            await job()
        self._scopes = tuple(one for one in self._scopes if one is not scope)
        if self._emptied is not None and not self._scopes:
            self._emptied.set()
