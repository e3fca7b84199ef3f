"""The audit log, kept in a table as `PART/ID`, where ids sort by time.

Anyone can cause entries in two of its parts. Those have allowances, and are pruned apart from the
operators' part, so a flood can neither fill the store nor push an operator's change out.
"""

import enum
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NamedTuple

import msgspec
import trio
from msgspec import Struct, field

from actors.runtime.channels import drain, offer
from actors.runtime.metrics import Metrics
from actors.storage.formats import encode
from actors.storage.store import StoreError
from actors.storage.table import Span, Table

TABLE: Final = "audit"
ID_PATTERN = "[0-9]{16}-[0-9a-f]{6}"
_WAITING = 20_000  # When it is full the newest entry is dropped, and counted.
_A_BATCH = 200
_STORED_WITHIN_S = 2.0
_RETRY_S = 1.0
_MINUTE_S = 60


class Part(enum.StrEnum):
    OPERATORS = "operators"  # What a token was allowed to try.
    PUBLIC = "public"  # What others have changed: players, entrants and strangers.
    REFUSALS = "refusals"


class _Allowance(NamedTuple):
    """Entries a minute, on each node."""

    each: int
    in_all: int


_ALLOWANCES = {Part.PUBLIC: _Allowance(200, 2000), Part.REFUSALS: _Allowance(20, 200)}
_SHARE_KEPT = {Part.OPERATORS: 1.0, Part.PUBLIC: 0.1, Part.REFUSALS: 0.1}


class Caller(Struct, frozen=True):
    kind: str  # admin, token, player, bot, anonymous or server.
    id: str = ""
    name: str = ""


def _id_at(moment: float) -> str:
    return f"{max(0, int(moment * 1_000_000)):016}"


class Entry(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str = field(default_factory=lambda: f"{_id_at(time.time())}-{secrets.token_hex(3)}")
    by: Caller
    address: str = ""
    action: str
    method: str = ""
    path: str = ""
    detail: str = ""
    status: int | None = None  # As in HTTP. None until the change is over.
    has_failed: bool = False  # In spite of its status, as when one node of many has not done it.

    @property
    def at(self) -> float:
        return int(self.id[:16]) / 1_000_000


read_entry = msgspec.msgpack.Decoder(Entry).decode


class _Write(NamedTuple):
    row: str
    data: bytes
    stored: trio.Event


class AuditLog:
    def __init__(self, table: Table, metrics: Metrics, keep_days: float, keep_entries: int) -> None:
        self._table, self.keep_days, self.keep_entries = table, keep_days, keep_entries
        self._dropped = metrics.unsaved_dropped.labels("audit")
        self._send, self._receive = trio.open_memory_channel[_Write](_WAITING)
        self._is_behind = False
        self._used = {part: Counter[str]() for part in _ALLOWANCES}  # In this minute, by source.
        self._left_out = Counter[Part]()

    def allows(self, part: Part, source: str, *, is_stranger: bool = True) -> bool:
        """Whether one more entry may be recorded. One that may not is counted."""
        if (allowance := _ALLOWANCES.get(part)) is None:
            return True
        used = self._used[part]
        if used[source] >= allowance.each or (is_stranger and used[""] >= allowance.in_all):
            self._left_out[part] += 1
            return False
        used.update([source, ""] if is_stranger else [source])
        return True

    async def record(self, part: Part, entry: Entry) -> None:
        """It replaces one with the same id. It waits for the store, unless the store is away."""
        stored = self._queue(part, entry)
        if not self._is_behind:
            with trio.move_on_after(_STORED_WITHIN_S) as waiting:
                await stored.wait()
            self._is_behind |= waiting.cancelled_caught

    async def note(self, action: str, *, by: str, succeeded: bool) -> None:
        """Records a change that was not asked for through the API."""
        entry = Entry(by=Caller("server", name=by), action=action, status=200 if succeeded else 400)
        await self.record(Part.OPERATORS, entry)

    def _queue(self, part: Part, entry: Entry) -> trio.Event:
        write = _Write(f"{part}/{entry.id}", encode(entry), trio.Event())
        if not offer(self._send, write):
            self._dropped.inc()
        return write.stored

    async def run(self) -> None:
        """Stores this node's entries."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._renew_allowances)
            async for first in self._receive:
                writes = [first, *drain(self._receive)]
                for start in range(0, len(writes), _A_BATCH):
                    await self._store(writes[start : start + _A_BATCH])

    async def _store(self, writes: Sequence[_Write]) -> None:
        while True:
            with suppress(StoreError):
                await self._table.commit({one.row: one.data for one in writes})
                break
            self._is_behind = True
            for one in writes:
                one.stored.set()
            await trio.sleep(_RETRY_S)
        self._is_behind = False
        for one in writes:
            one.stored.set()

    async def _renew_allowances(self) -> None:
        while True:
            await trio.sleep(_MINUTE_S)
            for part, number in self._left_out.items():
                detail = f"{number} more in this minute, which were past their allowance"
                entry = Entry(by=Caller("server"), action="left_out", detail=detail, status=200)
                self._queue(part, entry)
            self._left_out.clear()
            for used in self._used.values():
                used.clear()

    async def page(
        self, parts: Sequence[Part], before: str | None, limit: int
    ) -> tuple[list[Entry], str | None]:
        """Newest first, and the id to go on before if there are more. Raises `StoreError`."""
        found = []
        for part in parts:
            span = Span.of(f"{part}/").after(f"{part}/{self._oldest_kept()}")
            span = span if before is None else span.before(f"{part}/{before}")
            rows = await self._table.scan(span, limit + 1, backwards=True)
            found += [(name.partition("/")[2], data) for name, data in rows]
        found.sort(reverse=True)
        last = found[limit - 1][0] if found[limit:] else None
        return [read_entry(data) for _, data in found[:limit] if data], last

    def _oldest_kept(self) -> str:
        return _id_at(max(0, time.time() - self.keep_days * 86_400))

    async def prune(self) -> None:
        """Raises `StoreError`."""
        for part, share in _SHARE_KEPT.items():
            span, oldest = Span.of(f"{part}/"), f"{part}/{self._oldest_kept()}"
            excess = await self._table.count(span) - int(self.keep_entries * share)
            while gone := [
                name
                for index, (name, _) in enumerate(await self._table.scan(span, _A_BATCH))
                if index < excess or name < oldest
            ]:
                await self._table.commit(dict.fromkeys(gone))
                excess -= len(gone)
