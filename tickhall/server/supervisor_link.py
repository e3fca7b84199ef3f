"""A worker's end of the socket to its supervisor, and the lines that the two exchange.

The first line is the worker's `Orders`. After an upgrade the two are of different releases, so
each ignores a line that it does not know.
"""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import Any

import msgspec
import trio
from msgspec import Struct, field

from tickhall.config.fields import Loaded, from_tables
from tickhall.server.resources import WorkerSlot
from tickhall.system.errors import CommandError
from tickhall.system.process import read_lines
from worlds.contract.settings import BadSetting

# From a worker.
READY, ALIVE, DRAINING, FAILED = b"ready", b"alive", b"draining", b"failed "
READ_SETTINGS, LOGGED = b"read settings", b"logged "
# From the supervisor.
RETIRE, RELOAD, SETTINGS, ERRORS = b"retire", b"reload", b"settings ", b"errors "

LogLine = dict[str, Any]


class Orders(Struct, frozen=True):
    settings: dict[str, Any]  # As in the settings file.
    admin_token: str
    slot: WorkerSlot = field(name="post")
    sources: dict[str, str] | None = None  # None from a supervisor that cannot `READ_SETTINGS`.


class SettingsRead(Struct, frozen=True):
    """The answer to `READ_SETTINGS`."""

    settings: dict[str, Any] = {}
    sources: dict[str, str] = {}
    error: str | None = None


def with_json(word: bytes, value: object) -> bytes:
    return word + msgspec.json.encode(value, enc_hook=str)


class LineStream:
    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream, self.lines = stream, read_lines(stream)
        self._sending = trio.Lock()

    async def say(self, line: bytes) -> None:
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async with self._sending:
                await self.stream.send_all(line + b"\n")


class SupervisorLink(LineStream):
    def __init__(self, stream: trio.SocketStream) -> None:
        super().__init__(stream)
        # When it is full, the answer is one that nobody waits for any longer.
        self._answer, self._answers = trio.open_memory_channel[SettingsRead](0)
        self._last_told: LogLine | None = None

    async def read_settings(self) -> Loaded:
        """Raises `CommandError`. Something must be reading `orders` meanwhile."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.say, READ_SETTINGS)  # So that we are waiting by then.
            answer = await self._answers.receive()
        if answer.error is not None:
            raise CommandError(answer.error)
        try:
            return Loaded(from_tables(answer.settings), answer.sources)
        except BadSetting as error:
            raise CommandError(str(error)) from None

    async def orders(self) -> AsyncIterator[bytes]:
        """Until the supervisor closes its end."""
        with suppress(trio.BrokenResourceError):
            async for line in self.lines:
                if not line.startswith(SETTINGS):
                    yield line
                    continue
                answer = msgspec.json.decode(line.removeprefix(SETTINGS), type=SettingsRead)
                with suppress(trio.WouldBlock):
                    self._answer.send_nowait(answer)

    async def tell_errors(self, latest: Iterable[LogLine]) -> None:
        """Those that are new, so that they outlive this worker."""
        if new := list(takewhile(lambda one: one is not self._last_told, list(latest)[::-1])):
            self._last_told = new[0]
            await self.say(with_json(LOGGED, new[::-1]))
