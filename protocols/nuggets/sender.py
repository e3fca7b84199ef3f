"""The writing half of a Nuggets port. One task sends for all of the port's clients.

UDP never waits for one peer, so a task for each would add a wake-up to every datagram and
isolate nothing.
"""

from collections.abc import Callable

from actors.game import Game
from actors.mailbox import Mailbox
from actors.messages import Dismissal
from actors.metrics import Metrics
from protocols.nuggets.guest import KIND, Guest
from protocols.transport.datagrams import Datagram, DatagramSocket
from worlds.nuggets.news import News

# What waits to be sent to one client. When full, its GOLD and DISPLAY replace it.
BACKLOG_LIMIT = 512

_Outgoing = News | Dismissal | bytes


class Client(Guest):
    """A guest at an address. It is the outbox of its link."""

    __slots__ = ("_ready", "backlog", "first")

    def __init__(
        self, game: Game, first: Datagram, ready: "Mailbox[Client]", *, spectates: bool
    ) -> None:
        """`first` is what it sent to join, or is empty after a recovery."""
        super().__init__(game, spectates=spectates, awaits_greeting=bool(first[0]))
        self.first, self._ready = first, ready
        self.backlog: list[_Outgoing] = []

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
            elif not isinstance(item, Dismissal) or self._on_dismissal(client):
                datagrams += client.words_for(item)
        return datagrams
