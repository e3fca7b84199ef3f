"""A TCP stream that goes to the scheduler only when it has to wait.

trio's own stream yields on every call, which costs more than the system call. Here a send that
fits the kernel's buffer does not yield, so a caller that loops must wait on something else.
"""

import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from trio import lowlevel

from actors.runtime.slot_reader import OnReadable, SlotReader

GONE = (trio.BrokenResourceError, trio.ClosedResourceError)
STUCK_S = 10.0  # A peer that takes nothing for this long is cut off.
_RECEIVE_BYTES = 4096
_PART_WITHIN_S = 0.5


def set_option(sock: socket.socket, level: int, name: str, value: int) -> None:
    """Sets a socket option where the system has it."""
    with suppress(AttributeError, OSError):
        sock.setsockopt(level, getattr(socket, name), value)


class LeanStream(trio.abc.Stream):
    """Several tasks may send: each `send_all` goes out whole and in order, even if cancelled."""

    __slots__ = (
        "_closed",
        "_flushing",
        "_slot_reader",
        "_unread",
        "_unsent",
        "before_reading",
        "last_heard",
        "on_close",
        "socket",
    )

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        set_option(sock, socket.IPPROTO_TCP, "TCP_NODELAY", 1)
        self.socket = sock
        self.on_close: Callable[[], None] | None = None
        self.before_reading: Callable[[], Awaitable[None]] | None = None  # Once input waits.
        self.last_heard = trio.current_time()
        self._closed = False
        self._unread = b""
        self._unsent = b""
        self._flushing: trio.Lock | None = None
        self._slot_reader: SlotReader | None = None

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    def read_in_slots(self, reader: SlotReader, call: OnReadable) -> None:
        """In place of a task that waits to receive. It lasts until stopped, or closed."""
        if self._slot_reader is None and not self._closed:
            self._slot_reader = reader
            reader.add(self.socket.fileno(), call)

    def stop_reading_in_slots(self) -> None:
        if self._slot_reader is not None:
            self._slot_reader.remove(self.socket.fileno())
            self._slot_reader = None

    def unread(self, data: bytes) -> None:
        self._unread = data + self._unread

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        limit = max_bytes or _RECEIVE_BYTES
        if self._unread:
            await lowlevel.checkpoint()
            data, self._unread = self._unread[:limit], self._unread[limit:]
            return data
        while not self._closed:
            await lowlevel.wait_readable(self.socket.fileno())
            self.last_heard = trio.current_time()
            if self.before_reading is not None:
                await self.before_reading()
            if (received := self.receive_nowait(limit)) is not None:
                return received
        raise trio.ClosedResourceError

    def receive_nowait(self, max_bytes: int = _RECEIVE_BYTES) -> bytes | None:
        """Straight from the socket. None if nothing has come."""
        try:
            return self.socket.recv(max_bytes)
        except BlockingIOError:
            return None
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        if not self.send_nowait(data):
            await self.flush()

    def send_nowait(self, data: bytes | bytearray | memoryview) -> bool:
        """False if some of it has to wait for `flush`."""
        if self._unsent:
            self._unsent += data
            return False
        try:
            if (sent := self.socket.send(data)) == len(data):
                return True
        except BlockingIOError:
            sent = 0
        except OSError as error:
            raise (
                trio.ClosedResourceError if self._closed else trio.BrokenResourceError
            ) from error
        self._unsent = bytes(data[sent:])
        return False

    async def flush(self) -> None:
        self._flushing = self._flushing or trio.Lock()
        async with self._flushing:
            while self._unsent:
                with trio.move_on_after(STUCK_S) as stuck:
                    await self.wait_send_all_might_not_block()
                if stuck.cancelled_caught:
                    self.close()
                    raise trio.BrokenResourceError("the peer has stopped reading")
                unsent, self._unsent = self._unsent, b""
                self.send_nowait(unsent)

    async def wait_send_all_might_not_block(self) -> None:
        if self._closed:
            raise trio.ClosedResourceError
        await lowlevel.wait_writable(self.socket.fileno())

    def is_quiet(self) -> bool:
        """Whether the peer has neither sent anything nor hung up."""
        try:
            self.socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    async def part(self, last_words: bytes) -> None:
        """Closing with input unread resets the connection, and the peer may lose our last words."""
        with trio.move_on_after(_PART_WITHIN_S), suppress(OSError, *GONE):
            await self.send_all(last_words)
            self.socket.shutdown(socket.SHUT_WR)
            while await self.receive_some(1 << 16):
                pass
        self.close()

    def close(self) -> None:
        """Tasks that wait on the stream get `ClosedResourceError`."""
        if not self._closed:
            self._closed = True
            self.stop_reading_in_slots()
            lowlevel.notify_closing(self.socket.fileno())
            self.socket.close()
            if self.on_close is not None:
                self.on_close()

    async def aclose(self) -> None:
        self.close()
        await lowlevel.checkpoint()
