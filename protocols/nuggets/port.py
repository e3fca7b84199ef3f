"""The actor for one game's UDP port: it knows which address has which seat."""

from collections.abc import Callable
from functools import partial

import trio

from actors.players.accounts import BadCredential
from actors.players.passes import is_pass
from actors.runtime.channels import Recipient
from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.updates import Reason
from actors.storage.formats import Identity
from actors.storage.store import StoreError
from protocols.limits.gate import OverLimit, Quota
from protocols.nuggets.codec import DIALECTS, BadMessage, Key, Play, Request, read_name
from protocols.nuggets.delayed import for_spectator
from protocols.nuggets.guest import KIND, NO_SEAT, PATH
from protocols.nuggets.invitations import for_the_log, take_invitation
from protocols.nuggets.sender import Client, Sender
from protocols.nuggets.strangers import StrangerBudget
from protocols.transport.addresses import host_and_port
from protocols.transport.datagrams import (
    Address,
    Datagram,
    Datagrams,
    read_sender,
    write_sender,
)
from protocols.wires.options import WireOptions, trace
from protocols.wires.seating import NoSeat, Seating, check_player, check_watcher
from worlds.contract.world import Role
from worlds.nuggets.world import SPECTATOR

_DATAGRAMS_A_TURN = 32  # So that one busy port cannot hold up the other games.


class _NoSeat(BadMessage):
    pass


