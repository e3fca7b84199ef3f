"""A table of rows in the SQLite file. `sqlite_indexes.py` has the schema."""

import sqlite3
import time
from collections.abc import Sequence
from functools import partial

from actors.storage.packing import pack, unpack, unpack_or_nothing
from actors.storage.sqlite_connection import Connection, Writer
from actors.storage.table import Changes, Row, Span, log_name

_IN_SPAN = "FROM rows WHERE place = ? AND name >= ? AND name < ?"


class SqliteTable:
    def __init__(self, name: str, reader: Connection, writer: Writer) -> None:
        self._name, self._reader, self._writer = name, reader, writer

    async def get(self, names: Sequence[str]) -> list[bytes | None]:
        return await self._reader.run(partial(self._get, names))

    def _get(self, names: Sequence[str], database: sqlite3.Connection) -> list[bytes | None]:
        query = "SELECT name, data FROM rows WHERE place = ? AND name IN ({})"
        found: dict[str, bytes] = {}
        for start in range(0, len(names), 900):  # Old versions of SQLite take 999 values.
            some = names[start : start + 900]
            rows = database.execute(query.format(",".join("?" * len(some))), [self._name, *some])
            found |= {name: unpack(blob, f"a row of {self._name}") for name, blob in rows}
        return [found.get(name) for name in names]

    async def scan(self, span: Span, limit: int, *, backwards: bool = False) -> list[Row]:
        query = f"SELECT name, data {_IN_SPAN} ORDER BY name {'DESC' * backwards} LIMIT ?"
        values = self._name, span.start, span.end, limit
        return await self._reader.run(
            lambda one: [
                (name, unpack_or_nothing(blob)) for name, blob in one.execute(query, values)
            ]
        )

    async def count(self, span: Span) -> int:
        query, values = f"SELECT count(*) {_IN_SPAN}", (self._name, span.start, span.end)
        return int(await self._reader.run(lambda one: one.execute(query, values).fetchone()[0]))

    async def commit(
        self, changes: Changes, *, expected: Changes | None = None, appended: Sequence[bytes] = ()
    ) -> bool:
        only_deletes = not appended and all(data is None for data in changes.values())
        write = self._writer.run if only_deletes else self._writer.add
        return await write(partial(self._commit, changes, expected or {}, appended))

    def _commit(
        self,
        changes: Changes,
        expected: Changes,
        appended: Sequence[bytes],
        database: sqlite3.Connection,
    ) -> bool:
        if self._get(list(expected), database) != list(expected.values()):
            return False
        if appended:
            query = "SELECT ifnull(max(last), 0) FROM logs WHERE place = ?"
            (last,) = database.execute(query, [self._name]).fetchone()
            first = max(last + 1, time.time_ns() // 1000)
            changes = {**changes, **{log_name(n): data for n, data in enumerate(appended, first)}}
            last = first + len(appended) - 1
            database.execute("REPLACE INTO logs VALUES (?, ?)", [self._name, last])
        kept = [
            (self._name, name, pack(data)) for name, data in changes.items() if data is not None
        ]
        gone = [(self._name, name) for name, data in changes.items() if data is None]
        database.executemany("REPLACE INTO rows VALUES (?, ?, ?)", kept)
        database.executemany("DELETE FROM rows WHERE place = ? AND name = ?", gone)
        return True
