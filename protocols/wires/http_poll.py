"""The stock wire for bots: the server posts a seat's view to a URL, and the reply is an action."""

from collections.abc import Mapping
from typing import Any

import msgspec

from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.updates import Question
from protocols.transport.addresses import Addresses
from protocols.wires.actions import BadAction, action_and_view, read_action
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.poller import PollCodec, Polling
from protocols.wires.wire import Wire, WireHost, WireService
from worlds.contract.world import AnyWorld, Seat

_encode = msgspec.json.Encoder().encode


class HttpPoll(Wire):
    """Lets bots play from anywhere: each is a web server that answers a view with an action."""

    calls_bots = True

    def serve(self, host: WireHost) -> WireService:
        return _Service(host)

    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        bots = "--bot YOUR_BOT_URL --bot builtin"
        return [f"tickhall games create {kind} --url {addresses.http} {bots}"]

    def messages(self, rules: type[AnyWorld]) -> Mapping[str, Any]:
        return action_and_view(rules)

    def poll_codec(self, game_id: str, rules: type[AnyWorld]) -> PollCodec:
        return _JsonCodec(game_id, rules)


class _Service(WireService):
    def __init__(self, host: WireHost) -> None:
        self._options = host.options

    def attach(self, game: GameHandle) -> Attachment:
        return Polling(game, self._options, _JsonCodec(game.id, game.rules))


class _JsonCodec:
    reads_text, after_a_miss = False, None

    def __init__(self, game_id: str, rules: type[AnyWorld]) -> None:
        self._game_id, self._rules = game_id, rules

    def write_request(self, question: Question, seat: Seat) -> tuple[bytes, str]:
        body = {"game": self._game_id, "seat": seat, "tick": question.tick, "view": question.view}
        return _encode(body), ""

    def read_action(self, body: bytes) -> Any:
        if (text := body.removeprefix(b"\xef\xbb\xbf").strip()) in (b"", b"null"):
            return None
        try:
            return read_action(text, self._rules)
        except BadAction as error:
            raise BadReply(Outcome.INVALID, str(error)) from None
