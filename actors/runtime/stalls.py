"""Names any task that holds the event loop for long. It reads the clock once for each step."""

import math
from time import perf_counter

import structlog
import trio

from actors.runtime.metrics import Metrics

log = structlog.get_logger()

LONGEST_STEP_S = 0.05


def name_this_task(name: str) -> None:
    """The name must say which game or route the task works for."""
    trio.lowlevel.current_task().name = name


class StallWatch(trio.abc.Instrument):
    def __init__(self, metrics: Metrics) -> None:
        self._stalls = metrics.stalls
        self._began = math.inf  # The step that adds it is the last of the start, and may be long.

    def after_io_wait(self, timeout: float) -> None:
        self._began = perf_counter()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        took_s = (now := perf_counter()) - self._began
        self._began = now
        if took_s > LONGEST_STEP_S:
            self._stalls.inc()
            log.warning("a task held up all others", task=task.name, ms=round(took_s * 1000))
