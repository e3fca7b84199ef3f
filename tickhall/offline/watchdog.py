"""Keeps a bot's code to a deadline.

A worker notes each call in memory that its parent can read, which costs no system call. When a call
is overdue, the parent sends a signal that raises inside it. If even that does not end it, the
parent has the stack written down, and kills the worker.
"""

import faulthandler
import mmap
import os
import signal
import struct
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tickhall.offline.functions import describe, users_traceback
from tickhall.offline.plan import Cause

INTERRUPT, WRITE_STACK = signal.SIGUSR1, signal.SIGUSR2
_CALL = struct.Struct("dqq")
_MOST_STACK_BYTES = 16 * 1024


class Miss(Exception):
    """A bot has lost its move."""

    def __init__(
        self, cause: Cause, detail: str, source: BaseException | str = "", body: bytes = b""
    ) -> None:
        self.cause, self.detail, self._source, self.body = cause, detail, source, body

    @property
    def traceback(self) -> str:
        return self._source if isinstance(self._source, str) else users_traceback(self._source)


class Overdue(BaseException):
    """Not an `Exception`, so that a bot's own handlers let it through."""


class Call(NamedTuple):
    due: float  # By `time.monotonic`, which all processes share.
    entrant: int
    turn: int


class CallRecord:
    """A file that holds the call in progress, and after it any stack that has been written."""

    def __init__(self, descriptor: int) -> None:
        os.ftruncate(descriptor, _CALL.size)
        os.lseek(descriptor, _CALL.size, os.SEEK_SET)
        self.descriptor, self.memory = descriptor, mmap.mmap(descriptor, _CALL.size)

    def call(self) -> Call | None:
        call = Call(*_CALL.unpack_from(self.memory))
        return call if call.due else None

    def stack(self) -> str:
        """The bot's part, turned to read as a traceback does."""
        text = os.pread(self.descriptor, _MOST_STACK_BYTES, _CALL.size).decode(errors="replace")
        frames = [line for line in text.splitlines() if line.startswith("  File ")]
        ours = (i for i, line in enumerate(frames) if str(Path(__file__).parent) in line)
        frames = [line for line in frames[: next(ours, None)] if "<frozen importlib" not in line]
        return "\n".join(["Traceback (most recent call last):", *frames[::-1]]) if frames else ""


class Watchdog:
    """The worker's end."""

    def __init__(self, record: CallRecord) -> None:
        self._memory, self._due = record.memory, 0.0
        signal.signal(INTERRUPT, self._interrupt)
        faulthandler.enable(record.descriptor, all_threads=False)
        faulthandler.register(WRITE_STACK, record.descriptor, all_threads=False)

    def call(self, entrant: int, turn: int, allowed_s: float, code: Callable[[], Any]) -> Any:
        """What `code` returns in time. Otherwise raises `Miss`."""
        due = time.monotonic() + allowed_s
        source = ""
        try:
            try:
                self._due = due
                _CALL.pack_into(self._memory, 0, due, entrant, turn)
                answer = code()
            finally:
                self._due = 0
        except Overdue as error:
            source = users_traceback(error).removesuffix(f"{describe(error)}\n")
        except BaseException as error:
            raise Miss(Cause.RAISED, describe(error), error) from None
        else:
            if time.monotonic() <= due:
                return answer
        finally:
            _CALL.pack_into(self._memory, 0, 0, 0, 0)
        raise Miss(Cause.LATE, f"no answer came within {allowed_s * 1000:.0f} ms", source)

    def _interrupt(self, *_: object) -> None:
        """The signal may come late, when the next call has begun."""
        if 0 < self._due < time.monotonic():
            self._due = 0
            raise Overdue
