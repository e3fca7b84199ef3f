"""Dynablaster's wire: its paths, and which game a socket gets."""

from collections.abc import Mapping
from functools import partial

from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.metrics import KindMetrics
from actors.storage.access import Access
from protocols.dynablaster.codec import BadCommand, BrowserFraming, Framing, read_command
from protocols.dynablaster.connection import Connection
from protocols.dynablaster.conversation import DynablasterConversation
from protocols.limits.gate import Quota
from protocols.transport.addresses import Addresses
from protocols.transport.served import ServedSocket, SocketRoutes
from protocols.wires.conversation import Conversation
from protocols.wires.queueing import Intent, QueueWording
from protocols.wires.seating import Seating, Ticket, name_of
from protocols.wires.wire import Wire, WireHost, WireService
from worlds.contract.world import AnyWorld, Seat

PATH = "/ws/dynablaster"
_FRAMINGS = {PATH: Framing, "/": Framing, "/websocket/bomberman": BrowserFraming}
_INTENTS = {"START": Intent.PLAY, "QUIT": Intent.LEAVE}
_SOLO = "solo"  # A game's note.


class DynablasterWire(Wire):
    def serve(self, host: WireHost) -> WireService:
        return _Service(host)

    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        return [addresses.websocket(PATH), f"tickhall play {kind} {addresses.http}"]

    def conversation(self, game_id: str, seat: Seat, world: AnyWorld) -> Conversation:
        return DynablasterConversation(game_id, seat)


def _intent(message: bytes) -> Intent:
    try:
        return _INTENTS.get(read_command(message), Intent.OTHER)
    except BadCommand:
        return Intent.OTHER


def _queue_wording(form: type[Framing]) -> QueueWording:
    refusal = partial(form(names_seat=False).error, game_id="", seat="")
    return QueueWording(intent=_intent, refusal=refusal, greeting="START")


class _Service(WireService):
    def __init__(self, host: WireHost) -> None:
        self._lobby, self._kind, self.options = host.lobby, host.kind, host.options
        self.seating = Seating(lambda game: game.settings.seat_hold_ms / 1000)
        self.spare = host.lobby.spare
        self.metrics = KindMetrics(host.lobby.metrics, host.kind)
        self._connections = host.lobby.metrics.connections.labels(host.kind)

    def attach(self, game: GameHandle) -> Attachment:
        for seat, binding in game.summary.bindings.items():
            self.seating.recover(game, seat, binding)
        is_solo = game.summary.note == _SOLO
        return Attachment(websocket_path=None if is_solo else f"{PATH}?game={game.id}")

    def holds_key(self, key: str) -> bool:
        return self.seating.holds(key)

    def choose_game(self, ticket: Ticket, quota: Quota) -> GameHandle:
        kind, create = self._lobby.kinds[self._kind], partial(self._lobby.create, self._kind)

        def solo() -> GameHandle:
            room = ticket.room(kind, is_solo=True)
            return quota.start_game(partial(create, {"max_humans": 1}, note=_SOLO, room=room))

        def shared(access: Access) -> GameHandle:
            return quota.start_game(partial(create, room=ticket.room(kind), access=access))

        return ticket.choose_game(self._lobby, self._kind, solo, shared)

    def routes(self) -> SocketRoutes:
        return {path: partial(self._serve, form) for path, form in _FRAMINGS.items()}

    def queue_wordings(self) -> Mapping[str, QueueWording]:
        return {path: _queue_wording(form) for path, form in _FRAMINGS.items()}

    async def _serve(
        self, form: type[Framing], socket: ServedSocket, query: Mapping[str, str]
    ) -> None:
        framing = form(names_seat="game" in query or "seat" in query)
        with self._connections.track_inprogress():
            name = name_of(socket, query)
            await Connection(self, socket, Ticket.from_query(query), framing, name).run()
