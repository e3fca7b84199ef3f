"""Reads many sockets in one batch, for the metronome.

Waking a task for each command costs more than the command. A game on a clock does nothing with its
input until its tick, so the input can wait in the kernel until the metronome wakes anyway.
"""

import selectors
from collections.abc import Callable

from actors.runtime.metrics import Metrics
from actors.runtime.supervision import report_fault

OnReadable = Callable[[float], None]  # Given the time. It must be quick, and must read its socket.


class SlotReader:
    def __init__(self, metrics: Metrics) -> None:
        self._metrics, self._selector = metrics, selectors.DefaultSelector()
        self._calls: dict[int, OnReadable] = {}

    def fileno(self) -> int:
        """It is readable while any of the sockets is."""
        return self._selector.fileno()

    def add(self, descriptor: int, call: OnReadable) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ)
        self._calls[descriptor] = call

    def remove(self, descriptor: int) -> None:
        """Before the socket is closed."""
        if self._calls.pop(descriptor, None):
            self._selector.unregister(descriptor)

    def read(self, now: float) -> int:
        """Returns how many sockets had input. One whose call raises is not read again."""
        ready = self._selector.select(0) if self._calls else ()
        for key, _ in ready:
            try:
                if call := self._calls.get(key.fd):  # An earlier call may have removed it.
                    call(now)
            except Exception as error:
                report_fault(self._metrics, "connection", error)
                self.remove(key.fd)
        return len(ready)
