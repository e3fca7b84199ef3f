"""The only way to a world actor: the send ends of its channels, and its latest summary."""

import trio

from actors.runtime import messages
from actors.runtime.messages import Input, Message, Request
from actors.runtime.metrics import KindMetrics
from actors.runtime.updates import Reason, Summary

# The actor empties both channels in each of its turns.
# With this many requests waiting, a newcomer is refused and a request for a view is dropped.
BUSY_REQUESTS = 8192
# The rest of the room is for inputs that wake the world, which have a limit for each link, and for
# requests that come once from a link or a waiting task. When full, one of those raises.
REQUESTS = 8 * BUSY_REQUESTS
# Inputs that wait for a tick and wake nobody. When full, new ones are dropped.
INPUTS = 8 * BUSY_REQUESTS

_REFUSABLE = (messages.Join, messages.Watch, messages.Refresh)


class ActorRef:
    """No method waits. `summary` is the actor's to replace.

    Finding a channel empty costs an exception, so it counts what it sends. The actor sets a count
    to zero when it has emptied that channel.
    """

    __slots__ = ("_inputs", "_requests", "inputs_sent", "metrics", "requests_sent", "summary")
    summary: Summary

    def __init__(
        self,
        requests: trio.MemorySendChannel[Message],
        inputs: trio.MemorySendChannel[Input] | None,
        metrics: KindMetrics,
    ) -> None:
        """With no channel for `inputs`, they go with the requests."""
        self._requests, self._inputs, self.metrics = requests, inputs, metrics
        self.requests_sent = self.inputs_sent = 0

    @property
    def wakes_on_input(self) -> bool:
        return self._inputs is None

    def wake(self) -> None:
        try:
            self._requests.send_nowait(None)
        except trio.WouldBlock:
            return
        self.requests_sent += 1

    def offer_input(self, one: Input) -> bool:
        """False if there is no room."""
        try:
            if self._inputs is None:
                self._requests.send_nowait(one)
                self.requests_sent += 1
            else:
                self._inputs.send_nowait(one)
                self.inputs_sent += 1
        except trio.WouldBlock:
            return False
        return True

    def request(self, request: Request) -> None:
        if (ending := self.summary.ending) is not None:
            self.turn_away(request, ending)
        elif isinstance(request, _REFUSABLE) and self._is_busy():
            self.metrics.flooded.inc()
            self.turn_away(request, Reason.REFUSED, "the game is too busy")
        else:
            self._requests.send_nowait(request)
            self.requests_sent += 1

    def turn_away(self, message: Message, reason: Reason, text: str = "") -> None:
        """Answers a request that will not be obeyed, so that nobody waits for it."""
        match message:
            case messages.Join(sender) | messages.TakeOver(sender) | messages.Watch(sender):
                sender.dismiss(reason, text)
            case messages.Settle(reply):
                reply.send_nowait(self.summary)

    def _is_busy(self) -> bool:
        return self._requests.statistics().current_buffer_used >= BUSY_REQUESTS
