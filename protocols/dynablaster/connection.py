"""The actor for one Dynablaster socket. It reads commands, and its task writes frames."""

from functools import partial
from typing import Protocol

import trio

from actors.runtime.channels import Outbox
from actors.runtime.handle import GameHandle
from actors.runtime.metrics import KindMetrics
from actors.runtime.spare_time import SpareTime
from actors.runtime.supervision import Job
from actors.runtime.updates import Dismissal, Reason
from protocols.dynablaster.codec import ACTIONS, BadCommand, Framing, read_command
from protocols.limits.gate import Quota
from protocols.transport.served import ServedSocket
from protocols.wires.options import WireOptions, trace
from protocols.wires.seating import CLOSE_CODES, HeldSeat, NoSeat, Seating, Ticket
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
    __slots__ = (
        "_awaits_map",
        "_framing",
        "_name",
        "_outbox",
        "_place",
        "_service",
        "_socket",
        "_ticket",
    )

    def __init__(
        self, service: _Service, socket: ServedSocket, ticket: Ticket, framing: Framing, name: str
    ) -> None:
        self._service, self._socket, self._ticket, self._framing = service, socket, ticket, framing
        self._outbox: Outbox[_Outgoing] = Outbox(OUTBOX_LIMIT)
        self._place: HeldSeat | None = None
        self._name = name
        self._awaits_map = False  # If so, an error must wait, so that answers keep their order.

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
        return self._place is not None and self._place.game.excuses_silence

    def _receive(self, message: bytes) -> Job | None:
        """What may come in mid-game takes no task, so that the commands behind it make the tick."""
        options, place = self._service.options, self._place
        try:
            if too_deep := options.gate.check_nesting(message):
                raise BadCommand(too_deep)
            command = read_command(message)
        except BadCommand as error:
            if self._awaits_map or self._outbox.is_half_full:
                return partial(self._turn_down_in_turn, message, str(error))
            self._turn_down(message, str(error))
            return None
        if place is not None and command in ACTIONS:
            place.link.act(ACTIONS[command])
        elif place is not None and command == "GETMAP" and not self._awaits_map:
            self._awaits_map = True
            place.link.refresh()
        elif place is None or command != "START":
            return partial(self._obey_or_turn_down, message, command)
        if options.trace:
            trace("dynablaster", self._socket.peer, message)
        return None

    def _turn_down(self, message: bytes, why: str) -> None:
        self.refuse(why)
        if self._service.options.trace:
            trace("dynablaster", self._socket.peer, message, refused=why)

    async def _turn_down_in_turn(self, message: bytes, why: str) -> None:
        if self._awaits_map and self._place is not None:
            await self._place.game.settled()
        self._turn_down(message, why)
        await trio.lowlevel.checkpoint()  # The writer's turn, or a burst would fill the outbox.

    async def _obey_or_turn_down(self, message: bytes, command: str) -> None:
        try:
            await self._obey(command)
        except (BadCommand, NoSeat) as error:
            await self._turn_down_in_turn(message, str(error))
            return
        if self._service.options.trace:
            trace("dynablaster", self._socket.peer, message)

    async def _obey(self, command: str) -> None:
        """Waits for the world each time, so that answers keep the order of their commands."""
        seating, place = self._service.seating, self._place
        if place is None and command != "START":
            raise BadCommand(f"send START before {command}")
        if place is None:
            await self._service.spare.turn()
            ticket, quota = self._ticket, self._socket.quota
            choose_game = partial(self._service.choose_game, ticket, quota)
            place = seating.claim(
                ticket,
                choose_game,
                self._outbox,
                self._name,
                quota=quota,
                player=self._socket.player,
                address=self._socket.peer,
            )
            self._place = place
        elif command == "GETMAP":
            place.link.refresh()
        else:
            seating.release(place)
        await place.game.settled()
        dismissal = place.link.dismissal
        if dismissal and dismissal.reason in (Reason.LEFT, Reason.REFUSED):
            seating.release(place)
            self._place = None
            if dismissal.reason is Reason.REFUSED:
                raise BadCommand(dismissal.text)

    async def _write(self) -> tuple[int, str]:
        framing, outbox, socket = self._framing, self._outbox, self._socket
        game, seat, last = "", "", None
        while last is None:
            texts = []
            for message in outbox.and_the_rest(await outbox.updates.receive()):
                if isinstance(message, Frame) and not message.whole:
                    texts.append(framing.frame(message, game, seat))
                    continue
                # A new seat starts with a whole map.
                game, seat = (
                    (place.game.id, place.link.seat) if (place := self._place) else ("", "")
                )
                if isinstance(message, Frame):
                    self._awaits_map = False
                    texts.append(framing.frame(message, game, seat))
                elif isinstance(message, str):
                    texts.append(framing.error(message, game, seat))
                elif message.reason in CLOSE_CODES:
                    texts.append(framing.error(message.text, game, seat))
                    last = message
            if not socket.send_nowait(texts):
                await socket.flush()
        return CLOSE_CODES[last.reason], last.text
