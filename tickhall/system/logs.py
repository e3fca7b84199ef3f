"""Structured logs on standard error: JSON lines, or plain ones on a terminal.

A thread does the writing, so a full pipe or a slow disk cannot hold up a tick.
"""

import logging
import os
import queue
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import structlog
from structlog.typing import EventDict

from actors.runtime.metrics import Metrics
from protocols.limits.rate_limit import RateLimit
from tickhall.system.text import escaped

_QUEUE_LINES = 10_000  # When full, new lines are dropped and counted.
_FLUSH_WITHIN_S = 1.0
_BURST_S = 10


class _Throttle:
    """Each event has a rate limit of its own, so that a flood of one hides no other."""

    def __init__(self) -> None:
        self.set_rate(None, lambda: None)

    def set_rate(self, lines_a_second: int | None, on_suppress: Callable[[], None]) -> None:
        self._rate, self._on_suppress = lines_a_second, on_suppress
        self._rate_limits: dict[str, RateLimit] = {}
        self._suppressed: Counter[str] = Counter()

    def __call__(self, _: object, __: str, line: EventDict) -> EventDict:
        if self._rate is None:
            return line
        kind = line.get("logger") or line["event"]  # A library's events are free text.
        if kind not in self._rate_limits:
            self._rate_limits[kind] = RateLimit(self._rate, _BURST_S, time.monotonic)
        if not self._rate_limits[kind].spend():
            self._suppressed[kind] += 1
            self._on_suppress()
            raise structlog.DropEvent
        if suppressed := self._suppressed.pop(kind, 0):
            line["suppressed"] = suppressed
        return line


throttle = _Throttle()  # One for the process, as structlog's configuration is.


def _escape_free_text(_: object, __: str, line: EventDict) -> EventDict:
    """The console shows these two as they are. Indented, no traceback can pose as an event."""
    line["event"] = escaped(str(line["event"]))
    if "exception" in line:
        line["exception"] = "\n".join(f"  {escaped(row)}" for row in line["exception"].split("\n"))
    return line


class _Writer:
    """What structlog calls a logger: it takes finished lines."""

    def __init__(self, on_drop: Callable[[], None]) -> None:
        self._lines: queue.Queue[str | None] = queue.Queue(_QUEUE_LINES)
        self._on_drop = on_drop
        self._thread = threading.Thread(target=self._run, name="logs", daemon=True)
        self._thread.start()

    def info(self, line: str) -> None:
        try:
            self._lines.put_nowait(line)
        except queue.Full:
            self._on_drop()

    warning = error = critical = info

    def close(self) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(None)
        self._thread.join(_FLUSH_WITHIN_S)

    def _run(self) -> None:
        # Not through `sys.stderr`: a thread stuck on its lock would hang the exit.
        while (line := self._lines.get()) is not None:
            data = f"{line}\n".encode(errors="backslashreplace")
            with suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]


class _FromLibraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger()
        log.log(record.levelno, record.getMessage(), logger=record.name, exc_info=record.exc_info)


@contextmanager
def logging_to_stderr(
    log_format: str = "auto",
    level: int = logging.INFO,
    on_drop: Callable[[], None] = lambda: None,
    on_error: Callable[[dict[str, object]], None] = lambda _: None,
) -> Iterator[None]:
    def keep_errors(_: object, level: str, line: EventDict) -> EventDict:
        if level in ("error", "critical"):
            on_error(dict(line))
        return line

    on_terminal = sys.stderr.isatty()
    rendering: list[Any] = [structlog.processors.JSONRenderer()]
    if log_format == "console" or (log_format == "auto" and on_terminal):
        # `repr` keeps clients' control characters off the operator's terminal.
        console = structlog.dev.ConsoleRenderer(colors=on_terminal, repr_native_str=True)
        rendering = [_escape_free_text, console]
    writer = _Writer(on_drop)
    structlog.configure(
        processors=[
            throttle,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,  # Without local variables, which hold secrets.
            keep_errors,
            *rendering,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: writer,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_FromLibraries()], force=True)
    try:
        yield
    finally:
        writer.close()


def server_logs(log_format: str, metrics: Metrics) -> AbstractContextManager[None]:
    on_drop, on_error = metrics.log_lines_dropped.inc, metrics.latest_errors.append
    return logging_to_stderr(log_format, on_drop=on_drop, on_error=on_error)
