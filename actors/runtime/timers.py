"""Two ways for one task to sleep until a deadline that other tasks may bring forward.

Trio rounds each sleep up to a whole millisecond, and ends it with an exception. A timer of Linux's
own is on time and costs less, which counts for a task that wakes a hundred times a second.
"""

import ctypes
import os
import sys
from typing import Protocol

import trio

_MONOTONIC = 1  # Trio's clock runs on it too.
_NS = 1_000_000_000


class Timer(Protocol):
    async def sleep_until(self, deadline: float) -> None: ...

    def bring_forward(self, deadline: float) -> None:
        """To a time before the deadline of the sleep that is going on."""

    def close(self) -> None: ...


class TrioTimer:
    """It works on any system, and with any of trio's clocks."""

    def __init__(self) -> None:
        self._scope = trio.CancelScope()

    async def sleep_until(self, deadline: float) -> None:
        with trio.CancelScope(deadline=deadline) as self._scope:
            await trio.sleep_forever()

    def bring_forward(self, deadline: float) -> None:
        self._scope.deadline = deadline

    def close(self) -> None:
        pass


class LinuxTimer:
    """A timerfd. It needs the real clock. Python has functions for one only from 3.13 on."""

    def __init__(self) -> None:
        libc = ctypes.PyDLL(None, use_errno=True)
        self._set = libc.timerfd_settime
        self._times = (ctypes.c_long * 4)()  # Seconds and nanoseconds: a period, then a delay.
        self._descriptor: int = libc.timerfd_create(_MONOTONIC, os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError(code := ctypes.get_errno(), os.strerror(code))

    async def sleep_until(self, deadline: float) -> None:
        self.bring_forward(deadline)
        await trio.lowlevel.wait_readable(self._descriptor)

    def bring_forward(self, deadline: float) -> None:
        """Setting it also clears the last expiry. A delay of zero would turn it off."""
        delay_ns = int(max(0, deadline - trio.current_time()) * _NS) + 1
        self._times[2], self._times[3] = divmod(delay_ns, _NS)
        self._set(self._descriptor, 0, self._times, None)

    def close(self) -> None:
        os.close(self._descriptor)


def system_timer() -> Timer:
    """The best that this system has for the real clock."""
    return LinuxTimer() if sys.platform == "linux" else TrioTimer()
