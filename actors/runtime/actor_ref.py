"""The only way to a world actor: the send ends of its channels, and its latest summary."""

import trio

from actors.runtime import messages
from actors.runtime.channels import offer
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
    """No method waits. `summary` is the actor's to replace."""

    __slots__ = ("_requests", "inputs", "metrics", "summary")
    summary: Summary

    def __init__(
        self,
        requests: trio.MemorySendChannel[Message],
        inputs: trio.MemorySendChannel[Input],
        metrics: KindMetrics,
    ) -> None:
        self._requests, self.inputs, self.metrics = requests, inputs, metrics

    @property
    def wakes_on_input(self) -> bool:
        return self.inputs is self._requests

    def wake(self) -> None:
        offer(self._requests, None)

    def request(self, request: Request) -> None:
        if (ending := self.summary.ending) is not None:
            self.turn_away(request, ending)
        elif isinstance(request, _REFUSABLE) and self._is_busy():
            self.metrics.flooded.inc()
            self.turn_away(request, Reason.REFUSED, "the game is too busy")
        else:
            self._requests.send_nowait(request)

    def turn_away(self, message: Message, reason: Reason, text: str = "") -> None:
        """Answers a request that will not be obeyed, so that nobody waits for it."""
        match message:
            case messages.Join(sender) | messages.TakeOver(sender) | messages.Watch(sender):
                sender.dismiss(reason, text)
            case messages.Settle(reply):
                reply.send_nowait(self.summary)

    def _is_busy(self) -> bool:
        return self._requests.statistics().current_buffer_used >= BUSY_REQUESTS
