"""One kept HTTP connection to one bot.

A connection is used again only if it is known to be silent, so no reply can be taken for the
answer to a later request.
"""

import socket
from collections.abc import Callable
from functools import partial

import trio
from prometheus_client import Gauge

from actors.runtime.metronome import SLOT_MS, Metronome
from protocols.limits.address_guard import REFUSAL
from protocols.transport.dialling import Forbidden, dial, dial_guarded, explain, start_tls
from protocols.transport.stream import LeanStream, set_option
from protocols.wires.polling.bot_url import BotUrl
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.response import HttpResponse, unpacked

# Connecting may outlast a tick. Otherwise a distant bot, quick enough on a kept connection, would
# never get one.
_CONNECT_WITHIN_S = 5.0


# A bot this quick is looked at once, at the metronome's next slot, when the loop wakes anyway.
# Waking for each reply on its own costs over a quarter more.
_GATHER_MS = SLOT_MS


class BotClient:
    def __init__(
        self, target: BotUrl, metronome: Metronome, connections: Gauge, *, in_a_hurry: bool
    ) -> None:
        """`in_a_hurry`: a reply is wanted as soon as it comes, and not just by the deadline."""
        self._url, self._metronome, self._connections = target, metronome, connections
        self._may_gather = not (in_a_hurry or target.tls)
        self._is_quick = False
        self._polls = 0
        self._in_flight = False
        self._tcp: LeanStream | None = None
        self._stream: trio.abc.Stream | None = None

    async def post(self, request: Callable[[], bytes], deadline: float) -> bytes:
        """The body of a 2xx reply, or `BadReply`. `request` is called just before each send."""
        if self._tcp is not None and not self._tcp.is_quiet():
            self.close()
        reply = None
        if self._stream is not None:
            # The bot may close a kept connection just as we use it. That earns one more try.
            reply = await self._exchange(self._stream, request, deadline)
        if reply is None:
            reply = await self._exchange(await self.connect(), request, deadline)
        if reply is None:
            raise BadReply(Outcome.REFUSED, "the connection closed with no reply")
        reply.check_status()
        return unpacked(reply.body)

    def close(self) -> None:
        if self._tcp is not None:
            self._tcp.close()
            self._connections.dec()
        self._tcp = self._stream = None

    async def _exchange(
        self, stream: trio.abc.Stream, request: Callable[[], bytes], deadline: float
    ) -> HttpResponse | None:
        """None if the bot hung up without a word."""
        if (now := trio.current_time()) >= deadline:
            raise BadReply(Outcome.LATE, "connecting took the whole tick")
        reply = HttpResponse()
        self._polls += 1
        self._in_flight = True
        # The world's beat is at this deadline too, so this is far cheaper than a cancel scope.
        self._metronome.call_at(round(deadline * 1000), partial(self._cut_off, self._polls))
        try:
            await stream.send_all(request())
            data = await self._gather(now) if self._is_quick else None
            if data is None:
                data = bytes(await stream.receive_some())
                took_ms = (trio.current_time() - now) * 1000
                self._is_quick = self._may_gather and took_ms < _GATHER_MS
            while data:
                reply.feed(data)
                if reply.complete:
                    return reply
                if self._tcp is not None:
                    # A bot that writes head and body apart holds the body until we acknowledge.
                    set_option(self._tcp.socket, socket.IPPROTO_TCP, "TCP_QUICKACK", 1)
                data = bytes(await stream.receive_some())
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            # Otherwise it is a reset, as when a bot closes with our request unread.
            if self._stream is None:
                raise BadReply(Outcome.LATE, "no whole reply came in time") from None
        finally:
            self._in_flight = False
            if not reply.reusable:
                self.close()
        if not reply.started:
            return None
        reply.feed(b"")
        return reply

    async def _gather(self, sent_at: float) -> bytes | None:
        """What has come by the next multiple of `_GATHER_MS`."""
        look_at = (int(sent_at * 1000) // _GATHER_MS + 1) * _GATHER_MS
        self._metronome.call_at(look_at, (slot := trio.Event()).set)
        await slot.wait()
        return self._tcp.receive_nowait() if self._tcp is not None else None

    def _cut_off(self, poll: int, *, for_good: bool = False) -> None:
        if not self._in_flight or poll != self._polls or self._tcp is None:
            return
        if for_good or self._tcp.is_quiet():
            self.close()
        else:  # It came in time and we are the slow one. The poller reads it in this turn.
            soon = int(trio.current_time() * 1000) + 1
            self._metronome.call_at(soon, partial(self._cut_off, poll, for_good=True))

    async def connect(self) -> trio.abc.Stream:
        """`post` calls it when there is no connection. Raises `BadReply`."""
        target = self._url
        try:
            with trio.fail_after(_CONNECT_WITHIN_S):
                if target.guard is None:
                    self._tcp = await dial(target.host, target.port)
                else:
                    self._tcp = await dial_guarded(target.host, target.port, target.guard.permits)
                self._connections.inc()
                self._stream = await start_tls(self._tcp, target.host) if target.tls else self._tcp
        except Forbidden:
            raise BadReply(Outcome.REFUSED, REFUSAL) from None
        except (OSError, trio.BrokenResourceError, trio.TooSlowError) as error:
            self.close()
            raise BadReply(Outcome.REFUSED, explain(error)) from None
        return self._stream
