"""The writing half of a Nuggets port. One task sends for all of the port's clients.

UDP never waits for one peer, so a task for each would add a wake-up to every datagram and
isolate nothing.

A client past its cap on bytes is held back: what waits for it is thinned to the latest DISPLAY, and
sent as soon as the cap allows. A last word is never held, and leaves a debt.
"""

from collections.abc import Callable

import trio

from actors.runtime.channels import Outbox, drain
from actors.runtime.handle import GameHandle
from actors.runtime.updates import Dismissal
from protocols.limits.gate import Gate, Quota
from protocols.limits.rate_limit import RateLimit
from protocols.nuggets.guest import KIND, Guest
from protocols.transport.datagrams import Datagram, Datagrams
from worlds.nuggets.news import Briefing, Display, Gold, News

# What waits to be sent to one client. When full, its GOLD and DISPLAY replace it.
BACKLOG_LIMIT = 512
# For all of a port's clients. Only refused joins could fill it, and they then go unanswered.
_CHANNEL_SIZE = 128 * BACKLOG_LIMIT
_RETRY_EVERY_MS = 50
_ONE_MOVE = 2  # A GOLD and a DISPLAY

_Outgoing = News | Dismissal | bytes


class Client(Guest):
    """A guest at an address. It is the `Recipient` of its link, on the channel of its port."""

    __slots__ = ("_outbox", "backlog", "caps", "first", "messages", "unread", "warned_at")

    def __init__(
        self, game: GameHandle, first: Datagram, outbox: "Outbox[_Message]", *, spectates: bool
    ) -> None:
        """`first` is what it sent to join, or is empty after a recovery."""
        super().__init__(game, spectates=spectates, awaits_greeting=bool(first[0]))
        self.first, self._outbox = first, outbox
        self.unread = 0  # Its messages in the channel.
        self.backlog: list[_Outgoing] = []  # Those that the sender has read, and not yet sent.
        self.messages: RateLimit | None = None
        self.warned_at = float("-inf")
        self.caps: list[tuple[str, RateLimit]] = []  # On the bytes sent to it, by their settings.

    def offer(self, item: _Outgoing) -> bool:
        if has_room := self.unread < BACKLOG_LIMIT:
            self.unread += self._outbox.offer((self, item))
        return has_room

    def force(self, item: _Outgoing | None) -> None:
        """None only has the sender look at this client again."""
        self.unread += self._outbox.offer((self, item))

    def replace(self, item: _Outgoing) -> None:
        for message in drain(self._outbox.updates):
            if message is None or message[0] is not self:
                self._outbox.offer(message)
        self.unread = 0
        self.force(item)


_Message = tuple[Client, _Outgoing | None] | None  # None only wakes the sender.


def _display_bytes(backlog: list[_Outgoing]) -> int:
    return sum(len(item.text) for item in backlog if isinstance(item, Display))


def _thinned(backlog: list[_Outgoing]) -> list[_Outgoing]:
    """Keeps the last whole view, each GOLD and the last DISPLAY since then, and one refusal."""
    last = {type(item): index for index, item in enumerate(backlog)}
    view_at = last.get(Briefing, 0)
    return [
        item
        for index, item in enumerate(backlog)
        if not isinstance(item, Briefing | Gold | Display | bytes)
        or (index >= view_at and (isinstance(item, Gold) or index == last[type(item)]))
    ]


