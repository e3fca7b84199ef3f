"""One kept HTTP connection to one bot.

A connection is used again only if it is known to be silent, so no reply can be taken for the
answer to a later request.

Waking a task for a reply costs more than the reply. So the metronome watches a quick bot's
connection, and hands over a whole, plain reply. All else it leaves to the poller's task.
"""

import socket
from collections.abc import Callable
from typing import Protocol

import trio
from prometheus_client import Gauge

from actors.runtime.cadence import GRACE_TURNS
from actors.runtime.metronome import SLOT_MS, Metronome
from protocols.limits.address_guard import REFUSAL
from protocols.transport.dialling import Forbidden, dial, dial_guarded, explain, start_tls
from protocols.transport.stream import GONE, LeanStream, set_option
from protocols.wires.polling.bot_url import BotUrl
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.response import HttpResponse, PlainReplies, unpacked

# Connecting may outlast a tick. Otherwise a distant bot, quick enough on a kept connection, would
# never get one.
_CONNECT_WITHIN_S = 5.0

# A bot is quick from a reply within the first of these times, until one takes the second.
_QUICK_S, _SLOW_S = SLOT_MS / 1000, 3 * SLOT_MS / 1000


class Awaiter(Protocol):
    """Is told, by the metronome, how a request from `post_nowait` has gone."""

    def take_reply(self, body: bytes, now: float) -> None:
        """Of a 2xx reply."""

    def resume_soon(self) -> None:
        """A task must call `post` again, which goes on from the request that was sent."""


