"""Keeps places in the store, for the next leader.

A leader starts by writing a new term, and each of its writes depends on that row. So once the next
leader has read the places, the last one can give none of them a match.
"""

import secrets
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from actors.matching.messages import Match, Place
from actors.storage.table import Span, Table

TABLE = "queues"
ROWS_AT_ONCE = 250
_TERM, _PLACES = "term", "place/"
_VERSION = 1


class Superseded(Exception):
    """Another matchmaker has started since this one did."""


class StoredPlace(Struct, frozen=True):
    place: Place
    match: Match | None = None
    version: int = _VERSION


class StoredPlaces:
    """Its methods raise `StoreError`."""

    def __init__(self, table: Table) -> None:
        self._table, self._term = table, secrets.token_hex(16).encode()

    async def take_over(self) -> dict[str, StoredPlace | None]:
        """Every place by its id, or None for one that cannot be read."""
        await self._table.commit({_TERM: self._term})
        span = Span.of(_PLACES)
        places: dict[str, StoredPlace | None] = {}
        while rows := await self._table.scan(span, ROWS_AT_ONCE):
            places |= {name.removeprefix(_PLACES): read_place(data) for name, data in rows}
            span = span.after(rows[-1][0])
        return places

    async def write(self, places: Mapping[str, StoredPlace | None]) -> None:
        """All or nothing. Raises `Superseded`."""
        rows = {
            _PLACES + name: msgspec.json.encode(one) if one else None
            for name, one in places.items()
        }
        if not await self._table.commit(rows, expected={_TERM: self._term}):
            raise Superseded


def read_place(data: bytes) -> StoredPlace | None:
    with suppress(msgspec.DecodeError, UnicodeError):
        if (stored := msgspec.json.decode(data, type=StoredPlace)).version == _VERSION:
            return stored
    return None
