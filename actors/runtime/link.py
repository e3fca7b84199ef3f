"""One client's end of its tie to a world: it sends inputs, and learns its seat."""

from actors.runtime.actor_ref import ActorRef
from actors.runtime.channels import Recipient
from actors.runtime.messages import Input, Leave, Refresh
from actors.runtime.subscriber import Feed, Subscriber
from actors.runtime.updates import Dismissal, Question, Reason
from actors.storage.formats import GameState, PollRecord
from worlds.contract.world import Seat

# Inputs from one link that wait for a tick. When full, that link's newest input is dropped.
INPUT_LIMIT = 256
_PAUSED = GameState.PAUSED  # An enum's members are slow to look up.


class Link:
    """No method waits. Once the link is dismissed, none changes the game."""

    __slots__ = ("_actor", "_inputs_sent", "subscriber")

    def __init__(self, actor: ActorRef, outbox: Recipient, feed: Feed) -> None:
        self._actor, self.subscriber = actor, Subscriber(outbox, feed)
        self._inputs_sent = 0

    @property
    def seat(self) -> Seat:
        """Empty until the world has granted one."""
        return self.subscriber.seat

    @property
    def dismissal(self) -> Dismissal | None:
        return self.subscriber.dismissal

    def act(self, action: object) -> None:
        actor, subscriber = self._actor, self.subscriber
        if subscriber.dismissal is not None or actor.summary.state is _PAUSED:
            return
        has_room = self._inputs_sent - subscriber.inputs_done < INPUT_LIMIT
        if has_room and actor.offer_input(Input(subscriber, action)):
            self._inputs_sent += 1
        else:
            actor.metrics.flooded.inc()

    def is_in_time(self, question: Question) -> bool:
        """Whether an answer would still count."""
        has_passed = question.for_this_tick and question.tick != self._actor.summary.tick
        return self.subscriber.dismissal is None and not has_passed

    def answer(self, question: Question, action: object, poll: PollRecord | None = None) -> None:
        """An action of None passes. `poll` goes into the replay, even if the answer is too late."""
        tick = question.tick if question.for_this_tick else None
        self._inputs_sent += self._actor.offer_input(Input(self.subscriber, action, tick, poll))

    def refresh(self) -> None:
        """Asks for a whole view, or for the next drawing."""
        if self.subscriber.dismissal is None:
            self._actor.request(Refresh(self.subscriber))

    def leave(self, reason: Reason = Reason.LEFT) -> None:
        if self.subscriber.dismissal is None:
            self._actor.request(Leave(self.subscriber, reason))
