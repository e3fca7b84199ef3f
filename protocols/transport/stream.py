"""A TCP stream that goes to the scheduler only when it has to wait.

trio's own stream yields on every call, which costs more than the system call. Here a send that
fits the kernel's buffer does not yield, so a caller that loops must wait on something else.
"""

import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from trio import lowlevel

STUCK_S = 10.0  # A peer that takes nothing for this long is cut off.
_RECEIVE_BYTES = 4096
_PART_WITHIN_S = 0.5


def set_option(sock: socket.socket, level: int, name: str, value: int) -> None:
    """Sets a socket option where the system has it."""
    with suppress(AttributeError, OSError):
        sock.setsockopt(level, getattr(socket, name), value)


class LeanStream(trio.abc.Stream):
    """Several tasks may send: each `send_all` goes out whole and in order, even if cancelled."""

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
        if self._unsent:
            self._unsent += data
        else:
            self._unsent = bytes(data[self._send_some(data) :])
        if self._unsent:
            await self._flush()

    def _send_some(self, data: bytes | bytearray | memoryview) -> int:
        if self._closed:
            raise trio.ClosedResourceError
        try:
            return self.socket.send(data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def _flush(self) -> None:
        self._flushing = self._flushing or trio.Lock()
        async with self._flushing:
            while self._unsent:
                with trio.move_on_after(STUCK_S) as stuck:
                    await self.wait_send_all_might_not_block()
                if stuck.cancelled_caught:
                    self.close()
                    raise trio.BrokenResourceError("the peer has stopped reading")
                self._unsent = self._unsent[self._send_some(self._unsent) :]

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
        gone = (OSError, trio.BrokenResourceError, trio.ClosedResourceError)
        with trio.move_on_after(_PART_WITHIN_S), suppress(*gone):
            await self.send_all(last_words)
            self.socket.shutdown(socket.SHUT_WR)
            while await self.receive_some(1 << 16):
                pass
        self.close()

    def close(self) -> None:
        """Tasks that wait on the stream get `ClosedResourceError`."""
        if not self._closed:
            self._closed = True
            lowlevel.notify_closing(self.socket.fileno())
            self.socket.close()
            if self.on_close is not None:
                self.on_close()

    async def aclose(self) -> None:
        self.close()
        await lowlevel.checkpoint()
