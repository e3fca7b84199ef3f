"""The actor for one Dynablaster socket. One task reads commands, and another writes frames."""

from functools import partial
from typing import Protocol

import trio

from actors.runtime.channels import Outbox, receive_all
from actors.runtime.handle import GameHandle
from actors.runtime.metrics import KindMetrics
from actors.runtime.spare_time import SpareTime
from actors.runtime.updates import Dismissal, Reason
from protocols.dynablaster.codec import ACTIONS, BadCommand, Framing, read_command
from protocols.limits.gate import Quota
from protocols.transport.websocket import WebSocket
from protocols.wires.options import WireOptions, trace
from protocols.wires.seating import CLOSE_CODES, NoSeat, Place, Seating, Ticket
from worlds.dynablaster.view import Frame

# Frames that wait for the writer. When full, one whole map replaces them and errors are dropped.
OUTBOX_LIMIT = 16

_Outgoing = Frame | Dismissal | str  # Text is an error.


class _Service(Protocol):
    """What all Dynablaster connections of one server share."""

    seating: Seating
    options: WireOptions
    metrics: KindMetrics
    spare: SpareTime

    def choose_game(self, ticket: Ticket, quota: Quota) -> GameHandle: ...


class Connection:
    def __init__(
        self, service: _Service, socket: WebSocket, ticket: Ticket, framing: Framing, name: str
    ) -> None:
        self._service, self._socket, self._ticket, self._framing = service, socket, ticket, framing
        self._outbox: Outbox[_Outgoing] = Outbox(OUTBOX_LIMIT)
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
        return self._place is not None and self._place.game.summary.paused_by_operator

    async def _receive(self, message: str | bytes) -> None:
        why = {}
        try:
            data = message.encode() if isinstance(message, str) else message
            if too_deep := self._service.options.gate.check_nesting(data):
                raise BadCommand(too_deep)
            command = read_command(data)
            if self._place is not None and command in ACTIONS:
                self._place.link.act(ACTIONS[command])
            else:
                await self._obey(command)
        except (BadCommand, NoSeat) as error:
            why["refused"] = str(error)
            self.refuse(str(error))
            await trio.lowlevel.checkpoint()  # The writer's turn, or a burst would fill the outbox.
        if self._service.options.trace:
            trace("dynablaster", self._socket.peer, message, **why)

    async def _obey(self, command: str) -> None:
        """Waits for the world each time, so that answers keep the order of their commands."""
        seating, place = self._service.seating, self._place
        if place is None and command != "START":
            raise BadCommand(f"send START before {command}")
        if place is None:
            await self._service.spare.turn()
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
        while not (last := await self._send(await receive_all(self._outbox.updates))):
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
