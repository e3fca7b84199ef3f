"""Tells the log of events when overload starts and stops keeping new games from a node."""

from collections.abc import Callable

import trio

from actors.runtime.events import OVERLOAD_ENDED, OVERLOAD_STARTED, Event, EventLog

_LOOK_EVERY_S = 0.5
_CALM_FOR_S = 10.0  # A node at its limit goes in and out of overload, and that is one episode.


async def announce_overload(log: EventLog, node: str, limit: Callable[[], str | None]) -> None:
    """`limit` gives the name of the limit that the node is past, if any."""
    while True:
        await trio.sleep(_LOOK_EVERY_S)
        if (passed := limit()) is None:
            continue
        facts = {"node": node, "limit": passed}
        log.publish(Event(type=OVERLOAD_STARTED, facts=facts))
        with trio.move_on_after(_CALM_FOR_S) as episode:
            while True:
                await trio.sleep(_LOOK_EVERY_S)
                if limit() is not None:
                    episode.relative_deadline = _CALM_FOR_S
        log.publish(Event(type=OVERLOAD_ENDED, facts=facts))
