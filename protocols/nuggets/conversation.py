"""The wire of Nuggets, as a client that is a function meets it."""

from collections.abc import Sequence
from typing import Any

from protocols.nuggets.codec import QUIT_KEY, STILL_PLAYING, BadMessage, Dialect, Key, Play
from protocols.wires.actions import BadAction
from protocols.wires.conversation import Conversation, Request
from worlds.contract.world import AnyWorld


class NuggetsConversation(Conversation):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def messages(self, world: AnyWorld, updates: Sequence[Any]) -> list[Any]:
        return [one.decode() for news in updates for one in self._dialect.write_news(news)]

    def read(self, message: bytes) -> Any:
        try:
            request = self._dialect.read_request(message)
        except BadMessage as error:
            raise BadAction(str(error)) from None
        if isinstance(request, Key):
            return Request.LEAVE if request.key == QUIT_KEY else request.key
        if isinstance(request, Play):
            return Request.WHOLE_VIEW
        raise BadAction(STILL_PLAYING)

    def refusal(self, why: str) -> Any:
        return self._dialect.write_refusal(why).decode()
