"""Dynablaster's wire, as a client that is a function meets it."""

from collections.abc import Sequence
from typing import Any

from msgspec.json import decode

from protocols.dynablaster.codec import ACTIONS, BadCommand, Framing, read_command
from protocols.wires.actions import BadAction
from protocols.wires.conversation import Conversation, Request
from worlds.contract.world import AnyWorld, Seat

_FRAMING = Framing(names_seat=True)  # As in any shared game.
_MEANINGS = {
    **ACTIONS,
    "START": Request.NOTHING,
    "GETMAP": Request.WHOLE_VIEW,
    "QUIT": Request.LEAVE,
}


class DynablasterConversation(Conversation):
    def __init__(self, game_id: str, seat: Seat) -> None:
        self._game_id, self._seat = game_id, seat

    def messages(self, world: AnyWorld, updates: Sequence[Any]) -> list[Any]:
        return [decode(_FRAMING.frame(frame, self._game_id, self._seat)) for frame in updates]

    def read(self, message: bytes) -> Any:
        try:
            return _MEANINGS[read_command(message)]
        except BadCommand as error:
            raise BadAction(str(error)) from None

    def refusal(self, why: str) -> Any:
        return decode(_FRAMING.error(why, self._game_id, self._seat))
