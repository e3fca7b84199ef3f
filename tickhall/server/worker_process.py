"""One worker, as its supervisor follows it."""

import socket
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
import trio

from actors.runtime.metrics import ERRORS_KEPT
from tickhall.server import supervisor_link as words
from tickhall.server.supervisor_link import LineStream, LogLine

HUNG_AFTER_S = 30.0
_START_WITHIN_S = 300.0
_STOP_WITHIN_S = 15.0


class WorkerProcess:
    def __init__(
        self,
        number: int,
        process: trio.Process,
        stream: trio.SocketStream,
        family_errors: deque[LogLine],
        read_settings: Callable[[], Awaitable[words.SettingsRead]],
    ) -> None:
        """It shows the worker the `family_errors`, and adds the worker's own when that ends."""
        self.number, self.process, self._link = number, process, LineStream(stream)
        self._family_errors, self._read_settings = family_errors, read_settings
        self._own_errors: deque[LogLine] = deque(maxlen=ERRORS_KEPT)
        self._last_shown: LogLine | None = None
        self.settled, self.gone = trio.Event(), trio.Event()  # Settled: it is ready, or gone.
        self.ready = self.draining = False
        self.has_old_settings = False  # Others have reloaded while it was starting.
        self.failure = ""
        self.silent_writing_s = 0.0  # How long it has held the store's write lock and said nothing.

    async def say(self, line: bytes) -> None:
        await self._link.say(line)

    def stop(self) -> None:
        with suppress(OSError):
            self._link.stream.socket.shutdown(socket.SHUT_WR)

    async def follow(self) -> None:
        """Until the process has ended. Cancelling kills it."""
        try:
            await self._listen()
            with trio.move_on_after(_STOP_WITHIN_S):
                await self.process.wait()
        finally:
            self.process.kill()
            with trio.CancelScope(shield=True):
                await self.process.wait()
            self._link.stream.socket.close()
            self._family_errors += ({"worker": self.number, **one} for one in self._own_errors)
            self.settled.set()
            self.gone.set()

    async def _listen(self) -> None:
        with trio.move_on_after(_START_WITHIN_S) as patience:
            async with trio.open_nursery() as answering:
                with suppress(trio.BrokenResourceError):
                    async for line in self._link.lines:
                        patience.relative_deadline, self.silent_writing_s = HUNG_AFTER_S, 0.0
                        self._hear(line, answering)
                answering.cancel_scope.cancel()
        if patience.cancelled_caught:
            self.failure = "it had stopped answering"
            self.process.kill()

    def _hear(self, line: bytes, answering: trio.Nursery) -> None:
        self.draining = self.draining or line == words.DRAINING
        if line.startswith(words.FAILED):
            self.failure = line.removeprefix(words.FAILED).decode()
        elif line.startswith(words.LOGGED):
            with suppress(msgspec.DecodeError):  # Its end may have cut the line short.
                self._own_errors += msgspec.json.decode(line.removeprefix(words.LOGGED))
        elif line == words.READ_SETTINGS:
            answering.start_soon(self._answer_with_settings)
        elif line == words.READY:
            self.ready = True
            self.settled.set()
            if self.has_old_settings:
                answering.start_soon(self.say, words.RELOAD)
        if self.ready and self._family_errors and self._family_errors[-1] is not self._last_shown:
            self._last_shown = self._family_errors[-1]
            answering.start_soon(self.say, words.with_json(words.ERRORS, list(self._family_errors)))

    async def _answer_with_settings(self) -> None:
        await self.say(words.with_json(words.SETTINGS, await self._read_settings()))

    @property
    def cause(self) -> str:
        status = self.process.returncode or 0
        return self.failure or (f"signal {-status}" if status < 0 else f"exit status {status}")