class Sender:
    def __init__(
        self,
        socket: Datagrams,
        game: GameHandle,
        gate: Gate,
    ) -> None:
        self._socket, self._game, self._gate = socket, game, gate
        self._held: dict[Client, None] = {}  # In order, so that none is passed over twice.
        self._unsendable = game.metrics.dropped.labels(KIND, "unsendable")
        self._outbox = Outbox[_Message](_CHANNEL_SIZE)
        self._finishing = False

    def new_client(self, first: Datagram, quota: Quota, *, spectates: bool) -> Client:
        client, gate = Client(self._game, first, self._outbox, spectates=spectates), self._gate
        client.messages = gate.rate_limit(gate.limits.messages_per_second)
        caps = {
            "udp_client_bytes_per_second": gate.rate_limit(gate.limits.udp_client_bytes_per_second),
            "udp_address_bytes_per_second": quota.udp_bytes,
        }
        client.caps = [(limit, cap) for limit, cap in caps.items() if cap is not None]
        return client

    def finish(self) -> None:
        """Makes `run` return once all that waits is sent."""
        self._finishing = True
        self._outbox.offer(None)

    async def run(self, on_dismissal: Callable[[Client], bool]) -> None:
        """`on_dismissal` says whether the client is to be told."""
        send, outbox = self._socket.send_nowait, self._outbox
        while True:
            clients = self._sort_out(outbox.and_the_rest(await outbox.updates.receive()))
            finishing = self._finishing
            for client in clients:
                _, address, route = client.first
                for datagram in self._take_datagrams(client, on_dismissal):
                    try:
                        send(datagram, address, route)
                    except OSError:
                        await self._send_slowly(datagram, client)
            if finishing:
                return

    def _sort_out(self, messages: list[_Message]) -> dict[Client, None]:
        """Sends lone displays, moves the rest into backlogs, and returns whose those are."""
        clients: dict[Client, None] = {}
        for client, item in filter(None, messages):
            client.unread -= 1
            is_alone = not (client.unread or client.backlog)
            if is_alone and type(item) is Display and self._send_display(client, item):
                continue
            clients[client] = None
            if item is not None:
                client.backlog.append(item)
        return clients

    def _send_display(self, client: Client, display: Display) -> bool:
        """False if a cap or a full buffer may hold it back."""
        for _, cap in client.caps:
            if cap.left < 1:
                return False
        datagram, (_, address, route) = client.dialect.display_head + display.text, client.first
        try:
            self._socket.send_nowait(datagram, address, route)
        except OSError:
            return False
        for _, cap in client.caps:
            cap.left -= len(datagram)
        return True

    def send_now(self, datagram: bytes, reply_to: Datagram) -> None:
        """For an answer that may be lost: nothing is queued for a stranger."""
        try:
            self._socket.send_nowait(datagram, *reply_to[1:])
        except OSError:
            self._unsendable.inc()

    async def _send_slowly(self, datagram: bytes, client: Client) -> None:
        await self._socket.wait_writable()
        self.send_now(datagram, client.first)

    def _must_wait(self, client: Client) -> bool:
        """It thins a backlog that is past a cap."""
        if client in self._held:
            client.backlog = _thinned(client.backlog)
            if client.link.dismissal is None:
                return True
        # A burst sent whole would leave a debt, and the client would hear nothing until it is paid.
        wanted = _display_bytes(client.backlog) + 1 if len(client.backlog) > _ONE_MOVE else 1
        for limit, cap in client.caps:
            if cap.left < wanted and not (cap.refill() and cap.left >= wanted):
                self._gate.count(limit)
                client.backlog = _thinned(client.backlog)
                if cap.left < 1 and client.link.dismissal is None:
                    self._hold(client)
                    return True
        return False

    def _take_datagrams(
        self, client: Client, on_dismissal: Callable[[Client], bool]
    ) -> list[bytes]:
        if not client.backlog or (client.caps and self._must_wait(client)):
            return []
        backlog, client.backlog = client.backlog, []
        datagrams = []
        for item in backlog:
            if isinstance(item, bytes):
                datagrams.append(item)
            elif not isinstance(item, Dismissal):
                datagrams += client.words_for(item)
            else:
                datagrams += client.words_for(item) if on_dismissal(client) else ()
                del client.link  # It refers back to the client, and would wait for the collector.
                break
        size = sum(map(len, datagrams))
        for _, cap in client.caps:
            cap.left -= size
        return datagrams

    def _hold(self, client: Client) -> None:
        if not self._held:
            slot = int(trio.current_time() * 1000) // _RETRY_EVERY_MS + 1
            self._game.metronome.call_at(slot * _RETRY_EVERY_MS, self._retry_held)
        self._held[client] = None

    def _retry_held(self) -> None:
        held, self._held = self._held, {}
        for client in held:
            client.backlog = _thinned(client.backlog)
            client.force(None)
