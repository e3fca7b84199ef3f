"""The actor for one Dynablaster socket. One task reads commands, and another writes frames."""

from collections.abc import Mapping
from functools import partial

import trio

from actors.runtime.handle import Game
from actors.runtime.kind import Wire
from actors.runtime.lobby import Lobby
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Dismissal, Reason
from actors.runtime.metrics import KindMetrics
from protocols.dynablaster.codec import (
    ACTIONS,
    BadCommand,
    BrowserFraming,
    Framing,
    read_command,
    read_name,
)
from protocols.limits.gate import Quota
from protocols.limits.nesting import nests_deeper
from protocols.transport.websocket import SocketRoutes, WebSocket
from protocols.wires.options import WireOptions, trace
from protocols.wires.seating import CLOSE_CODES, NoSeat, Place, Seating, Ticket
from worlds.dynablaster.view import Frame

KIND = "dynablaster"
PATH = "/ws/dynablaster"
_SOLO = "solo"
# Frames that wait for the writer. When full, one whole map replaces them and errors are dropped.
OUTBOX_LIMIT = 16

_Outgoing = Frame | Dismissal | str  # Text is an error.


def new_seating() -> Seating:
    return Seating(lambda game: game.settings.seat_hold_ms / 1000)


class DynablasterWire(Wire):
    def __init__(self, seating: Seating, game: Game) -> None:
        if game.record.wire != _SOLO:
            self.websocket_path = f"{PATH}?game={game.id}"
        for seat, binding in game.record.bindings.items():
            seating.recover(game, seat, binding)


def _attach_solo(game: Game) -> Wire:
    game.record.wire = _SOLO
    return Wire()


class Service:
    """What all Dynablaster connections of one server share."""

    def __init__(self, lobby: Lobby, seating: Seating, options: WireOptions) -> None:
        self._lobby, self.seating, self.options = lobby, seating, options
        self.json_depth = options.gate.limits.json_depth
        self.metrics = KindMetrics(lobby.metrics, KIND)
        self._connections = lobby.metrics.connections.labels(KIND)

    def choose_game(self, ticket: Ticket, quota: Quota) -> Game:
        solo = partial(self._lobby.create, KIND, {"max_humans": 1}, attach=_attach_solo)
        starts = (partial(quota.start_game, one) for one in (solo, self._start_shared))
        return ticket.choose_game(self._lobby, KIND, *starts)

    def _start_shared(self) -> Game:
        return self._lobby.create(KIND)

    def check_nesting(self, message: str | bytes) -> None:
        gate, data = self.options.gate, message.encode() if isinstance(message, str) else message
        if nests_deeper(data, most := gate.limits.json_depth):
            raise BadCommand(gate.refusal("json_depth", f"the message nests over {most} deep"))

    def routes(self) -> SocketRoutes:
        plain, browser = partial(self._serve, Framing), partial(self._serve, BrowserFraming)
        return {PATH: plain, "/": plain, "/websocket/bomberman": browser}

    async def _serve(
        self, form: type[Framing], socket: WebSocket, query: Mapping[str, str]
    ) -> None:
        framing = form(names_seat="game" in query or "seat" in query)
        with self._connections.track_inprogress():
            name = read_name(query.get("name", ""))
            await Connection(self, socket, Ticket.from_query(query), framing, name).run()


class Connection:
    def __init__(
        self, service: Service, socket: WebSocket, ticket: Ticket, framing: Framing, name: str
    ) -> None:
        self._service, self._socket, self._ticket, self._framing = service, socket, ticket, framing
        self._outbox: Mailbox[_Outgoing] = Mailbox(OUTBOX_LIMIT)
        self._place: Place | None = None
        self._name = name

    async def run(self) -> None:
        """Returns when the socket closes. Cancellation counts as a dropped connection."""
        try:
            await self._socket.converse(self._receive, self._write, self)
        finally:
            if self._place is not None:
                self._service.seating.abandon(self._place, self._outbox)

    def refuse(self, why: str) -> None:
        self._service.metrics.refused.inc()
        if not self._outbox.offer(why):
            self._service.metrics.backlogged.inc()

    def may_be_silent(self) -> bool:
        return self._place is not None and self._place.game.record.paused

    async def _receive(self, message: str | bytes) -> None:
        why = {}
        try:
            if len(message) > self._service.json_depth:
                self._service.check_nesting(message)
            command = read_command(message)
            if self._place is not None and command in ACTIONS:
                self._place.link.act(ACTIONS[command])
            else:
                await self._obey(command)
        except (BadCommand, NoSeat) as error:
            why["refused"] = str(error)
            self.refuse(str(error))
            await trio.lowlevel.checkpoint()  # The writer's turn, or a burst would fill the outbox.
        if self._service.options.trace:
            trace(KIND, self._socket.peer, message, **why)

    async def _obey(self, command: str) -> None:
        """Waits for the world each time, so that answers keep the order of their commands."""
        seating, place = self._service.seating, self._place
        if place is None and command != "START":
            raise BadCommand(f"send START before {command}")
        if place is None:
            ticket, quota = self._ticket, self._socket.quota
            choose_game = partial(self._service.choose_game, ticket, quota)
            place = seating.claim(ticket, choose_game, self._outbox, self._name, quota=quota)
            self._place = place
        elif command == "GETMAP":
            place.link.refresh()
        elif command == "QUIT":
            seating.release(place)
        else:
            return
        await place.game.settled()
        dismissal = place.link.dismissal
        if dismissal and dismissal.reason in (
            Reason.LEFT,
            Reason.REFUSED,
        ):
            seating.release(place)
            self._place = None
            if dismissal.reason is Reason.REFUSED:
                raise BadCommand(dismissal.text)

    async def _write(self) -> tuple[int, str]:
        while not (last := await self._send(await self._outbox.take())):
            pass
        return CLOSE_CODES[last.reason], last.text

    async def _send(self, messages: list[_Outgoing]) -> Dismissal | None:
        """Returns the dismissal that ends the connection, if one was among them."""
        place, framing = self._place, self._framing
        ids = (place.game.id, place.link.seat) if place else ("", "")
        texts, last = [], None
        for message in messages:
            if isinstance(message, Frame):
                texts.append(framing.frame(message, *ids))
            elif isinstance(message, str):
                texts.append(framing.error(message, *ids))
            elif message.reason in CLOSE_CODES:
                texts.append(framing.error(message.text, *ids))
                last = message
        await self._socket.send(texts)
        return last
