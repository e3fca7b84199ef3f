"""What a socket's client is told and may answer, for a client that is a function. No I/O."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from worlds.contract.world import AnyWorld


class Request(enum.Enum):
    """What a message may ask for, other than an action."""

    NOTHING = enum.auto()
    WHOLE_VIEW = enum.auto()
    LEAVE = enum.auto()


class Conversation(ABC):
    """One seat's. Messages to the client have been through the wire's codec and decoded again."""

    @abstractmethod
    def messages(self, world: AnyWorld, updates: Sequence[Any]) -> list[Any]:
        """All that is sent for the seat's updates since the last call."""

    @abstractmethod
    def read(self, message: bytes) -> Any:
        """An action or a `Request`. Raises `BadAction`."""

    @abstractmethod
    def refusal(self, why: str) -> Any:
        """The answer to a message that could not be read."""
