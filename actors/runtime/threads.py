"""Threads that stand still while the event loop has work.

A thread that runs Python takes the interpreter's lock at each system call of the loop, which must
then wait to get it back. With hundreds of games those waits would add up to more than a core. So
a profile hook stops the thread at its next call, until the loop is waiting for input again.
"""

import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import trio

T = TypeVar("T")

# A loop that never falls idle still lets a thread use this much CPU, after this long a wait.
_WORK_S, _WAIT_S = 0.005, 0.05


class YieldingThreads(trio.abc.Instrument):
    """It watches the loop only while it has a thread that yields."""

    def __init__(self) -> None:
        self._loop_is_idle = threading.Event()
        self._yielding = 0

    def before_io_wait(self, timeout: float) -> None:
        if timeout > 0:
            self._loop_is_idle.set()

    def after_io_wait(self, timeout: float) -> None:
        self._loop_is_idle.clear()

    async def run(self, job: Callable[[], T], *, yields: bool) -> T:
        """The hook slows a job down, so it is for when the loop has something to lose."""
        if not yields:
            return await trio.to_thread.run_sync(job, abandon_on_cancel=True)
        trio.lowlevel.add_instrument(self)
        self._yielding += 1
        try:
            return await trio.to_thread.run_sync(partial(self._run, job), abandon_on_cancel=True)
        finally:
            self._yielding -= 1
            if not self._yielding:
                trio.lowlevel.remove_instrument(self)
                self._loop_is_idle.set()  # For any that was abandoned.

    def _run(self, job: Callable[[], T]) -> T:
        idle, free_until = self._loop_is_idle, 0.0

        def give_way(*_: object) -> None:
            nonlocal free_until
            if not idle.is_set() and time.thread_time() > free_until and not idle.wait(_WAIT_S):
                free_until = time.thread_time() + _WORK_S

        sys.setprofile(give_way)
        try:
            return job()
        finally:
            sys.setprofile(None)
