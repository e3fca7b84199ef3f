"""Nuggets over WebSocket: the same messages as over UDP, into the same games."""

from collections.abc import Mapping
from functools import partial
from typing import Protocol

import trio
from msgspec.structs import replace

from actors.runtime.channels import Outbox
from actors.runtime.handle import GameHandle
from actors.runtime.metrics import KindMetrics
from actors.runtime.spare_time import SpareTime
from actors.runtime.updates import Dismissal, Reason
from actors.storage.access import Watching
from protocols.limits.gate import Quota
from protocols.nuggets.codec import BadMessage, Dialect, Key, Play, Request
from protocols.nuggets.delayed import for_spectator
from protocols.nuggets.guest import KIND, NO_SEAT, Guest
from protocols.nuggets.invitations import for_the_log
from protocols.transport.served import ServedSocket
from protocols.transport.websocket import NORMAL
from protocols.wires.options import WireOptions, trace
from protocols.wires.seating import (
    CLOSE_CODES,
    CLOSED_TO_WATCHERS,
    HeldSeat,
    NoSeat,
    Seating,
    Ticket,
    check_player,
)
from worlds.contract.world import Role
from worlds.nuggets.news import News

# Messages that wait for the writer. When full, one GOLD and DISPLAY replace them.
_OUTBOX_LIMIT = 256


class _Service(Protocol):
    """What all Nuggets sockets of one server share."""

    seating: Seating
    options: WireOptions
    metrics: KindMetrics
    spare: SpareTime

    def dialect_for(self, ticket: Ticket) -> Dialect: ...

    async def await_usual_game(self) -> None: ...

    def choose_game(self, ticket: Ticket, quota: Quota, bots: str | None) -> GameHandle: ...


def _end_if_unplayed(game: GameHandle) -> None:
    """A game ends when its players have left, so one that never had any would stay for ever."""
    if not game.summary.started:
        game.end()


class Connection:
    """It closes when its seat is gone."""

    def __init__(self, service: _Service, socket: ServedSocket, query: Mapping[str, str]) -> None:
        self._service, self._socket, self._ticket = service, socket, Ticket.from_query(query)
        self._bots, self._tells_game = query.get("bots"), query.get("tell") == "game"
        self._dialect = service.dialect_for(self._ticket)
        self._outbox: Outbox[News | Dismissal | bytes] = Outbox(_OUTBOX_LIMIT)
        self._guest: Guest | None = None
        self._place: HeldSeat | None = None
        self._turning_player = False

    async def run(self) -> None:
        try:
            await self._socket.converse(
                lambda message: partial(self._receive, message), self._write, self, is_urgent=True
            )
        finally:
            if self._place is not None:
                self._service.seating.abandon(self._place, self._outbox)
            if self._ticket.opens_game and (guest := self._guest) and guest.spectates:
                _end_if_unplayed(guest.game)

    def refuse(self, why: str) -> None:
        self._refuse(self._dialect.write_refusal(why))

    def may_be_silent(self) -> bool:
        """A spectator may, and a player's silence is its game's to judge."""
        return self._guest is not None

    async def _receive(self, message: bytes) -> None:
        why = {}
        try:
            await self._obey(self._dialect.read_request(message))
        except (BadMessage, NoSeat) as error:
            why["refused"] = str(error)
            self.refuse(str(error))
        if self._service.options.trace:
            trace(KIND, self._socket.peer, for_the_log(message), **why)
        await trio.lowlevel.checkpoint()  # The world's and the writer's turn, even in a burst.

    def _refuse(self, answer: bytes) -> None:
        self._service.metrics.refused.inc()
        if not self._outbox.offer(answer):
            self._service.metrics.backlogged.inc()

    async def _obey(self, request: Request) -> None:
        guest, service = self._guest, self._service
        if guest is not None and self._place is not None:
            guest.last_heard = trio.current_time()
            if guest.spectates and isinstance(request, Play):  # Before it gives up its place.
                check_player(guest.game, self._ticket.invitation)
            if guest.obey(request):
                return
            service.seating.release(self._place)
            self._turning_player = isinstance(request, Play)
            if not self._turning_player:
                return
        if isinstance(request, Key):
            self._refuse(self._dialect.write_quit(NO_SEAT))
            return
        await self._join(request.name if isinstance(request, Play) else None, guest)

    async def _join(self, name: str | None, spectator: Guest | None) -> None:
        service, ticket = self._service, self._ticket
        if spectator is not None:
            ticket = replace(ticket, game=spectator.game.id)
        if ticket.game is None:
            await service.await_usual_game()
        await service.spare.turn()
        if name is None:
            ticket = replace(ticket, key="")  # A key holds a player's seat only.
            if ticket.opens_game and ticket.access().watching is Watching.CLOSED:
                raise NoSeat(CLOSED_TO_WATCHERS)  # Before there is a game that nobody would end.
        role = Role.SPECTATOR if name is None else Role.PLAYER
        choose_game = partial(service.choose_game, ticket, self._socket.quota, self._bots)
        self._place = place = service.seating.claim(
            ticket,
            choose_game,
            self._outbox,
            name or "",
            role,
            self._socket.quota,
            through=lambda game, outbox: outbox if name else for_spectator(game, outbox),
            player=self._socket.player,
            address=self._socket.peer,
        )
        if self._tells_game:
            self._outbox.force(b"GAME " + place.game.id.encode())
        self._guest = guest = Guest(place.game, spectates=name is None)
        guest.link, self._dialect = place.link, guest.dialect
        await place.game.settled()

    async def _write(self) -> tuple[int, str]:
        while not (last := await self._send(await self._next_messages())):
            pass
        return CLOSE_CODES.get(last.reason, NORMAL), last.text

    async def _next_messages(self) -> list[News | Dismissal | bytes]:
        guest = self._guest
        with trio.move_on_at(guest.check_silence(trio.current_time()) if guest else float("inf")):
            return await self._outbox.receive_all()
        return []

    async def _send(self, messages: list[News | Dismissal | bytes]) -> Dismissal | None:
        """Returns the dismissal that ends the connection, if one was among them."""
        texts, last = [], None
        for message in messages:
            if isinstance(message, bytes):
                texts.append(message)
            elif (
                isinstance(message, Dismissal)
                and message.reason is Reason.LEFT
                and self._turning_player
            ):
                self._turning_player = False
            elif self._guest is not None:
                texts += self._guest.words_for(message)
                if isinstance(message, Dismissal):
                    last = replace(message, text=self._guest.explain(message))
        await self._socket.send(texts)
        return last
