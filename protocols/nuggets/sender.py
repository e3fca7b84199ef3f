"""The writing half of a Nuggets port. One task sends for all of the port's clients.

UDP never waits for one peer, so a task for each would add a wake-up to every datagram and
isolate nothing.
"""

from collections.abc import Callable

import trio

from actors.link import Link
from actors.mailbox import Mailbox
from actors.messages import Dismissal, Why
from actors.metrics import Metrics
from protocols.nuggets import codec
from protocols.transport.datagrams import Datagram, DatagramSocket
from worlds.nuggets.news import Briefing, News

KIND = "nuggets"
# What waits to be sent to one client. When full, its GOLD and DISPLAY replace it.
BACKLOG_LIMIT = 512

_Outgoing = News | Dismissal | bytes


class Client:
    """An address that we write to. It is the outbox of its link, if it has one."""

    __slots__ = ("_ready", "awaits_greeting", "backlog", "first", "last_heard", "link", "spectates")
    link: Link

    def __init__(self, first: Datagram, ready: "Mailbox[Client]") -> None:
        self.first, self._ready = first, ready
        self.backlog: list[_Outgoing] = []
        self.last_heard = trio.current_time()
        self.spectates = self.awaits_greeting = False

    def offer(self, item: _Outgoing) -> bool:
        if len(self.backlog) >= BACKLOG_LIMIT:
            return False
        self.force(item)
        return True

    def force(self, item: _Outgoing) -> None:
        if not self.backlog:
            self._ready.force(self)
        self.backlog.append(item)

    def clear(self) -> None:
        self.backlog.clear()


class Sender:
    def __init__(
        self, socket: DatagramSocket, metrics: Metrics, on_dismissal: Callable[[Client], bool]
    ) -> None:
        """`on_dismissal` says whether the client is to be told."""
        self._socket, self._on_dismissal = socket, on_dismissal
        self._unsendable = metrics.dropped.labels(KIND, "unsendable")
        self.ready: Mailbox[Client] = Mailbox(0)  # Each client is in it once at most.
        self._finishing = False

    def finish(self) -> None:
        """Makes `run` return once all that waits is sent."""
        self._finishing = True
        self.ready.wake()

    async def run(self) -> None:
        send = self._socket.send_nowait
        while True:
            clients = await self.ready.take()
            finishing = self._finishing
            for client in clients:
                _, address, route = client.first
                for datagram in self._take_datagrams(client):
                    try:
                        send(datagram, address, route)
                    except OSError:
                        await self._send_slowly(datagram, client)
            if finishing:
                return

    def send_now(self, datagram: bytes, reply_to: Datagram) -> None:
        """For an answer that may be lost: nothing is queued for a stranger."""
        try:
            self._socket.send_nowait(datagram, *reply_to[1:])
        except OSError:
            self._unsendable.inc()

    async def _send_slowly(self, datagram: bytes, client: Client) -> None:
        await self._socket.wait_writable()
        self.send_now(datagram, client.first)

    def _take_datagrams(self, client: Client) -> list[bytes]:
        backlog, client.backlog = client.backlog, []
        datagrams = []
        for item in backlog:
            if isinstance(item, bytes):
                datagrams.append(item)
            elif isinstance(item, Briefing):
                # Clients expect OK and GRID only in answer to their greeting.
                view: list[News] = [item.gold, item.display]
                for news in [item] if client.awaits_greeting else view:
                    datagrams += codec.write_news(news)
                client.awaits_greeting = False
            elif not isinstance(item, Dismissal):
                datagrams += codec.write_news(item)
            elif self._on_dismissal(client):
                datagrams += self._last_words(item)
        return datagrams

    def _last_words(self, dismissal: Dismissal) -> list[bytes]:
        if dismissal.why is Why.SHUTDOWN:  # QUIT would make the client exit.
            return [codec.write_refusal("the server is stopping; play goes on when it is back")]
        return [codec.FULL if dismissal.why is Why.REFUSED else codec.QUIT]
