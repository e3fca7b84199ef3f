"""`?game=match`: a socket waits in the queue, and is then served as if it had named its game.

Its wire sees nothing of the wait. It gets the socket with the client's greeting still unread.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import trio
from prometheus_client import Gauge

from actors.matching.agent import Agent
from actors.matching.messages import Cause, Match, Outcome
from actors.players.passes import Passes
from actors.runtime.channels import offer
from actors.runtime.kind import Unavailable
from actors.storage.store import StoreError
from protocols.matching.places import NewPlaces, NoQueue
from protocols.transport.served import KEEP_OPEN, ServedSocket, SocketHandler
from protocols.transport.websocket import NORMAL, SocketClosed
from protocols.wires.queueing import Intent, QueueWording
from protocols.wires.seating import MATCH, SEAT_TAKEN, Ticket, read_name
from worlds.contract.settings import BadSetting

Move = Callable[[ServedSocket, str, Mapping[str, str], bytes | None], Awaitable[None]]
_FOR_THE_QUEUE = ("party", "party_size", "pass")
_MESSAGES = 16  # That wait to be looked at. When full, the newest are dropped.


class QueueSockets:
    move: Move  # The listener's, which is made after its routes.

    def __init__(
        self,
        agent: Agent,
        places: NewPlaces,
        passes: Passes,
        holds_key: Callable[[str], bool],
        connections: Gauge,
    ) -> None:
        self.agent, self.places, self.passes = agent, places, passes
        self._holds_key, self._connections = holds_key, connections

    def around(
        self, handler: SocketHandler, path: str, kind: str, wording: QueueWording
    ) -> SocketHandler:
        async def queue(socket: ServedSocket, query: Mapping[str, str]) -> None:
            waiter = _Waiter(self, socket, query, kind, wording)
            with self._connections.labels(kind).track_inprogress():
                await socket.converse(waiter.receive, waiter.wait, waiter)
            if waiter.next_query is not None:
                await self.move(socket, path, waiter.next_query, waiter.greeting)

        def serve(socket: ServedSocket, query: Mapping[str, str]) -> Awaitable[None]:
            """A client that comes back to the same address with its key gets its seat back."""
            if query.get("game") == MATCH and not self._holds_key(Ticket.from_query(query).key):
                return queue(socket, query)
            return handler(socket, query)

        return serve


class _Waiter:
    """The actor for one socket, until it has a match."""

    def __init__(
        self,
        shared: QueueSockets,
        socket: ServedSocket,
        query: Mapping[str, str],
        kind: str,
        wording: QueueWording,
    ) -> None:
        self._shared, self._socket, self._query = shared, socket, query
        self._kind, self._wording, self._is_queued = kind, wording, False
        self._heard, self._messages = trio.open_memory_channel[bytes](_MESSAGES)
        self.greeting: bytes | None = None
        self.next_query: dict[str, str] | None = None

    def receive(self, message: bytes) -> None:
        """What a waiting client says has no effect, unless it leaves."""
        intent = self._wording.intent(message)
        if intent is not Intent.OTHER or not self._is_queued:
            offer(self._heard, message)

    def refuse(self, why: str) -> None:
        """Its messages count for nothing as yet, so it need not know of one that was dropped."""

    def may_be_silent(self) -> bool:
        return self._is_queued

    async def wait(self) -> tuple[int, str]:
        socket, wording = self._socket, self._wording
        try:
            while (outcome := await self._take_a_place()) is Cause.LEFT:
                if wording.farewell is not None:
                    await socket.send([wording.farewell])
                    return NORMAL, outcome.text
            if isinstance(outcome, Match):
                self.next_query = await self._query_for(outcome)
                return KEEP_OPEN
            code, why = SEAT_TAKEN if outcome is Cause.REPLACED else NORMAL, outcome.text
        except (NoQueue, BadSetting, Unavailable, StoreError) as error:
            code, why = NORMAL, str(error)
        with suppress(SocketClosed):
            await socket.send([wording.refusal(why)])
        return code, why

    async def _take_a_place(self) -> Outcome:
        socket, query, wording = self._socket, self._query, self._wording
        while wording.greeting is not None:
            self.greeting = await self._messages.receive()
            if wording.intent(self.greeting) is Intent.PLAY:
                break
            await socket.send([wording.refusal(f"send {wording.greeting} to find a match")])
        self._is_queued = True
        party = query.get("party"), _number(query.get("party_size"))
        name, key = read_name(query.get("name", "")), Ticket.from_query(query).key
        place = await self._shared.places.make(
            self._kind, socket.peer, socket.player, name, party, key
        )
        outcome: Outcome = Cause.LEFT
        with self._shared.agent.hold(place) as news:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._hear_it_leave, nursery.cancel_scope)
                outcome = await news.receive()
                nursery.cancel_scope.cancel()
        self._is_queued = False
        return outcome

    async def _hear_it_leave(self, waiting: trio.CancelScope) -> None:
        while self._wording.intent(await self._messages.receive()) is not Intent.LEAVE:
            pass
        waiting.cancel()

    async def _query_for(self, match: Match) -> dict[str, str]:
        query = {name: value for name, value in self._query.items() if name not in _FOR_THE_QUEUE}
        if (player := self._socket.player) is not None:  # The client's own may have expired.
            query["pass"] = await self._shared.passes.issue(player.id)
        return query | {"game": match.game_id, "invitation": match.invitation}


def _number(text: str | None) -> int | None:
    if text is None:
        return None
    return int(text) if text.isdecimal() and len(text) < 10 else 0