class BotClient:
    def __init__(
        self,
        target: BotUrl,
        metronome: Metronome,
        connections: Gauge,
        *,
        in_a_hurry: bool,
        on_connect: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`in_a_hurry`: a reply is wanted as soon as it comes, and not just by the deadline.

        `on_connect` is given the address of each connection to a stranger's bot.
        """
        self._on_connect = on_connect
        self._url, self._metronome, self._connections = target, metronome, connections
        self._may_be_quick = not (in_a_hurry or target.tls)
        self.is_watched = False  # If so, `post_nowait` can be used.
        self._awaiter: Awaiter | None = None  # While the metronome waits for a reply.
        self._is_sent, self._graces = False, 0
        self._sent_at, self._cut_off_ms = 0.0, 0  # Of the request in flight. Zero if none is.
        self._replies = PlainReplies()
        self._tcp: LeanStream | None = None
        self._stream: trio.abc.Stream | None = None

    async def post(self, request: Callable[[], bytes], deadline: float) -> bytes:
        """The body of a 2xx reply, or `BadReply`. `request` is called just before each send."""
        self._stop_watching()
        if not self._is_sent and self._tcp is not None and not self._tcp.is_quiet():
            self.close()
        reply = None
        if self._is_sent or self._stream is not None:
            # The bot may close a kept connection just as we use it. That earns one more try.
            reply = await self._exchange(request, deadline)
        if reply is None:
            await self.connect()
            reply = await self._exchange(request, deadline)
        if reply is None:
            raise BadReply(Outcome.REFUSED, "the connection closed with no reply")
        is_quick = self._may_be_quick and trio.current_time() < self._sent_at + _QUICK_S
        if is_quick and self._tcp is not None:
            self._tcp.read_in_slots(self._metronome.reader, self._read_now)
            self.is_watched = True
        reply.check_status()
        return unpacked(reply.body)

    def post_nowait(self, request: bytes, now: float, deadline: float, awaiter: Awaiter) -> None:
        assert self._tcp is not None
        self._awaiter = awaiter
        self._note_sent(now, deadline)
        try:
            if self._tcp.send_nowait(request):
                return
        except GONE:
            pass  # The task's read finds that out too.
        self._leave_to_the_task()

    def _read_now(self, now: float) -> None:
        tcp, awaiter = self._tcp, self._awaiter
        assert tcp is not None
        if awaiter is None:  # It has hung up, or spoken unasked.
            self.close()
            return
        try:
            if (data := tcp.receive_nowait()) is None:
                return
        except GONE:
            data = b""
        if (body := self._replies.plain_body(data)) is None:
            tcp.unread(data)
            self._leave_to_the_task()
            return
        self._awaiter, self._is_sent, self._cut_off_ms = None, False, 0
        if now > self._sent_at + _SLOW_S:
            self._stop_watching()
        awaiter.take_reply(body, now)

    def _leave_to_the_task(self) -> None:
        awaiter = self._awaiter
        self._stop_watching()
        if awaiter is not None:
            awaiter.resume_soon()

    def _stop_watching(self) -> None:
        self.is_watched, self._awaiter = False, None
        if self._tcp is not None:
            self._tcp.stop_reading_in_slots()

    def close(self) -> None:
        self._leave_to_the_task()
        if self._tcp is not None:
            self._tcp.close()
            self._connections.dec()
        self._tcp = self._stream = None

    def _note_sent(self, now: float, deadline: float) -> None:
        self._is_sent, self._graces, self._sent_at = True, 0, now
        # The world's beat is at this deadline too, so this is far cheaper than a cancel scope.
        self._cut_off_ms = round(deadline * 1000)
        self._metronome.call_at(self._cut_off_ms, self._cut_off)

    async def _exchange(self, request: Callable[[], bytes], deadline: float) -> HttpResponse | None:
        """None if the bot hung up without a word."""
        if not self._is_sent and trio.current_time() >= deadline:
            raise BadReply(Outcome.LATE, "connecting took the whole tick")
        reply, stream, tcp = HttpResponse(), self._stream, self._tcp
        try:
            if stream is None or tcp is None:
                raise trio.ClosedResourceError
            if self._is_sent:
                await tcp.flush()
            else:
                self._note_sent(trio.current_time(), deadline)
                await stream.send_all(request())
            data = bytes(await stream.receive_some())
            while data:
                reply.feed(data)
                if reply.complete:
                    return reply
                # A bot that writes head and body apart holds the body until we acknowledge.
                set_option(tcp.socket, socket.IPPROTO_TCP, "TCP_QUICKACK", 1)
                data = bytes(await stream.receive_some())
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            # Otherwise it is a reset, as when a bot closes with our request unread.
            if self._stream is None:
                raise BadReply(Outcome.LATE, "no whole reply came in time") from None
        finally:
            self._is_sent, self._cut_off_ms = False, 0
            if not reply.reusable:
                self.close()
        if not reply.started:
            return None
        reply.feed(b"")
        return reply

    def _cut_off(self) -> None:
        """A timer cannot be withdrawn, so this may be an earlier request's."""
        at_ms, tcp = self._cut_off_ms, self._tcp
        if not at_ms or at_ms / 1000 > self._metronome.reached or tcp is None:
            return
        has_come = self._graces or tcp.has_unread or not tcp.is_quiet()
        if self._graces == GRACE_TURNS or not has_come:
            self.close()
        else:  # It came in time and we are the slow one. The poller's task reads it first.
            self._graces += 1
            self._cut_off_ms = int(self._metronome.now() * 1000) + 1
            self._metronome.call_at(self._cut_off_ms, self._cut_off)
            self._leave_to_the_task()

    async def connect(self) -> None:
        """`post` calls it when there is no connection. Raises `BadReply`."""
        target = self._url
        try:
            with trio.fail_after(_CONNECT_WITHIN_S):
                if target.guard is None:
                    self._tcp = await dial(target.host, target.port)
                else:
                    self._tcp = await dial_guarded(target.host, target.port, target.guard.permits)
                self._connections.inc()
                if target.guard is not None:
                    self._on_connect(self._tcp.socket.getpeername()[0])
                self._stream = await start_tls(self._tcp, target.host) if target.tls else self._tcp
        except Forbidden:
            raise BadReply(Outcome.REFUSED, REFUSAL) from None
        except (OSError, trio.BrokenResourceError, trio.TooSlowError) as error:
            self.close()
            raise BadReply(Outcome.REFUSED, explain(error)) from None
