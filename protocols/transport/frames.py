"""Reads and writes WebSocket frames. No I/O.

Nearly every message is one whole text frame. Those are taken apart here, which is several times as
fast as wsproto and keeps no parser for each socket. Every other frame is wsproto's to judge. At the
first data frame of another sort it gets that and all that follows, since a message may then span
frames.
"""

import os
import struct

from msgspec import Struct
from wsproto import events
from wsproto.connection import Connection, ConnectionState, ConnectionType

TOO_BIG = 1009
_WHOLE_TEXT = 0x81
_CONTROL = (0x88, 0x89, 0x8A)
_MASKED = 0x80
_SHORT, _MEDIUM, _LONG = 125, 126, 127
_short_head, _medium_head, _long_head = (struct.Struct(f"!BB{x}").pack for x in ("", "H", "Q"))
# Of a client's short text frames, by their first two bytes. One alone is the usual input.
_SIZES = {_short_head(_WHOLE_TEXT, _MASKED | size): 6 + size for size in range(_SHORT + 1)}


class Ping(Struct, frozen=True):
    payload: bytes


class Close(Struct, frozen=True):
    """Nothing follows it."""

    code: int
    reason: str
    is_fault: bool = False  # If so, the peer sent no close, but something that we must close on.


Event = bytes | Ping | Close | None  # Bytes are a message, and None is a pong or part of a message.


def text_frame(payload: bytes, masked: bool = False) -> bytes:
    size, flag = len(payload), _MASKED if masked else 0
    if size <= _SHORT:
        head = _short_head(_WHOLE_TEXT, flag | size)
    elif size < 1 << 16:
        head = _medium_head(_WHOLE_TEXT, flag | _MEDIUM, size)
    else:
        head = _long_head(_WHOLE_TEXT, flag | _LONG, size)
    if not masked:
        return head + payload
    key = os.urandom(4)
    return head + key + _mask(payload, key)


def ping_frame() -> bytes:
    """From a server."""
    return _library(is_client=False).send(events.Ping())


def pong_frame(ping: Ping, *, masked: bool = False) -> bytes:
    return _library(is_client=masked).send(events.Pong(ping.payload))


def close_frame(code: int, reason: str, *, masked: bool = False) -> bytes:
    return _library(is_client=masked).send(events.CloseConnection(code, reason or None))


def _library(*, is_client: bool) -> Connection:
    return Connection(ConnectionType.CLIENT if is_client else ConnectionType.SERVER)


def _mask(payload: bytes, key: bytes) -> bytes:
    size = len(payload)
    return (int.from_bytes(payload) ^ int.from_bytes((key * (size // 4 + 1))[:size])).to_bytes(size)


def _is_utf8(payload: bytes) -> bool:
    try:
        payload.decode()
    except UnicodeError:
        return False
    return True


class FrameReader:
    """One direction of one socket."""

    __slots__ = ("_flag", "_longest", "_parser", "_parts", "_rest", "_size")

    def __init__(self, longest: int, *, peer_masks: bool) -> None:
        self._longest, self._flag = longest, _MASKED if peer_masks else 0
        self._rest = b""
        self._parser: Connection | None = None
        self._parts: bytearray | None = None  # Of the message that the parser is reading.
        self._size = 0

    @property
    def unfinished(self) -> bytes:
        """The start of a frame whose end has yet to come, unless wsproto is reading it."""
        return self._rest

    def feed(self, data: bytes) -> list[Event]:
        """What the data completes. It must not be called again after a `Close`."""
        if self._parser is not None:
            return self._parse(self._parser, data)
        is_lone = self._flag and not self._rest and _SIZES.get(data[:2]) == len(data)
        if (
            is_lone
            and len(data) <= self._longest
            and (text := _mask(data[6:], data[2:6])).isascii()
        ):
            return [text]
        return self._split(data)

    def _split(self, data: bytes) -> list[Event]:
        found: list[Event] = []
        data, flag, at = self._rest + data, self._flag, 0
        while at + 2 <= len(data):
            first, size, start = data[at], data[at + 1] ^ flag, at + (6 if flag else 2)
            if size == _MEDIUM and first == _WHOLE_TEXT:
                if at + 4 > len(data):
                    break
                size, start = data[at + 2] << 8 | data[at + 3], start + 2
                is_plain = _SHORT < size <= self._longest
            else:
                is_short_text = first == _WHOLE_TEXT and size <= self._longest
                is_plain = size <= _SHORT and (is_short_text or first in _CONTROL)
            if not is_plain:
                return found + self._hand_over(data[at:])
            if (end := start + size) > len(data):
                break
            if first == _WHOLE_TEXT:
                text = _mask(data[start:end], data[start - 4 : start]) if flag else data[start:end]
                if not (text.isascii() or _is_utf8(text)):
                    return found + self._hand_over(data[at:])
                found.append(text)
            else:
                found += self._parse(_library(is_client=not flag), data[at:end])
                if isinstance(found[-1], Close):
                    break
            at = end
        self._rest = data[at:]
        return found

    def _hand_over(self, data: bytes) -> list[Event]:
        self._rest, self._parser = b"", _library(is_client=not self._flag)
        return self._parse(self._parser, data)

    def _parse(self, parser: Connection, data: bytes) -> list[Event]:
        found: list[Event] = []
        parser.receive_data(data)
        for event in parser.events():
            if isinstance(event, events.Message):
                found.append(self._add_part(event.data, event.message_finished))
            elif isinstance(event, events.CloseConnection):
                is_fault = parser.state is ConnectionState.OPEN
                found.append(Close(event.code, event.reason or "", is_fault))
            else:
                found.append(Ping(bytes(event.payload)) if isinstance(event, events.Ping) else None)
            if isinstance(found[-1], Close):
                break
        return found

    def _add_part(self, part: str | bytes, is_last: bool) -> Event:
        self._size += len(part)
        if self._size > self._longest:
            return Close(TOO_BIG, f"Exceeded maximum message size: {self._longest} bytes", True)
        parts = self._parts = self._parts or bytearray()
        parts += part.encode() if isinstance(part, str) else part
        if not is_last:
            return None
        self._parts, self._size = None, 0
        return bytes(parts)
