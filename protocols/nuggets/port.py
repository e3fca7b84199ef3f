"""The actor for one game's UDP port: it knows which address has which seat."""

from collections.abc import Callable

import structlog
import trio

from actors.game import Game
from actors.kind import Wire
from actors.messages import Why
from protocols.addresses import host_and_port
from protocols.nuggets import codec
from protocols.nuggets.codec import BadMessage, Key, Play, Request
from protocols.nuggets.sender import KIND, Client, Sender
from protocols.nuggets.strangers import StrangerBudget
from protocols.options import WireOptions, trace
from protocols.transport.datagrams import (
    Address,
    Datagram,
    DatagramSocket,
    PortRange,
    read_sender,
    write_sender,
)
from worlds.nuggets.world import SPECTATOR
from worlds.world import Role

log = structlog.get_logger()

_DATAGRAMS_A_TURN = 32  # So that one busy port cannot hold up the other games.


def open_own_port(ports: PortRange, options: WireOptions, game: Game) -> "Port":
    former = int(game.record.wire) if game.record.wire else None
    socket = ports.open(former)
    if former not in (None, socket.port):
        log.warning("a recovered game's port is taken", game=game.id, was=former, now=socket.port)
        game.journal.record_changed()
    game.record.wire = str(socket.port)
    return Port(game, socket, options, ports.close)


def use_known_port(socket: DatagramSocket, options: WireOptions, game: Game) -> "Port":
    """The socket outlives the game. Start the next once this one is `closed`."""
    return Port(game, socket, options, None)


class _NoSeat(BadMessage):
    pass


class Port(Wire):
    def __init__(
        self,
        game: Game,
        socket: DatagramSocket,
        options: WireOptions,
        close: Callable[[DatagramSocket], None] | None,
    ) -> None:
        self._game, self._socket, self._options, self._close = game, socket, options, close
        self.udp_port = socket.port
        self._clients: dict[Address, Client] = {}
        self._sender = Sender(socket, game.metrics, self._see_off)
        self._strangers = StrangerBudget()
        self._connections = game.metrics.connections.labels(KIND)
        for seat, binding in game.record.bindings.items():
            client = Client(read_sender(binding), self._sender.ready)
            client.link, client.spectates = game.take_over(seat, client), seat == SPECTATOR
            self._remember(client)
        game.spawn("port", self._run)

    async def _run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._sender.run)
                async with trio.open_nursery() as listening:
                    listening.start_soon(self._read)
                    await self._send_away_the_silent()
                    listening.cancel_scope.cancel()
                self._sender.finish()
        finally:
            self._game.end(Why.FAILED)  # If it is still live, nobody can reach it any more.
            self._connections.dec(len(self._clients))
            if self._close is not None:
                self._close(self._socket)

    async def _read(self) -> None:
        while self._game.ending is None:
            for datagram in await self._socket.receive_batch(_DATAGRAMS_A_TURN):
                if self._game.ending is None:
                    self._receive(datagram)
                else:
                    self._socket.unread(datagram)

    def _receive(self, datagram: Datagram) -> None:
        data, address, _ = datagram
        client = self._clients.get(address)
        if client is not None and client.link.dismissal is not None:
            client = None
        why = {}
        try:
            if client is None:
                self._admit(datagram, codec.read_request(data))
            else:
                client.last_heard = trio.current_time()
                self._obey(client, datagram, codec.read_request(data))
        except BadMessage as error:
            why["refused"] = str(error)
            self._refuse(client, datagram, error)
        if self._options.trace:
            trace(KIND, host_and_port(*address[:2]), data, game=self._game.id, **why)

    def _admit(self, datagram: Datagram, request: Request) -> None:
        if isinstance(request, Key):
            raise _NoSeat("this address has no seat")
        client = Client(datagram, self._sender.ready)
        client.spectates, client.awaits_greeting = not isinstance(request, Play), True
        name, role = (
            (request.name, Role.PLAYER) if isinstance(request, Play) else ("", Role.SPECTATOR)
        )
        client.link = self._game.join(name, role, client, write_sender(datagram))
        self._remember(client)

    def _remember(self, client: Client) -> None:
        if client.first[1] not in self._clients:
            self._connections.inc()
        self._clients[client.first[1]] = client

    def _obey(self, client: Client, datagram: Datagram, request: Request) -> None:
        if isinstance(request, Key):
            if request.key == codec.QUIT_KEY:
                client.link.leave()
                self._forget(client)
            elif client.spectates:
                raise BadMessage("a spectator can only quit")
            elif self._game.record.paused:
                raise BadMessage("the game is paused")
            else:
                client.link.act(request.key)
        elif isinstance(request, Play) != client.spectates:
            client.awaits_greeting = True  # Our answer to the first was lost.
            client.link.refresh()
        elif client.spectates:
            client.link.leave()
            self._admit(datagram, request)
        else:
            raise BadMessage("quit playing before you spectate")

    def _refuse(self, client: Client | None, datagram: Datagram, error: BadMessage) -> None:
        self._game.kind_metrics.refused.inc()
        is_quit = isinstance(error, _NoSeat)
        answer = codec.QUIT if is_quit else codec.write_refusal(str(error))
        if client is not None:
            if not client.offer(answer):
                self._game.kind_metrics.backlogged.inc()
        elif not self._options.rate_limits or self._strangers.allows(datagram[1], is_quit=is_quit):
            self._sender.send_now(answer, datagram)
        else:
            self._game.metrics.dropped.labels(KIND, "rate_limit").inc()

    def _see_off(self, client: Client) -> bool:
        """Forgets a dismissed client, and says whether it still needs a last word."""
        self._forget(client)
        why = client.link.dismissal.why if client.link.dismissal else None
        if why is Why.REFUSED and self._options.trace:
            data, address, _ = client.first
            trace(KIND, host_and_port(*address[:2]), data, refused="the game is full")
        if why is Why.FINISHED and not client.link.seat and self._close is None:
            self._socket.unread(client.first)  # It came as this game ended; the next will seat it.
            return False
        if why is Why.LEFT and client.first[1] in self._clients:
            return not client.spectates  # A spectator who has turned player must not be told QUIT.
        return why is not Why.FINISHED or not client.link.seat  # GAMEOVER was the last word.

    def _forget(self, client: Client) -> None:
        if self._clients.get(client.first[1]) is client:
            del self._clients[client.first[1]]
            self._connections.dec()

    async def _send_away_the_silent(self) -> None:
        """Returns when the game is over."""
        limit = self._game.settings.silence_limit_ms / 1000
        while not self._game.over.is_set():
            now = trio.current_time()
            earliest = now
            for client in list(self._clients.values()):
                since = now if client.spectates else max(client.last_heard, self._game.paused_until)
                if since + limit <= now:
                    client.link.leave()
                else:
                    earliest = min(earliest, since)
            with trio.move_on_at(earliest + limit):
                await self._game.over.wait()
