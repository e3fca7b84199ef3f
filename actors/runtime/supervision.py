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
    """The tasks of one game's wires, each behind a boundary. They can be named before it opens."""

    __slots__ = ("_early", "_game", "_metrics", "_nursery")

    def __init__(self, metrics: Metrics, game: str) -> None:
        self._metrics, self._game = metrics, game
        self._nursery: trio.Nursery | None = None
        self._early: list[tuple[str, Job]] = []

    def open(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        while self._early:
            self.start(*self._early.pop())

    def start(self, part: str, job: Job) -> None:
        if self._nursery is None:
            self._early.append((part, job))
        else:
            start_apart(
                self._nursery, partial(self._supervise, part, job), f"a {part} of game {self._game}"
            )

    async def _supervise(self, part: str, job: Job) -> None:
        with Boundary(self._metrics, part, self._game):
            await job()
