"""The server's end of a game socket: it holds the client to the limits, and says why it closes."""

import math
from collections.abc import Mapping
from http import HTTPStatus

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream
from wsproto.utilities import ProtocolError

from protocols.limits.gate import Gate, Quota
from protocols.transport.frames import PING, OnText, TextShortcut, close_frame
from protocols.transport.heads import Rejection
from protocols.transport.stream import LeanStream
from protocols.transport.websocket import GOING_AWAY, SocketClosed, SocketHandler, WebSocket

PING_AFTER_S = 20.0
PONG_WITHIN_S = 20.0
_POLICY_VIOLATION, _TOO_BIG = 1008, 1009
_PEER_FAULTS = (1002, 1007, _TOO_BIG)
# What comes beside or beyond a client's rate limit still has to be read. At this many times the
# limit, for this long, the client is cut off.
_FLOOD_TIMES, _FLOOD_S = 4, 4


class _Flood(Exception):
    pass


class ShutdownSignal:
    """Tells every served socket that the server is stopping. An event would need a task in each."""

    def __init__(self) -> None:
        self.has_begun = False
        self.waits: set[trio.CancelScope] = set()

    def begin(self) -> None:
        self.has_begun = True
        for wait in self.waits:
            wait.cancel()

    async def wait(self) -> None:
        if not self.has_begun:
            with trio.CancelScope() as wait:
                self.waits.add(wait)
                await trio.sleep_forever()


class _ServedSocket(WebSocket):
    """It pings a quiet peer and closes on an idle one, for as long as it is being read."""

    _on_message: OnText
    _has_flooded = False

    def __init__(
        self,
        connection: WebSocketConnection,
        shortcut: TextShortcut,
        tcp: LeanStream,
        peer: str,
        gate: Gate,
        shutdown: ShutdownSignal,
    ) -> None:
        super().__init__(connection, shortcut, tcp, peer)
        self._gate, self._shutdown, rate = gate, shutdown, gate.limits.messages_per_second
        self._messages = gate.rate_limit(rate)
        self._excess = gate.rate_limit(rate * _FLOOD_TIMES, _FLOOD_S)
        self._spoke_at, self._warned_at, self._pinged_at = tcp.last_heard, -math.inf, -math.inf
        shortcut.owner = self
        # The handshake waited for spare time, and so will the end. Play does not.
        self._take_a_turn, tcp.before_reading = tcp.before_reading, None

    async def read(self, on_message: OnText) -> None:
        self._on_message = on_message
        try:
            await super().read(self._screen)
        finally:
            del self._on_message  # Its owner holds us, and the cycle would wait for the collector.

    async def _screen(self, message: str | bytes) -> None:
        self._spoke_at = now = self.tcp.last_heard
        if self._messages is None or self._messages.spend():
            await self._on_message(message)
            return
        why = self._gate.refusal("messages_per_second", "too many messages")
        self.count_other_frames(1)
        if self.speaker is not None and now >= self._warned_at + 1:
            self._warned_at = now
            self.speaker.refuse(str(why))

    def count_other_frames(self, frames: int) -> None:
        if self._excess is not None and not self._excess.spend(frames):
            self._has_flooded = True  # A cancellation may replace the exception on its way out.
            raise _Flood

    async def before_closing(self) -> None:
        if self._take_a_turn is not None:
            await self._take_a_turn()

    def has_broken_the_protocol(self) -> bool:
        closed = self._connection.closed
        return closed is not None and closed.code in _PEER_FAULTS

    def last_words(self) -> bytes | None:
        """trio-websocket notes why it gave up on a peer, and mostly does not tell the peer."""
        if self._has_flooded:
            why = self._gate.refusal("messages_per_second", "far too many frames")
            return close_frame(_POLICY_VIOLATION, str(why))
        if (closed := self._connection.closed) is None or not self.has_broken_the_protocol():
            return None
        if closed.code == _TOO_BIG:
            self._gate.count("message_bytes")
        return close_frame(closed.code, closed.reason or "")

    async def _next_message(self) -> str | bytes:
        shutdown = self._shutdown
        while not shutdown.has_begun:
            with trio.move_on_at(self._next_look()) as wait:
                shutdown.waits.add(wait)
                try:
                    return await self._connection.get_message()
                finally:
                    shutdown.waits.discard(wait)
            await self._look()
        await self.close(GOING_AWAY, "the server is shutting down")
        raise SocketClosed

    def _next_look(self) -> float:
        heard, idle_at = self.tcp.last_heard, self._spoke_at + self._gate.limits.idle_s
        if self._pinged_at > heard:
            return min(idle_at, self._pinged_at + PONG_WITHIN_S)
        return min(idle_at, heard + PING_AFTER_S)

    async def _look(self) -> None:
        """Raises `SocketClosed` if the peer is idle, or shows no sign of life."""
        now, heard, idle_s = trio.current_time(), self.tcp.last_heard, self._gate.limits.idle_s
        if now >= self._spoke_at + idle_s:
            if self.speaker is not None and not self.speaker.may_be_silent():
                why = self._gate.refusal("idle_s", f"no message in {idle_s:g} s")
                await self.close(_POLICY_VIOLATION, str(why))
                raise SocketClosed
            self._spoke_at = now
        if self._pinged_at > heard:
            if now >= self._pinged_at + PONG_WITHIN_S:
                raise SocketClosed
        elif now >= heard + PING_AFTER_S:
            self._pinged_at = now
            try:
                await self.tcp.send_all(PING)  # The library's own would wait for the pong.
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                raise SocketClosed from None


async def serve_websocket(
    stream: LeanStream,
    peer: str,
    handler: SocketHandler,
    query: Mapping[str, str],
    shutdown: ShutdownSignal,
    gate: Gate,
    quota: Quota,
) -> None:
    """Serves one connection, whose whole handshake waits unread in the stream."""
    most = gate.limits.message_bytes
    shortcut, socket, last_words = TextShortcut(stream, most, peer_masks=True), None, None
    try:
        async with trio.open_nursery() as nursery:
            # After refusing a handshake, trio-websocket closes the stream and tells nobody.
            stream.on_close = nursery.cancel_scope.cancel
            connection = await (await wrap_server_stream(nursery, shortcut, 0, most)).accept()
            socket = _ServedSocket(connection, shortcut, stream, peer, gate, shutdown)
            socket.quota, stream.on_close = quota, None
            await handler(socket, query)
            nursery.cancel_scope.cancel()
    except* UnicodeError:
        last_words = Rejection(HTTPStatus.BAD_REQUEST, "the handshake is not ASCII").reply()
    except* (_Flood, ConnectionClosed, ProtocolError):
        pass
    finally:
        shortcut.owner = None
    if socket is not None:
        last_words = socket.last_words() or last_words
    if last_words is not None:
        await stream.part(b"" if shortcut.has_sent_close else last_words)
