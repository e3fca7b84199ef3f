"""The server's end of a game socket: it holds the client to the limits, and says why it closes."""

from collections.abc import Mapping
from http import HTTPStatus

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream
from wsproto.utilities import ProtocolError

from protocols.gate import Account, Gate
from protocols.transport.frames import OnText, TextShortcut, close_frame
from protocols.transport.heads import Rejection
from protocols.transport.stream import LeanStream
from protocols.transport.websocket import GOING_AWAY, SocketHandler, WebSocket

PING_AFTER_S = 20.0
PONG_WITHIN_S = 20.0
_POLICY_VIOLATION, _TOO_BIG = 1008, 1009
_PEER_FAULTS = (1002, 1007, _TOO_BIG)
# What comes beside or beyond a client's allowance still has to be read. At this many times the
# allowance, for this long, the client is cut off.
_FLOOD_TIMES, _FLOOD_S = 4, 4


class _Flood(Exception):
    pass


class _ServedSocket(WebSocket):
    _on_message: OnText

    def __init__(
        self,
        connection: WebSocketConnection,
        shortcut: TextShortcut,
        tcp: LeanStream,
        peer: str,
        gate: Gate,
    ) -> None:
        super().__init__(connection, shortcut, tcp, peer)
        self._gate, rate = gate, gate.limits.messages_per_second
        self._messages = gate.allowance(rate)
        self._excess = gate.allowance(rate * _FLOOD_TIMES, _FLOOD_S)
        self._spoke_at, self._warned_at = tcp.last_heard, float("-inf")
        shortcut.owner = self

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
            raise _Flood

    def has_broken_the_protocol(self) -> bool:
        closed = self._connection.closed
        return closed is not None and closed.code in _PEER_FAULTS

    def last_words(self) -> bytes:
        """trio-websocket notes why it gave up on a peer, and mostly does not tell the peer."""
        closed = self._connection.closed
        assert closed is not None
        if closed.code == _TOO_BIG:
            self._gate.count("message_bytes")
        return close_frame(closed.code, closed.reason or "")

    async def keep_alive(self, stopping: trio.Event) -> None:
        """Returns when the peer is idle or shows no sign of life, or the server stops."""
        idle_s = self._gate.limits.idle_s
        while not stopping.is_set():
            heard = self.tcp.last_heard
            with trio.move_on_at(min(heard + PING_AFTER_S, self._spoke_at + idle_s)):
                await stopping.wait()
                break
            if (now := trio.current_time()) >= self._spoke_at + idle_s:
                if self.speaker is not None and not self.speaker.may_be_silent():
                    why = self._gate.refusal("idle_s", f"no message in {idle_s:g} s")
                    await self.close(_POLICY_VIOLATION, str(why))
                    return
                self._spoke_at = now
            if now >= self.tcp.last_heard + PING_AFTER_S and not await self._answers_a_ping():
                return
        await self.close(GOING_AWAY, "the server is shutting down")

    async def _answers_a_ping(self) -> bool:
        heard = self.tcp.last_heard
        with trio.move_on_after(PONG_WITHIN_S):
            await self._connection.ping()
        return self.tcp.last_heard != heard


async def serve_websocket(
    stream: LeanStream,
    peer: str,
    handler: SocketHandler,
    query: Mapping[str, str],
    stopping: trio.Event,
    gate: Gate,
    account: Account,
) -> None:
    """Serves one connection, whose whole handshake waits unread in the stream."""

    async def play(socket: WebSocket) -> None:
        await handler(socket, query)
        nursery.cancel_scope.cancel()

    most = gate.limits.message_bytes
    shortcut, socket, last_words = TextShortcut(stream, most, peer_masks=True), None, None
    try:
        async with trio.open_nursery() as nursery:
            # After refusing a handshake, trio-websocket closes the stream and tells nobody.
            stream.on_close = nursery.cancel_scope.cancel
            request = await wrap_server_stream(nursery, shortcut, 0, most)
            socket = _ServedSocket(await request.accept(), shortcut, stream, peer, gate)
            socket.account, stream.on_close = account, None
            nursery.start_soon(play, socket)
            await socket.keep_alive(stopping)
            nursery.cancel_scope.cancel()
    except* UnicodeError:
        last_words = Rejection(HTTPStatus.BAD_REQUEST, "the handshake is not ASCII").reply()
    except* _Flood:
        why = gate.refusal("messages_per_second", "far too many frames")
        last_words = close_frame(_POLICY_VIOLATION, str(why))
    except* (ConnectionClosed, ProtocolError):
        pass
    finally:
        shortcut.owner = None
    if socket is not None and socket.has_broken_the_protocol():
        last_words = socket.last_words()
    if last_words is not None:
        await stream.part(b"" if shortcut.has_sent_close else last_words)
