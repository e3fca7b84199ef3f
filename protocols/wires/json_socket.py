"""The stock wire for people and their programs: JSON over WebSocket, at `/ws/NAME`.

A socket has one seat, and is sent that seat's view and nothing else of the world.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import trio

from actors.runtime.channels import Outbox
from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.kind import BUILT_IN, Entrant
from actors.runtime.subscriber import Feed
from actors.runtime.supervision import Boundary, Job
from actors.runtime.updates import CANNOT_SHOW, Dismissal, Reason, View
from actors.storage.access import PUBLIC, Access
from actors.storage.formats import GameState
from protocols.transport.addresses import Addresses
from protocols.transport.served import ServedSocket, SocketRoutes
from protocols.transport.websocket import NORMAL, SocketClosed
from protocols.wires.actions import BadAction, action_and_view, read_action
from protocols.wires.conversation import Conversation
from protocols.wires.json_conversation import JsonConversation
from protocols.wires.json_messages import (
    Complaint,
    Goodbye,
    Seated,
    Shown,
    encode,
    players_of,
    read_command,
)
from protocols.wires.options import trace
from protocols.wires.queueing import Intent, QueueWording
from protocols.wires.seating import CLOSE_CODES, HeldSeat, NoSeat, Seating, Ticket, name_of
from protocols.wires.wire import Wire, WireHost, WireService
from worlds.contract.world import AnyWorld, Seat

# Messages that wait for the writer. When full, the newest view replaces them; errors are dropped.
OUTBOX_LIMIT = 16
SEAT_HOLD_MS = 30_000  # Unless the game has a setting `seat_hold_ms`.
_MOST_BOTS = 25
# The notes of games that a socket has started. Such a game ends when its last client has gone.
_SOLO, _SHARED = "solo", "shared"

_Outgoing = View | Dismissal | Complaint


def path_of(kind: str) -> str:
    return f"/ws/{kind}"


class JsonSocket(Wire):
    """Lets clients play over WebSocket: they send actions, and get views."""

    def serve(self, host: WireHost) -> WireService:
        return _Service(host)

    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        return [addresses.websocket(path_of(kind)), f"tickhall play {kind} {addresses.http}"]

    def messages(self, rules: type[AnyWorld]) -> Mapping[str, Any]:
        return action_and_view(rules)

    def conversation(self, game_id: str, seat: Seat, world: AnyWorld) -> Conversation:
        return JsonConversation(game_id, seat, type(world))


class _Service(WireService):
    def __init__(self, host: WireHost) -> None:
        self.host = host
        self.seating = Seating(_hold_s, Feed.VIEWS, _mind_desertion)
        self._connections = host.lobby.metrics.connections.labels(host.kind)

    def attach(self, game: GameHandle) -> Attachment:
        for seat, binding in game.summary.bindings.items():
            self.seating.recover(game, seat, binding)
        if game.summary.note != _SOLO:
            return Attachment(websocket_path=f"{path_of(self.host.kind)}?game={game.id}")
        if not game.had_room:  # A room seats them itself.
            game.spawn("connection", partial(_fill_with_bots, game))
        return Attachment()

    def holds_key(self, key: str) -> bool:
        return self.seating.holds(key)

    def routes(self) -> SocketRoutes:
        return {path_of(self.host.kind): self._serve}

    def queue_wordings(self) -> Mapping[str, QueueWording]:
        wording = QueueWording(
            intent=_intent,
            refusal=lambda why: _goodbye(Dismissal(Reason.REFUSED, why)),
            farewell=_goodbye(Dismissal(Reason.LEFT, Reason.LEFT.value)),
        )
        return {path_of(self.host.kind): wording}

    async def _serve(self, socket: ServedSocket, query: Mapping[str, str]) -> None:
        with self._connections.track_inprogress():
            outbox = Outbox[_Outgoing](OUTBOX_LIMIT)
            try:
                place = self._claim(socket, query, outbox)
            except NoSeat as refusal:
                await _refuse(socket, str(refusal))
                return
            try:
                await _Connection(self.host, socket, place, outbox, "scenes" in query).run()
            finally:
                self.seating.abandon(place, outbox)

    def _claim(
        self, socket: ServedSocket, query: Mapping[str, str], outbox: Outbox[Any]
    ) -> HeldSeat:
        lobby, kind, ticket = self.host.lobby, self.host.kind, Ticket.from_query(query)

        def start(note: str, access: Access = PUBLIC) -> GameHandle:
            room = ticket.room(lobby.kinds[kind], is_solo=note == _SOLO)
            return socket.quota.start_game(
                partial(lobby.create, kind, note=note, room=room, access=access)
            )

        def choose() -> GameHandle:
            can_be_solo = BUILT_IN in lobby.kinds[kind].bots
            usual = partial(start, _SOLO if can_be_solo else _SHARED)
            game = ticket.choose_game(lobby, kind, usual, partial(start, _SHARED))
            if ticket.game is not None and game.summary.note == _SOLO:
                raise NoSeat("this is a solo game")
            return game

        name = name_of(socket, query) or "player"
        return self.seating.claim(
            ticket,
            choose,
            outbox,
            name,
            quota=socket.quota,
            player=socket.player,
            address=socket.peer,
        )


def _intent(message: bytes) -> Intent:
    with suppress(BadAction):
        if read_command(message).leave:
            return Intent.LEAVE
    return Intent.OTHER


def _hold_s(game: GameHandle) -> float:
    return getattr(game.settings, "seat_hold_ms", SEAT_HOLD_MS) / 1000


async def _fill_with_bots(game: GameHandle) -> None:
    """As many as the game needs to start."""
    for number in range(1, _MOST_BOTS + 1):
        if (summary := await game.settled()).started or summary.ending:
            return
        game.add_bot(Entrant(f"bot {number}", BUILT_IN))


def _mind_desertion(game: GameHandle) -> None:
    async def end_if_deserted() -> None:
        if not (await game.settled()).bindings:
            game.end()

    if game.summary.note in (_SOLO, _SHARED) or game.had_room:
        game.spawn("connection", end_if_deserted)


async def _refuse(socket: ServedSocket, why: str) -> None:
    with suppress(SocketClosed):
        await socket.send([_goodbye(Dismissal(Reason.REFUSED, why))])
        socket.close(NORMAL, Reason.REFUSED.value)


def _goodbye(dismissal: Dismissal) -> bytes:
    return encode(Goodbye(dismissal.reason.name.lower(), dismissal.text))


class _Connection:
    """The actor for one socket. It reads actions, and its task writes views."""

    def __init__(
        self,
        host: WireHost,
        socket: ServedSocket,
        place: HeldSeat,
        outbox: Outbox[_Outgoing],
        wants_scenes: bool,
    ) -> None:
        self._options, self._socket, self._outbox = host.options, socket, outbox
        self._game, self._link, self._wants_scenes = place.game, place.link, wants_scenes
        self._awaits_turn = self._has_awaited_turn = False

    async def run(self) -> None:
        is_urgent = self._game.wakes_on_input
        await self._socket.converse(self._receive, self._write, self, is_urgent=is_urgent)

    def refuse(self, why: str) -> None:
        self._game.kind_metrics.refused.inc()
        if not self._outbox.offer(Complaint(why)):
            self._game.kind_metrics.backlogged.inc()

    def may_be_silent(self) -> bool:
        """Also if some of the time since it was last asked was another player's."""
        has_waited, self._has_awaited_turn = self._has_awaited_turn, self._awaits_turn
        return has_waited or self._game.excuses_silence

    def _receive(self, message: bytes) -> Job | None:
        why = {}
        try:
            if too_deep := self._options.gate.check_nesting(message):
                raise BadAction(too_deep)
            if (command := read_command(message)).leave:
                self._link.leave()
            else:
                self._link.act(read_action(command.action, self._game.rules))
        except BadAction as error:
            why["refused"] = str(error)
            self.refuse(str(error))
        if self._options.trace:
            trace(self._game.kind.name, self._socket.peer, message, **why)
        # The writer's turn, or a burst would fill the outbox.
        return trio.lowlevel.checkpoint if why and self._outbox.is_half_full else None

    async def _write(self) -> tuple[int, str]:
        """A view that cannot be drawn or encoded ends this connection alone."""
        last = Dismissal(Reason.FAILED, CANNOT_SHOW)
        with Boundary(self._game.metrics, "connection", self._game.id):
            try:
                last = await self._write_until_dismissed()
            except SocketClosed:
                return NORMAL, ""
        await self._socket.send([_goodbye(last)])
        return CLOSE_CODES.get(last.reason, NORMAL), last.reason.value

    async def _write_until_dismissed(self) -> Dismissal:
        outbox, socket, is_greeted = self._outbox, self._socket, False
        while True:
            texts: list[bytes] = []
            for message in outbox.and_the_rest(await outbox.updates.receive()):
                if isinstance(message, Dismissal):
                    await socket.send(texts)
                    return message
                if isinstance(message, Complaint):
                    texts.append(encode(message))
                    continue
                if not is_greeted:
                    is_greeted = True
                    texts.append(encode(Seated(self._game.id, self._link.seat)))
                texts.append(self._show(message))
            if not socket.send_nowait(texts):
                await socket.flush()

    def _show(self, shown: View) -> bytes:
        summary = shown.summary
        scene = self._game.kind.renderer.scene(shown.view) if self._wants_scenes else None
        self._awaits_turn = summary.state is GameState.RUNNING and not shown.can_act
        self._has_awaited_turn |= self._awaits_turn
        players = players_of(summary.players, shown.roles)
        return encode(Shown(summary.tick, summary.state, players, shown.can_act, shown.view, scene))
