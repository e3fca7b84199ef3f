"""A short cut for plain text messages, beneath trio-websocket.

Nearly every message is one whole text frame. Those are written and read here, which saves a parser,
a lock and two turns of the scheduler each. The library keeps the handshake and the control frames.
At the first data frame of any other sort, it gets that and all that follows, so order is kept and
every protocol error is its to answer.
"""

import os
import re
import struct
from collections.abc import Awaitable, Callable
from typing import Protocol

import trio

OnText = Callable[[str | bytes], Awaitable[None]]

END_OF_HEAD = re.compile(rb"\n\r?\n")
PING = b"\x89\0"  # From a server.
_WHOLE_TEXT = 0x81
_CLOSE = 0x88
_CONTROL = (_CLOSE, 0x89, 0x8A)
_MASKED = 0x80
_SHORT, _MEDIUM, _LONG = 125, 126, 127
_LONGEST_HEAD = 1 << 17
_BYTES_A_FRAME = 32  # A guess, for frames that only the library takes apart.


def text_frame(payload: bytes, *, masked: bool = False) -> bytes:
    size, flag = len(payload), _MASKED if masked else 0
    if size <= _SHORT:
        head = struct.pack("!BB", _WHOLE_TEXT, flag | size)
    elif size < 1 << 16:
        head = struct.pack("!BBH", _WHOLE_TEXT, flag | _MEDIUM, size)
    else:
        head = struct.pack("!BBQ", _WHOLE_TEXT, flag | _LONG, size)
    if not masked:
        return head + payload
    key = os.urandom(4)
    return head + key + _mask(payload, key)


def close_frame(code: int, reason: str) -> bytes:
    payload = struct.pack("!H", code) + reason.encode("ascii", "replace")[: _SHORT - 2]
    return struct.pack("!BB", _CLOSE, len(payload)) + payload


def _mask(payload: bytes, key: bytes) -> bytes:
    size = len(payload)
    return (int.from_bytes(payload) ^ int.from_bytes((key * (size // 4 + 1))[:size])).to_bytes(size)


async def _ignore(_: str | bytes) -> None:
    pass


class Owner(Protocol):
    def count_other_frames(self, frames: int) -> None:
        """Those that go to the library. It may raise, which ends the library's reading task."""

    async def before_closing(self) -> None:
        """The peer has gone or is going, and the library is about to learn of it."""

    def has_broken_the_protocol(self) -> bool:
        """If the peer has, the owner closes the stream, once it has said so."""


class TextShortcut(trio.abc.Stream):
    """The stream that trio-websocket is given. It holds all frames back until `deliver_to`."""

    def __init__(self, inner: trio.abc.Stream, max_bytes: int, *, peer_masks: bool) -> None:
        self._inner, self._max_bytes = inner, max_bytes
        self._flag, self._key_bytes = (_MASKED, 4) if peer_masks else (0, 0)
        self._buffer = b""
        self._in_head = True
        self._handed_over = False
        self._on_text: OnText = _ignore
        self._gate: trio.Event | None = trio.Event()
        self.owner: Owner | None = None
        self.has_sent_close = False

    def deliver_to(self, on_text: OnText | None) -> None:
        """It is called in the library's reading task, which reads no further until it returns."""
        self._on_text = on_text or _ignore
        if self._gate is not None:
            self._gate.set()
            self._gate = None

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self._in_head:
            return await self._receive_head()
        if self._gate is not None:
            await self._gate.wait()
        try:
            data = await self._receive_for_the_library(max_bytes)
        except trio.BrokenResourceError:
            await self._before_closing()
            raise
        if not data or data[0] == _CLOSE:
            await self._before_closing()
        if self.owner is not None:
            self.owner.count_other_frames(1 + len(data) // _BYTES_A_FRAME)
        return data

    async def _before_closing(self) -> None:
        if self.owner is not None:
            await self.owner.before_closing()

    async def _receive_for_the_library(self, max_bytes: int | None) -> bytes:
        while not self._handed_over:
            first, start, end = self._measure() if self._buffer else (0, 0, 1)
            if end > len(self._buffer):
                if not (data := await self._inner.receive_some(max_bytes)):
                    return b""
                self._buffer += data
            elif first in _CONTROL:
                return self._take(end)
            elif not first or (text := self._read_text(start, end)) is None:
                self._handed_over = True
                return self._take(len(self._buffer))
            else:
                self._buffer = self._buffer[end:]
                await self._on_text(text)
        return bytes(await self._inner.receive_some(max_bytes))

    async def _receive_head(self) -> bytes:
        while not (end := END_OF_HEAD.search(self._buffer)):
            data = await self._inner.receive_some()
            self._buffer += data
            if not data or len(self._buffer) > _LONGEST_HEAD:
                self._in_head, self._handed_over = False, True
                return self._take(len(self._buffer))
        self._in_head = False
        if self._buffer.startswith(b"HTTP/") and self._buffer[9:12] != b"101":
            self.deliver_to(None)  # A refusal's body must get through.
        return self._take(end.end())

    def _measure(self) -> tuple[int, int, int]:
        """The next frame's first byte (0 if it is not for us), and where its payload lies."""
        buffer = self._buffer
        if buffer[0] != _WHOLE_TEXT and buffer[0] not in _CONTROL:
            return 0, 0, 0
        if len(buffer) < 2:
            return 0, 0, 2
        size, start = buffer[1] ^ self._flag, 2 + self._key_bytes
        if size == _MEDIUM:
            if len(buffer) < 4:
                return 0, 0, 4
            size, start = buffer[2] << 8 | buffer[3], start + 2
            if not _SHORT < size <= self._max_bytes:
                return 0, 0, 0
        elif size > _SHORT:
            return 0, 0, 0
        return buffer[0], start, start + size

    def _read_text(self, start: int, end: int) -> str | None:
        payload = self._buffer[start:end]
        try:
            key = self._buffer[start - self._key_bytes : start]
            return (_mask(payload, key) if key else payload).decode()
        except UnicodeError:
            return None

    def _take(self, count: int) -> bytes:
        data, self._buffer = self._buffer[:count], self._buffer[count:]
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self.has_sent_close |= data[:1] == bytes([_CLOSE])
        await self._inner.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._inner.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        if self.owner is None or not self.owner.has_broken_the_protocol():
            await self._inner.aclose()