class Port(Attachment):
    def __init__(
        self,
        game: GameHandle,
        socket: Datagrams,
        options: WireOptions,
        seating: Seating,
        close: Callable[[], None] | None,
    ) -> None:
        self._game, self._socket, self._options, self._close = game, socket, options, close
        super().__init__(socket.port, f"{PATH}?game={game.id}")
        self._dialect = DIALECTS[game.settings.dialect]
        self._has_invitation = bool(game.access.invitation_hash)
        self.dialect = None if game.settings.dialect == "original" else game.settings.dialect
        self._clients: dict[Address, Client] = {}
        self._identifying: set[Address] = set()  # Those whose pass is being looked up.
        self._sender = Sender(socket, game, options.gate)
        self._strangers = StrangerBudget(options.gate)
        self._connections = game.metrics.connections.labels(KIND)
        game.spawn("port", self._run)
        self._take_up_stored_seats(seating)

    def _take_up_stored_seats(self, seating: Seating) -> None:
        game = self._game
        for seat, binding in game.summary.bindings.items():
            if not seating.recover(game, seat, binding):
                sender, spectates = read_sender(binding), seat == SPECTATOR
                quota = self._options.gate.quota(sender[1][0])
                client = self._sender.new_client(sender, quota, spectates=spectates)
                client.link = game.take_over(seat, self._recipient(client))
                quota.seat(client.link)
                self._remember(client)

    def _recipient(self, client: Client) -> Recipient:
        return for_spectator(self._game, client) if client.spectates else client

    async def _run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._sender.run, self._see_off)
                async with trio.open_nursery() as listening:
                    listening.start_soon(self._read)
                    await self._send_away_the_silent()
                    listening.cancel_scope.cancel()
                self._sender.finish()
        finally:
            self._game.end(Reason.FAILED)  # If it is still live, nobody can reach it any more.
            self._connections.dec(len(self._clients))
            if self._close is not None:
                self._close()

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
        why, invitation = {}, ""
        if self._has_invitation:
            invitation, data = take_invitation(data, self._game.access)
        try:
            if client is None:
                self._admit(datagram, self._dialect.read_request(data), invitation)
            elif client.messages is not None and not client.messages.spend():
                self._slow_down(client)
            else:
                client.last_heard = self._game.metronome.now()
                self._obey(client, datagram, self._dialect.read_request(data), invitation)
        except BadMessage as error:
            why["refused"] = str(error)
            self._refuse(client, datagram, error)
        if self._options.trace:
            self._trace(datagram, game=self._game.id, **why)

    def _trace(self, datagram: Datagram, **facts: str) -> None:
        data, address, _ = datagram
        trace(KIND, host_and_port(*address[:2]), for_the_log(data, self._game.access), **facts)

    def _check(self, request: Request, invitation: str) -> None:
        try:
            (check_player if isinstance(request, Play) else check_watcher)(self._game, invitation)
        except NoSeat as why:
            hint = "; play as INVITATION:NAME" if isinstance(request, Play) else ""
            raise BadMessage(f"{why}{hint}") from None

    def _admit(self, datagram: Datagram, request: Request, invitation: str) -> None:
        if isinstance(request, Key):
            raise _NoSeat(NO_SEAT)
        if ban := self._options.gate.bans.of_address(datagram[1][0]):
            raise _NoSeat(ban.notice)
        self._check(request, invitation)
        name = request.name if isinstance(request, Play) else ""
        try:
            self._strangers.ask_to_join()
            quota = self._options.gate.quota(datagram[1][0])
            quota.ask_for_seat()
        except OverLimit as why:
            raise BadMessage(str(why)) from None
        if not is_pass(name):
            self._seat(datagram, quota, name, None)
        elif datagram[1] not in self._identifying:
            self._identifying.add(datagram[1])
            self._game.spawn("port", partial(self._seat_by_pass, datagram, quota, name))

    async def _seat_by_pass(self, datagram: Datagram, quota: Quota, text: str) -> None:
        try:
            player = await self._options.identify(text)
        except (BadCredential, StoreError) as why:
            self._refuse(None, datagram, BadMessage(str(why)))
        else:
            known = self._clients.get(datagram[1])
            if self._game.ending is None and (known is None or known.link.dismissal):
                self._seat(datagram, quota, read_name(player.name.encode()), player)
        finally:
            self._identifying.discard(datagram[1])

    def _seat(self, datagram: Datagram, quota: Quota, name: str, player: Identity | None) -> None:
        role = Role.PLAYER if name else Role.SPECTATOR
        client = self._sender.new_client(datagram, quota, spectates=not name)
        client.link = self._game.join(
            name, role, self._recipient(client), write_sender(datagram), player=player
        )
        quota.seat(client.link)
        self._remember(client)

    def _slow_down(self, client: Client) -> None:
        why = self._options.gate.refusal("messages_per_second", "too many messages")
        if (now := trio.current_time()) >= client.warned_at + 1:
            client.warned_at = now
            raise BadMessage(str(why))

    def _remember(self, client: Client) -> None:
        if client.first[1] not in self._clients:
            self._connections.inc()
        self._clients[client.first[1]] = client
        self._game.note_client(client.link, client.first[1][0])

    def _obey(self, client: Client, datagram: Datagram, request: Request, invitation: str) -> None:
        if client.spectates and isinstance(request, Play):  # Before it gives up its place.
            self._check(request, invitation)
        if not client.obey(request):
            self._forget(client)
            if isinstance(request, Play):
                self._admit(datagram, request, invitation)

    def _refuse(self, client: Client | None, datagram: Datagram, error: BadMessage) -> None:
        self._game.kind_metrics.refused.inc()
        is_quit = isinstance(error, _NoSeat)
        answer = (self._dialect.write_quit if is_quit else self._dialect.write_refusal)(str(error))
        if client is not None:
            if not client.offer(answer):
                self._game.kind_metrics.backlogged.inc()
        elif self._strangers.allows(datagram[1], is_quit=is_quit):
            self._sender.send_now(answer, datagram)
        else:
            self._game.metrics.dropped.labels(KIND, "rate_limit").inc()

    def _see_off(self, client: Client) -> bool:
        """Forgets a dismissed client, and says whether it still needs a last word."""
        self._forget(client)
        why = client.link.dismissal.reason if client.link.dismissal else None
        if why is Reason.REFUSED and self._options.trace:
            self._trace(client.first, refused="the game is full")
        if why is Reason.FINISHED and not client.link.seat and self._close is None:
            self._socket.unread(client.first)  # It came as this game ended; the next will seat it.
            return False
        if why is Reason.LEFT and client.first[1] in self._clients:
            return not client.spectates  # A spectator who has turned player must not be told QUIT.
        return True

    def _forget(self, client: Client) -> None:
        if self._clients.get(client.first[1]) is client:
            del self._clients[client.first[1]]
            self._connections.dec()

    async def _send_away_the_silent(self) -> None:
        """Returns when the game is over."""
        limit = self._game.settings.silence_limit_ms / 1000
        while not self._game.over.is_set():
            now = trio.current_time()
            times = [client.check_silence(now) for client in self._clients.values()]
            with trio.move_on_at(min(times, default=now + limit)):
                await self._game.over.wait()
