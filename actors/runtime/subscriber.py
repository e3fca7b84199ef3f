"""One client of a world, as its world actor knows it."""

import enum

from actors.runtime.channels import Recipient
from actors.runtime.updates import Dismissal, Reason
from worlds.contract.world import Seat


class Feed(enum.Enum):
    """What a client is sent."""

    UPDATES = "one whole view, and then the updates that the rules return"
    VIEWS = "a `View` after every change"
    QUESTIONS = "a `Question` whenever it may act"
    DRAWINGS = "one `Drawing` for each time that it asks, once the game has changed"


class Subscriber:
    """Only the world actor writes to it. The client's `Link` reads it."""

    __slots__ = ("awaited", "dismissal", "feed", "inputs_done", "outbox", "seat", "shown", "wants")

    def __init__(self, outbox: Recipient, feed: Feed) -> None:
        self.outbox, self.feed = outbox, feed
        self.seat: Seat = ""  # Empty until one is granted, and for an onlooker.
        self.dismissal: Dismissal | None = None
        self.inputs_done = 0  # Played or dropped.
        self.awaited = False  # It has been asked, and has not answered.
        self.shown = -1  # The number of the last change that it was shown.
        self.wants = True  # Whether it is ready to be shown another.

    def dismiss(self, reason: Reason, text: str = "") -> None:
        if self.dismissal is None:
            self.dismissal = Dismissal(reason, text or reason.value)
            self.outbox.force(self.dismissal)
