"""The stock WebSocket wire, as a client that is a function meets it."""

from collections.abc import Sequence
from typing import Any

from msgspec.json import decode

from actors.storage.formats import GameState
from protocols.wires.actions import read_action
from protocols.wires.conversation import Conversation, Request
from protocols.wires.json_messages import Complaint, Seated, Shown, encode, players_of, read_command
from worlds.contract.world import AnyWorld, Seat


class JsonConversation(Conversation):
    def __init__(self, game_id: str, seat: Seat, rules: type[AnyWorld]) -> None:
        self._seat, self._rules = seat, rules
        self._greeting = [Seated(game_id, seat)]

    def messages(self, world: AnyWorld, updates: Sequence[Any]) -> list[Any]:
        """Every view is whole, so the latest stands for those before it."""
        seat, players = self._seat, players_of(world.standings(), world.seats())
        can_act = bool(world.can_act(seat))
        shown = Shown(world.state.tick, GameState.RUNNING, players, can_act, world.view(seat))
        greeting, self._greeting = self._greeting, []
        return [decode(encode(message)) for message in (*greeting, shown)]

    def read(self, message: bytes) -> Any:
        command = read_command(message)
        return Request.LEAVE if command.leave else read_action(command.action, self._rules)

    def refusal(self, why: str) -> Any:
        return decode(encode(Complaint(why)))
