"""What a socket wire tells matchmaking about its messages, so that its clients can queue."""

import enum
from collections.abc import Callable
from dataclasses import dataclass


class Intent(enum.Enum):
    """What a client means by a message, while it has no seat."""

    PLAY = enum.auto()
    LEAVE = enum.auto()
    OTHER = enum.auto()


@dataclass(frozen=True, kw_only=True)
class QueueWording:
    intent: Callable[[bytes], Intent]
    refusal: Callable[[str], bytes]  # The message that says why a client gets no seat.
    greeting: str | None = None  # What a client sends to get a seat. None: connecting is enough.
    farewell: bytes | None = None  # Answers a client that leaves. None: the socket stays open.
