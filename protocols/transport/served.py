"""The server's end of a game socket: it holds the client to the limits, and says why it closes.

The connection's task writes. Input that can wait a few milliseconds is read by the metronome, with
no task of its own. A second task reads while input is urgent, or needs more than a quick answer.
"""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Protocol

import trio

from actors.runtime.metronome import Metronome, slot_after
from actors.runtime.supervision import Job
from actors.storage.formats import Identity
from protocols.limits.gate import Gate, Quota
from protocols.transport import frames, handshake
from protocols.transport.frames import Close, Event, FrameReader, Ping, text_frame
from protocols.transport.heads import Rejection
from protocols.transport.stream import GONE, LeanStream
from protocols.transport.websocket import GOING_AWAY, SocketClosed

PING_AFTER_S = 20.0
PONG_WITHIN_S = 20.0
_CLOSE_WITHIN_S = 0.5
POLICY_VIOLATION = 1008
# What comes beside or beyond a client's rate limit still has to be read. At this many times the
# limit, for this long, the client is cut off.
_FLOOD_TIMES, _FLOOD_S = 4, 4
_MOST_IN_A_SLOT = 64  # Frames. The rest of a longer burst must not hold up the slot's ticks.
_DROPPED = Close(1006, "")  # Stands for the end of a connection that had no close frame.
KEEP_OPEN = 0, ""  # A writer returns it to end the conversation, so that `release` can follow.

SocketHandler = Callable[["ServedSocket", Mapping[str, str]], Awaitable[None]]  # With the query.
SocketRoutes = Mapping[str, SocketHandler]  # By path.
OnMessage = Callable[[bytes], Job | None]  # Nothing more is read until the job is done.
Writer = Callable[[], Awaitable[tuple[int, str]]]  # It returns the code and reason to close with.


class Speaker(Protocol):
    """The actor of a socket whose client is there to play, and not just to watch."""

    def refuse(self, why: str) -> None:
        """Tells the client, in its protocol's own form, that a message was dropped."""

    def may_be_silent(self) -> bool: ...


class OpenSockets:
    """What one listener's sockets share."""

    def __init__(self, gate: Gate, metronome: Metronome, take_a_turn: Job) -> None:
        """A socket's end waits for `take_a_turn`, since many may end at once."""
        self.gate, self.metronome, self.take_a_turn = gate, metronome, take_a_turn
        self.read_bytes = gate.limits.message_bytes + 16  # The longest message, with its head.
        self.sockets: dict[int, ServedSocket] = {}
        self.numbers = count()
        self.stopping = trio.Event()

    def stop(self) -> None:
        self.stopping.set()
        for socket in self.sockets.values():
            socket.close(GOING_AWAY, "the server is shutting down")

    def look_at(self, number: int) -> None:
        """By number, so that a timer does not keep a closed socket."""
        if (socket := self.sockets.get(number)) is not None:
            socket.look(number)

    async def open(self, stream: LeanStream, peer: str, quota: Quota) -> "ServedSocket | None":
        """Answers the handshake that waits unread in the stream. Raises `Rejection`."""
        try:
            if not await handshake.accept(stream):
                return None
        except UnicodeError:
            raise Rejection(HTTPStatus.BAD_REQUEST, "the handshake is not ASCII") from None
        return self.take_open(stream, peer, quota)

    def take_open(self, stream: LeanStream, peer: str, quota: Quota) -> "ServedSocket":
        stream.before_reading = None  # The handshake waited for spare time. Play does not.
        return ServedSocket(self, stream, peer, quota)


def _ignore(_: bytes) -> None:
    pass


async def _raise(error: Exception) -> None:
    raise error


