"""The wire of Nuggets: a UDP port for each game, and one WebSocket path for them all."""

from collections.abc import Mapping
from functools import partial

import structlog
import trio

from actors.runtime.handle import GameHandle
from actors.runtime.kind import Unavailable
from actors.runtime.metrics import KindMetrics
from actors.storage.access import Access
from protocols.limits.gate import Quota
from protocols.nuggets.codec import DIALECTS, QUIT_KEY, BadMessage, Dialect, Key, Play
from protocols.nuggets.connection import Connection
from protocols.nuggets.conversation import NuggetsConversation
from protocols.nuggets.guest import KIND, PATH
from protocols.nuggets.port import Port
from protocols.transport.addresses import Addresses
from protocols.transport.descriptors import FOR_PLAY, SHORTAGE, too_few_left
from protocols.transport.served import ServedSocket, SocketRoutes
from protocols.wires.conversation import Conversation
from protocols.wires.queueing import Intent, QueueWording
from protocols.wires.seating import NoSeat, Seating, Ticket
from protocols.wires.wire import Wire, WireHost, WireService
from worlds.contract.settings import BadSetting
from worlds.contract.world import AnyWorld, Seat

log = structlog.get_logger()

USUAL, CS50 = "udp_port", "cs50_port"  # The labels of the games on the well-known ports.
SEAT_HOLD_S = 30.0
_NEXT_GAME_WITHIN_S = 3
_BOT_COUNTS = {str(count): count for count in range(26)}


class NuggetsWire(Wire):
    def serve(self, host: WireHost) -> WireService:
        return _Service(host)

    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        return [
            f"udp {addresses.udp(udp_ports[USUAL])}, or {addresses.websocket(PATH)}",
            f"(for clients of the cs50 dialect: {addresses.udp(udp_ports[CS50])})",
            f"tickhall play {kind} {addresses.udp_host} {udp_ports[USUAL]} YOURNAME",
        ]

    def conversation(self, game_id: str, seat: Seat, world: AnyWorld) -> Conversation:
        return NuggetsConversation(DIALECTS[world.state.settings.dialect])


def _intent(dialect: Dialect, message: bytes) -> Intent:
    try:
        request = dialect.read_request(message)
    except BadMessage:
        return Intent.OTHER
    if request == Key(QUIT_KEY):
        return Intent.LEAVE
    return Intent.PLAY if isinstance(request, Play) else Intent.OTHER


class _Service(WireService):
    leader_path = PATH

    def __init__(self, host: WireHost) -> None:
        self._host, self._lobby, self.options = host, host.lobby, host.options
        self.seating = Seating(lambda _: SEAT_HOLD_S)
        self.spare = host.lobby.spare
        self.metrics = KindMetrics(host.lobby.metrics, KIND)

    def attach(self, game: GameHandle) -> Port:
        """A well-known socket outlives its game. The next starts once this one is `closed`."""
        if known := self._host.known_ports.get(game.label):
            return Port(game, known, self.options, self.seating, None)
        return self._open_own_port(game)

    def _open_own_port(self, game: GameHandle) -> Port:
        ports, gate = self._host.own_ports, self.options.gate
        assert ports is not None
        former = int(game.summary.note) if game.summary.note else None
        if former is None and too_few_left(FOR_PLAY):
            gate.count("descriptors")
            raise Unavailable(SHORTAGE)
        try:
            socket = ports.open(former)
        except Unavailable:
            gate.count("udp_ports")
            raise
        if former != socket.port:
            game.set_note(str(socket.port))
        if former not in (None, socket.port):
            facts = {"game": game.id, "was": former, "now": socket.port}
            log.warning("a recovered game's port is taken", **facts)
        return Port(game, socket, self.options, self.seating, partial(ports.close, socket))

    def holds_key(self, key: str) -> bool:
        return self.seating.holds(key)

    def routes(self) -> SocketRoutes:
        return {PATH: self._serve}

    def queue_wordings(self) -> Mapping[str, QueueWording]:
        dialect = self.dialect_for(Ticket.from_query({}))
        wording = QueueWording(
            intent=partial(_intent, dialect),
            refusal=dialect.write_refusal,
            greeting="PLAY",
            farewell=dialect.write_quit("you left the queue"),
        )
        return {PATH: wording}

    async def _serve(self, socket: ServedSocket, query: Mapping[str, str]) -> None:
        with self._lobby.metrics.connections.labels(KIND).track_inprogress():
            await Connection(self, socket, query).run()

    def dialect_for(self, ticket: Ticket) -> Dialect:
        game = self._lobby.find(ticket.game or "")
        known = game is not None and game.kind.name == KIND
        settings = game.settings if game and known else self._lobby.kinds[KIND].defaults
        return DIALECTS[settings.dialect]  # type: ignore[union-attr]

    async def await_usual_game(self) -> None:
        """There is a moment between one game on the port and the next."""
        with trio.move_on_after(_NEXT_GAME_WITHIN_S):
            while self._lobby.refusal is None and not self._lobby.find_labelled(USUAL):  # noqa: ASYNC110
                await trio.sleep(0.01)

    def choose_game(self, ticket: Ticket, quota: Quota, bots: str | None) -> GameHandle:
        def usual() -> GameHandle:
            if (game := self._lobby.find_labelled(USUAL)) is None:
                raise NoSeat(self._lobby.refusal or "no game is open; try again")
            return game

        def new(access: Access) -> GameHandle:
            if bots is not None and bots not in _BOT_COUNTS:
                raise NoSeat("bots must be a whole number from 0 to 25")
            changes = None if bots is None else {"built_in_players": _BOT_COUNTS[bots]}
            room = ticket.room(self._lobby.kinds[KIND])
            try:
                return quota.start_game(
                    partial(self._lobby.create, KIND, changes, room=room, access=access)
                )
            except BadSetting as error:
                raise NoSeat(error.reason) from None

        return ticket.choose_game(self._lobby, KIND, usual, new)
