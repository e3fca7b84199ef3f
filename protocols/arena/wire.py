"""The arena's wire: the spec's requests and replies, on the stock pollers."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from actors.runtime.handle import GameHandle
from actors.runtime.kind import BUILT_IN, Entrant
from actors.runtime.link import Link
from actors.runtime.updates import Question
from actors.storage.formats import PollRecord
from protocols.arena.codec import RequestBodies, read_action, seat_headers
from protocols.arena.opponents import OPPONENTS, Opponent
from protocols.transport.addresses import Addresses
from protocols.wires.http_poll import HttpPoll
from protocols.wires.options import WireOptions
from protocols.wires.polling.poller import PollCodec, Polling, Sit, check_url
from protocols.wires.wire import Wire, WireHost, WireService
from worlds.arena.strengths import decide
from worlds.arena.world import STAND, Action
from worlds.contract.world import AnyWorld, Seat


class ArenaWire(Wire):
    calls_bots = True
    opponents = {url: partial(decide, strength) for url, strength in OPPONENTS.items()}

    def serve(self, host: WireHost) -> WireService:
        return _Service(host.options)

    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        command = HttpPoll().directions(kind, addresses, udp_ports)
        return [f"POST {addresses.http}/api/v1/games", *command]

    def poll_codec(self, game_id: str, rules: type[AnyWorld]) -> PollCodec:
        return _Codec()


class _Service(WireService):
    def __init__(self, options: WireOptions) -> None:
        self._options = options

    def attach(self, game: GameHandle) -> "ArenaPolling":
        return ArenaPolling(game, self._options)


class _Codec:
    reads_text, after_a_miss = True, STAND

    def __init__(self) -> None:
        self._bodies = RequestBodies()

    def write_request(self, question: Question, seat: Seat) -> tuple[bytes, str]:
        board = question.view
        return self._bodies.encode(board, seat), seat_headers(seat, board.scores[seat])

    def read_action(self, body: bytes) -> Action:
        return read_action(body)


class Misses(Struct, frozen=True):
    """The polls of one seat that did not count."""

    count: int
    latest: str


class ArenaPolling(Polling):
    def __init__(self, game: GameHandle, options: WireOptions) -> None:
        self.misses: dict[Seat, Misses] = {}
        super().__init__(game, options, _Codec())

    def seat(self, entrant: Entrant, sit: Sit) -> Link:
        if entrant.url in OPPONENTS:
            return Opponent(self.game, OPPONENTS[entrant.url], sit).link
        if entrant.url.startswith(BUILT_IN):
            check_url(entrant.url, OPPONENTS)
        return super().seat(entrant, sit)

    def note(self, poll: PollRecord) -> None:
        super().note(poll)
        if poll.outcome != "ok":
            count = self.misses[poll.seat].count if poll.seat in self.misses else 0
            said = f" ({poll.start!r})" if poll.start else ""
            self.misses[poll.seat] = Misses(count + 1, f"{poll.outcome}: {poll.detail}{said}")
