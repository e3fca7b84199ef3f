"""`GET /api/v1/events`: the log of events, as server-sent events."""

import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable

import trio
from prometheus_client import Gauge
from quart import Blueprint, Response, request

from actors.events.public import OF_OVERLOAD, TYPES, PublicEvent, Selection
from actors.events.reader import EventReader
from actors.operators.scopes import Scope
from protocols.api.access import bearer, current_operator, has_scope, still_allowed
from protocols.api.contract import Contract
from protocols.api.invitations import sees_private_games
from protocols.api.replies import Problem, client_address
from protocols.limits.gate import Gate
from protocols.limits.networks import subscriber_of
from worlds.contract.settings import BadSetting, unknown_name

LAST_EVENT_ID = "Last-Event-ID"
MISSED = "events.missed"
KEEP_ALIVE_S = 15.0
_RECONNECT_MS = 1000
_ID = "[0-9]{1,16}"
_QUERY = {
    "types": {"type": "string", "description": f"Some of {', '.join(TYPES)}, with commas."},
    "after": {
        "type": "string",
        "pattern": f"^{_ID}$",
        "description": f"The id to go on after, or 0 for all. The header {LAST_EVENT_ID} wins.",
    },
}
_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # The latter is for nginx.
_UNLIMITED = ""  # In place of the address of a listener that no limit on addresses applies to.

Check = Callable[[], Awaitable[bool]]


class EventStream:
    def __init__(self, reader: EventReader, gate: Gate, connections: Gauge) -> None:
        self._reader, self._gate, self._connections = reader, gate, connections
        self._listeners, self._by_address = 0, Counter[str]()

    def blueprint(self) -> Blueprint:
        routes = Blueprint("events", __name__, url_prefix="/api/v1")
        routes.get("/events")(self.follow_events)
        return routes

    @Contract(PublicEvent, query=_QUERY, streams=True, credentials=["", "admin"])
    async def follow_events(self) -> Response:
        """Server-sent events. Overload needs `events:read`, and private games `games:read`."""
        if bearer() is not None and current_operator() is None:
            raise Problem(401, "that is no operator's token; send none to listen", "Authorization")
        selection, after = Selection(_types(), sees_private_games()), _last_event_id()
        address = client_address()
        is_limited = self._gate.limits_rates_of(address) and not has_scope(Scope.EVENTS_READ)
        address = subscriber_of(address) if is_limited else _UNLIMITED
        start, has_missed = await self._reader.start_after(after)
        if refusal := self._refusal(address):
            raise refusal
        opening = b"retry: %d\nid: %d\n\n" % (_RECONNECT_MS, start)
        if has_missed:
            opening += b'event: %b\ndata: {"type":"%b"}\n\n' % (MISSED.encode(), MISSED.encode())
        check = still_allowed() if current_operator() else None
        body = self._listen(address, opening, start, selection, check)
        response = Response(
            b"" if request.method == "HEAD" else body,
            headers=_HEADERS,
            mimetype="text/event-stream",
        )
        response.timeout = None
        return response

    def _refusal(self, address: str) -> Problem | None:
        gate = self._gate
        if address and self._by_address[address] >= gate.limits.event_listeners_per_address:
            why = gate.refusal("event_listeners_per_address", "your address has too many streams")
            return Problem(429, str(why))
        if self._listeners >= gate.limits.event_listeners:
            return Problem(503, str(gate.refusal("event_listeners", "too many are listening")))
        return None

    async def _listen(
        self, address: str, opening: bytes, after: int, selection: Selection, check: Check | None
    ) -> AsyncIterator[bytes]:
        """It counts only once it runs, since one that never starts is never tidied up."""
        if self._refusal(address):  # Others have come since the answer began.
            yield b"retry: %d\n\n" % _RECONNECT_MS
            return
        self._count(address, 1)
        try:
            yield opening
            while True:
                after, text = await self._next_text(after, selection)
                if check is not None and not await check():
                    return
                yield text
        finally:
            self._count(address, -1)

    async def _next_text(self, after: int, selection: Selection) -> tuple[int, bytes]:
        """A keep-alive has an id too, so that resuming does not read again what was passed over."""
        with trio.move_on_after(KEEP_ALIVE_S):
            while True:
                events = await self._reader.next_after(after)
                after = events[-1].number
                if wanted := list(filter(selection.has, events)):
                    return after, b"".join(
                        b"id: %d\nevent: %b\ndata: %b\n\n"
                        % (one.number, one.type.encode(), one.json)
                        for one in wanted
                    )
        return after, b": keep-alive\nid: %d\n\n" % after

    def _count(self, address: str, change: int) -> None:
        self._listeners += change
        self._by_address[address] += change
        if not self._by_address[address]:
            del self._by_address[address]
        self._connections.set(self._listeners)


def _types() -> frozenset[str]:
    allowed = {one for one in TYPES if one not in OF_OVERLOAD or has_scope(Scope.EVENTS_READ)}
    asked = ",".join(request.args.getlist("types")).replace(",", " ").split()
    for one in asked:
        if one not in TYPES:
            raise BadSetting("types", unknown_name(one, TYPES))
        if one not in allowed:
            raise Problem(403, f"{one} needs a token with {Scope.EVENTS_READ.value}", "types")
    return frozenset(asked or allowed)


def _last_event_id() -> int | None:
    header = request.headers.get(LAST_EVENT_ID)
    name, text = (LAST_EVENT_ID, header) if header else ("after", request.args.get("after"))
    if text is not None and not re.fullmatch(_ID, text):
        raise BadSetting(name, "must be the id of an event")
    return None if text is None else int(text)
