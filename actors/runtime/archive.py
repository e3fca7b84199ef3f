"""Reads results, replays, tables and documents from the store.

Every method raises `StoreError` if the store fails or takes too long.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec
import trio
from msgspec.structs import replace

from actors.runtime.spare_time import SpareTime
from actors.storage.access import PUBLIC
from actors.storage.formats import Chunk, GameState, Report
from actors.storage.replay import write_replay
from actors.storage.restricted import private_state
from actors.storage.store import Location, Query, ReplayCursor, Store, StoreError
from actors.storage.table import Changes, Row, Span, Table

STORE_WITHIN_S = 5.0
_ENDED = (GameState.FINISHED.value, GameState.FAILED.value)

_read_report = msgspec.msgpack.Decoder(Report).decode


@contextmanager
def in_good_time() -> Iterator[None]:
    with trio.move_on_after(STORE_WITHIN_S):
        yield
        return
    raise StoreError(f"the store has not answered in {STORE_WITHIN_S:.0f} s")


class Archive:
    def __init__(self, store: Store, spare: SpareTime) -> None:
        self.store, self._spare = store, spare

    async def locate(self, id_or_key: str) -> Location | None:
        with in_good_time():
            return await self.store.locate(id_or_key)

    async def result(self, game_id: str) -> Report | None:
        with in_good_time():
            stored = await self.store.result(game_id)
        return _read_report(stored) if stored else None

    async def results(self, query: Query) -> list[tuple[int, Report]]:
        """In order, each with its number. Damaged ones are left out."""
        if query.search:
            return []
        states = [state for state in _ENDED if query.state in (None, "ended", state)]
        states += [private_state(state) for state in states if query.private]
        found: dict[int, Report] = {}
        for state in states:
            found.update(await self._results_in_state(replace(query, state=state)))
        numbers = sorted(found, reverse=query.newest_first)[: query.limit]
        return [(number, found[number]) for number in numbers]

    async def _results_in_state(self, query: Query) -> list[tuple[int, Report]]:
        found: list[tuple[int, Report]] = []
        with in_good_time():
            while rows := await self.store.results(query):
                found += [(number, _read_report(stored)) for number, stored in rows if stored]
                if len(found) >= query.limit or len(rows) < query.limit:
                    break
                query = replace(query, past=rows[-1][0])
        return found

    async def replays(self, start: ReplayCursor, limit: int) -> list[tuple[float, Report | None]]:
        """When each game that has a replay ended, and its result, or None if that is damaged."""
        with in_good_time():
            rows = await self.store.replays(start, limit)
        await self._spare.turn()
        return [(ended_at, _read_report(stored) if stored else None) for ended_at, stored in rows]

    async def first_state(self, game_id: str) -> bytes | None:
        """Of an ended game. None once its replay has expired."""
        with in_good_time():
            chunks = await self.store.history(game_id)
        return msgspec.msgpack.decode(chunks[0], type=Chunk).start if chunks else None

    def table(self, name: str) -> Table:
        return _TimedTable(self.store.table(name))

    async def documents(self, prefix: str) -> dict[str, bytes]:
        with in_good_time():
            return await self.store.documents(prefix)

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        """After a `StoreError` the changes may or may not have been made, but never a part."""
        with in_good_time():
            await self.store.write_documents(changes)

    async def history(self, game_id: str) -> list[bytes] | None:
        with in_good_time():
            return await self.store.history(game_id)

    async def replay(self, result: Report) -> bytes | None:
        """None once it has expired."""
        chunks = await self.history(result.id)
        result = replace(result, access=PUBLIC)  # Whoever has the file may play it.
        return await self._spare.in_thread(write_replay, result, chunks) if chunks else None


class _TimedTable:
    def __init__(self, table: Table) -> None:
        self._table = table

    async def get(self, names: Sequence[str]) -> list[bytes | None]:
        with in_good_time():
            return await self._table.get(names)

    async def scan(self, span: Span, limit: int, *, backwards: bool = False) -> list[Row]:
        with in_good_time():
            return await self._table.scan(span, limit, backwards=backwards)

    async def count(self, span: Span) -> int:
        with in_good_time():
            return await self._table.count(span)

    async def commit(
        self, changes: Changes, *, expected: Changes | None = None, appended: Sequence[bytes] = ()
    ) -> bool:
        with in_good_time():
            return await self._table.commit(changes, expected=expected, appended=appended)
