"""One client's tie to one world: inputs go in through it, and updates come out of its outbox."""

from typing import TYPE_CHECKING, Any, Protocol

from actors.runtime.messages import Act, Dismissal, Leave, Question, Reason, Refresh
from worlds.contract.world import Seat

if TYPE_CHECKING:
    from actors.runtime.world_actor import WorldActor

# Inputs from one link that wait for a tick. When full, that link's newest input is dropped.
INPUT_LIMIT = 256


class Outbox(Protocol):
    """Where a world leaves messages for a protocol actor. `Mailbox` is one."""

    def offer(self, item: Any) -> bool: ...

    def force(self, item: Any) -> None: ...

    def clear(self) -> None: ...


class Link:
    """No method waits. Once the link is dismissed, they all do nothing."""

    __slots__ = ("_actor", "dismissal", "outbox", "seat", "waiting")

    def __init__(self, actor: "WorldActor", outbox: Outbox) -> None:
        self._actor = actor
        self.outbox = outbox
        self.seat: Seat = ""  # Set by the world actor when it grants one.
        self.waiting = 0
        self.dismissal: Dismissal | None = None

    def act(self, action: object) -> None:
        actor = self._actor
        if self.dismissal is not None or actor.paused:
            return
        if self.waiting >= INPUT_LIMIT:
            actor.metrics.flooded.inc()
            return
        self.waiting += 1
        actor.inbox.force(Act(self, action), wake=actor.cadence.wakes_on_input)

    def answer(self, question: Question, action: object) -> bool:
        """False if the question's tick has been played; the action then counts for no other."""
        actor = self._actor
        if self.dismissal is not None or question.tick != actor.journal.world.state.tick:
            return False
        self.waiting += 1
        actor.inbox.force(Act(self, action), wake=actor.cadence.wakes_on_input)
        return True

    def refresh(self) -> None:
        """Asks for a whole view."""
        if self.dismissal is None:
            self._actor.request(Refresh(self))

    def leave(self) -> None:
        if self.dismissal is None:
            self._actor.request(Leave(self))

    def dismiss(self, why: Reason, text: str = "") -> None:
        """For the world actor."""
        if self.dismissal is None:
            self.dismissal = Dismissal(why, text or why.value)
            self.outbox.force(self.dismissal)