class ServedSocket:
    __slots__ = (
        "_closing",
        "_excess",
        "_frames",
        "_is_urgent",
        "_messages",
        "_nursery",
        "_on_message",
        "_peer_is_done",
        "_pinged_at",
        "_shared",
        "_speaker",
        "_spoke_at",
        "_tcp",
        "_warned_at",
        "echoes_empty",
        "peer",
        "player",
        "quota",
    )

    def __init__(self, shared: OpenSockets, tcp: LeanStream, peer: str, quota: Quota) -> None:
        self._shared, self._tcp, self.peer, self.quota = shared, tcp, peer, quota
        self.player: Identity | None = None
        gate, rate = shared.gate, shared.gate.limits.messages_per_second
        self._frames = FrameReader(gate.limits.message_bytes, peer_masks=True)
        self._messages = gate.rate_limit(rate)
        self._excess = gate.rate_limit(rate * _FLOOD_TIMES, _FLOOD_S)
        self._spoke_at = tcp.last_heard
        self._warned_at = self._pinged_at = -math.inf
        self._on_message: OnMessage = _ignore
        self._speaker: Speaker | None = None
        self._nursery: trio.Nursery | None = None
        self._closing: Close | None = None
        self._is_urgent = self._peer_is_done = False
        self.echoes_empty = False  # A page can neither send nor see pings, so it uses empty texts.

    async def converse(
        self,
        on_message: OnMessage,
        write: Writer,
        speaker: Speaker | None = None,
        *,
        is_urgent: bool = False,
    ) -> None:
        """Runs `write`, and passes on messages meanwhile, until the socket is to close.

        Unless it `is_urgent`, a message may wait for the metronome's next slot, but no tick
        will come before it.
        """
        self._on_message, self._speaker, self._is_urgent = on_message, speaker, is_urgent
        self._shared.sockets[number := next(self._shared.numbers)] = self
        try:
            async with trio.open_nursery() as self._nursery:
                self._tcp.on_close = self._drop
                self._nursery.start_soon(self._read, None, ())
                self._look_later(number)
                if self._shared.stopping.is_set():
                    self._shared.stop()
                try:
                    self.close(*await write())
                except SocketClosed:
                    self._drop()
        finally:
            del self._shared.sockets[number]
            self._tcp.stop_reading_in_slots()
            # Its owner holds us, and the cycle would wait for the collector.
            self._on_message, self._speaker = _ignore, None
            self._nursery = self._tcp.on_close = None

    async def send(self, texts: Sequence[bytes]) -> None:
        """Sends each as a text message. Waits only for a slow peer; raises `SocketClosed`."""
        if not self.send_nowait(texts):
            await self.flush()

    def send_nowait(self, texts: Sequence[bytes]) -> bool:
        """False if some of it has to wait for `flush`."""
        data = text_frame(texts[0]) if len(texts) == 1 else b"".join(map(text_frame, texts))
        try:
            return self._tcp.send_nowait(data)
        except GONE:
            raise SocketClosed from None

    async def flush(self) -> None:
        try:
            await self._tcp.flush()
        except GONE:
            raise SocketClosed from None

    def close(self, code: int, reason: str) -> None:
        """Ends the conversation. The client is told once the handler has returned."""
        self._end(Close(code, reason))

    def release(self, first: bytes | None) -> LeanStream | None:
        """Its stream, for another conversation that will read `first`. None if it has closed."""
        if self._closing != Close(*KEEP_OPEN) or self._peer_is_done:
            return None
        self._closing = _DROPPED
        self._tcp.unread((text_frame(first, True) if first else b"") + self._frames.unfinished)
        return self._tcp

    async def finish(self) -> None:
        """Sends the close frame, and gives the client a moment to answer it."""
        if (closing := self._closing) is None or closing in (_DROPPED, Close(*KEEP_OPEN)):
            return
        last_words = frames.close_frame(closing.code, closing.reason)
        if closing.is_fault:
            await self._tcp.part(last_words)
            return
        with trio.move_on_after(_CLOSE_WITHIN_S), suppress(*GONE):
            await self._tcp.send_all(last_words)
            while not self._peer_is_done and (data := await self._tcp.receive_some()):
                self._events_in(data)

    def _drop(self) -> None:
        self._end(_DROPPED)

    def _end(self, closing: Close) -> None:
        self._closing = self._closing or closing
        self._tcp.stop_reading_in_slots()
        if self._nursery is not None:
            self._nursery.cancel_scope.cancel()

    def _events_in(self, data: bytes) -> Sequence[Event]:
        events = self._frames.feed(data) if data else (_DROPPED,)
        if events and isinstance(events[-1], Close):
            self._peer_is_done = True
        return events

    async def _read(self, job: Job | None, events: Sequence[Event]) -> None:
        """Returns once the metronome can read in its place."""
        tcp = self._tcp
        if job is not None:
            await job()
        while True:
            for event in events:
                if self._closing is None and (job := self._take(event)) is not None:
                    await job()
            if self._closing is not None:
                return
            if not (self._is_urgent or tcp.has_unread or len(events) > _MOST_IN_A_SLOT):
                tcp.read_in_slots(self._shared.metronome.reader, self._read_now)
                return
            try:
                events = self._events_in(await tcp.receive_some())
            except GONE:
                events = (_DROPPED,)

    def _read_now(self, now: float) -> None:
        """For the metronome. It leaves to a task whatever is slow, and whatever raises."""
        self._tcp.last_heard, done, job = now, 0, None
        events: Sequence[Event] = ()
        try:
            if (data := self._tcp.receive_nowait(self._shared.read_bytes)) is None:
                return
            for event in (events := self._events_in(data)):
                done += 1
                if (job := self._take(event)) or done == _MOST_IN_A_SLOT or self._closing:
                    break
            else:
                return
        except trio.BrokenResourceError:
            events = (_DROPPED,)
        except Exception as error:
            job = partial(_raise, error)
        assert self._nursery is not None
        self._tcp.stop_reading_in_slots()
        self._nursery.start_soon(self._read, job, events[done:])

    def _take(self, event: Event) -> Job | None:
        if isinstance(event, bytes) and (event or not self.echoes_empty):
            self._spoke_at = self._tcp.last_heard
            if self._messages is None or self._messages.spend():
                return self._on_message(event)
            self._warn_of_the_rate()
        if isinstance(event, Close):
            return partial(self._answer_close, event)
        if self._excess is not None and not self._excess.spend():
            why = self._shared.gate.refusal("messages_per_second", "far too many frames")
            self._end(Close(POLICY_VIOLATION, str(why), is_fault=True))
        elif isinstance(event, Ping):
            return self._send_control(frames.pong_frame(event))
        elif event == b"" and self.echoes_empty:
            return self._send_control(text_frame(b""))
        return None

    def _warn_of_the_rate(self) -> None:
        why = self._shared.gate.refusal("messages_per_second", "too many messages")
        if self._speaker is not None and self._spoke_at >= self._warned_at + 1:
            self._warned_at = self._spoke_at
            self._speaker.refuse(str(why))

    async def _answer_close(self, close: Close) -> None:
        if close.is_fault and close.code == frames.TOO_BIG:
            self._shared.gate.count("message_bytes")
        await self._shared.take_a_turn()
        self._end(close)

    def _send_control(self, frame: bytes) -> Job | None:
        try:
            return None if self._tcp.send_nowait(frame) else self._flush_or_drop
        except GONE:
            self._drop()
            return None

    async def _flush_or_drop(self) -> None:
        try:
            await self._tcp.flush()
        except GONE:
            self._drop()

    def _look_later(self, number: int) -> None:
        heard, idle_at = self._tcp.last_heard, self._spoke_at + self._shared.gate.limits.idle_s
        is_pinged = self._pinged_at > heard
        at = min(idle_at, self._pinged_at + PONG_WITHIN_S if is_pinged else heard + PING_AFTER_S)
        self._shared.metronome.call_at(slot_after(at), partial(self._shared.look_at, number))

    def look(self, number: int) -> None:
        """Pings a quiet peer, and closes on one that is idle or shows no sign of life."""
        if self._nursery is None or self._closing is not None:
            return
        now, heard, gate = trio.current_time(), self._tcp.last_heard, self._shared.gate
        if now >= self._spoke_at + (idle_s := gate.limits.idle_s):
            if self._speaker is not None and not self._speaker.may_be_silent():
                why = gate.refusal("idle_s", f"no message in {idle_s:g} s")
                self.close(POLICY_VIOLATION, str(why))
            self._spoke_at = now
        if self._pinged_at > heard:
            if now >= self._pinged_at + PONG_WITHIN_S:
                self._drop()
        elif now >= heard + PING_AFTER_S:
            self._pinged_at = now
            if flush := self._send_control(frames.ping_frame()):
                self._nursery.start_soon(flush)
        self._look_later(number)
