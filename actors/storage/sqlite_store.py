"""The store in a data folder. Its work is done in threads, and reads never wait for a write.

A batch is a few large statements, and not one for each game: every statement hands the
interpreter's lock back and forth with the thread that runs the games.
"""

import itertools
import json
import sqlite3
import time
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import trio
from msgspec.structs import asdict

from actors.storage import disk_space, sqlite_indexes, sqlite_pruning
from actors.storage.node_registry import OTHER_LEADER
from actors.storage.packing import pack, unpack, unpack_or_nothing, unpack_orphan
from actors.storage.sqlite_connection import Connection, Writer
from actors.storage.sqlite_file import FILE_NAME, connect, lock_folder
from actors.storage.sqlite_registry import SqliteRegistry
from actors.storage.sqlite_results import list_results
from actors.storage.sqlite_table import SqliteTable
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Query,
    ReplayCursor,
    Retention,
    StoreError,
    Write,
    random_game_id,
)

_ROWS_A_STATEMENT = 1000
_AMONG = "IN (SELECT value FROM json_each(?))"
_WAITING = "owner = '' AND NOT house"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._folder, self._writer = path.parent, Writer(path)
        self._reader = Connection(connect(path))
        # In place of an index.
        self._part_rows: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
        self.node_registry = SqliteRegistry(path.parent, self._reader, self._writer)
        self._me = self.node_registry.node_id

    def close(self) -> None:
        self._reader.close()
        self._writer.close()
        self.node_registry.close()

    def new_game_id(self, node_id: str = "") -> str:
        return random_game_id()

    async def adopt(self, playable: Playable, most: int | None = None) -> list[Orphan]:
        which = f"{_WAITING} AND kind {_AMONG} AND id NOT {_AMONG} ORDER BY number LIMIT ?"
        values = json.dumps(playable.kinds), json.dumps(playable.skipped), most or -1
        return await self._writer.run(partial(self._adopt, which, values))

    async def waiting_kinds(self) -> dict[str, int]:
        query = f"kind, count(*) FROM games WHERE state = 'live' AND {_WAITING} GROUP BY kind"
        return dict(await self._select(query))

    async def adopt_house_games(self) -> list[Orphan]:
        which = "house AND ? IN (SELECT id FROM nodes WHERE on_duty)"
        return await self._writer.run(partial(self._adopt, which, [self._me]))

    def _adopt(
        self, which: str, values: Sequence[object], database: sqlite3.Connection
    ) -> list[Orphan]:
        chosen = database.execute(f"SELECT id FROM games WHERE state = 'live' AND {which}", values)
        parts: dict[str, dict[int, object]] = {game_id: {} for (game_id,) in chosen}
        ids = json.dumps(list(parts))
        database.execute(
            f"UPDATE games SET epoch = epoch + 1, owner = ? WHERE id {_AMONG}", [self._me, ids]
        )
        database.execute("DELETE FROM parts WHERE id NOT IN (SELECT id FROM snapshots)")
        self._part_rows.update({game_id: array("q") for game_id in parts})
        for row, game_id, position, blob in database.execute(
            f"SELECT * FROM parts WHERE id {_AMONG}", [ids]
        ):
            self._part_rows[game_id].append(row)
            parts[game_id][position] = blob
        games = database.execute(
            "SELECT id, number, kind, epoch, house, records.data, position, snapshots.data"
            " FROM games LEFT JOIN records USING (id) LEFT JOIN snapshots USING (id)"
            f" WHERE id {_AMONG} ORDER BY number",
            [ids],
        )
        return [
            unpack_orphan(
                GameHeader(game_id, number, kind, epoch, bool(house)),
                record,
                at,
                snapshot,
                parts[game_id],
            )
            for game_id, number, kind, epoch, house, record, at, snapshot in games
        ]

    async def release(self, game_ids: Sequence[str]) -> None:
        change = f"UPDATE games SET owner = '' WHERE state = 'live' AND owner = ? AND id {_AMONG}"
        await self._writer.run(
            lambda one: one.execute(change, [self._me, json.dumps(game_ids)]).rowcount
        )
        for game_id in game_ids:
            self._part_rows.pop(game_id, None)

    async def owned(self) -> set[str]:
        rows = await self._select("id FROM games WHERE state = 'live' AND owner = ?", self._me)
        return {game_id for (game_id,) in rows}

    async def refused(self, headers: Sequence[GameHeader]) -> set[str]:
        return await self._reader.run(lambda one: _judge(one, headers, self._me)[1])

    async def locate(self, id_or_key: str) -> Location | None:
        rows = await self._select(
            "id, owner, kind FROM games WHERE +state = 'live'"
            " AND id = ifnull((SELECT id FROM keys WHERE key = ?), ?)",
            *(id_or_key, id_or_key),
        )
        return Location(*rows[0]) if rows else None

    async def write(self, writes: Sequence[Write]) -> set[str]:
        refused, stale, added = await self._writer.add(lambda one: self._write(one, writes))
        for game_id in (*stale, *refused):
            self._part_rows.pop(game_id, None)
        for row, game_id, _, _ in added:
            self._part_rows[game_id].append(row)
        return refused

    def _write(
        self, database: sqlite3.Connection, writes: Sequence[Write]
    ) -> tuple[set[str], list[str], list[tuple[int, str, int, bytes]]]:
        writes, refused = _admit(database, writes, self._me)
        stale = [one.header.id for one in writes if one.snapshot or one.result]
        if rows := [row for game_id in stale for row in self._part_rows.get(game_id, ())]:
            database.execute(f"DELETE FROM parts WHERE row {_AMONG}", [json.dumps(rows)])
        live = [one for one in writes if one.result is None]
        (last_row,) = database.execute("SELECT ifnull(max(row), 0) FROM parts").fetchone()
        numbers = itertools.count(last_row + 1)
        parts = [
            (next(numbers), one.header.id, position, pack(part))
            for one in live
            for position, part in one.parts
        ]
        _put(database, "parts", parts)
        _put(database, "records", [(one.header.id, pack(one.record)) for one in live if one.record])
        snapshots = [(one.header.id, *one.snapshot) for one in live if one.snapshot]
        _put(database, "snapshots", [(*key, pack(data)) for *key, data in snapshots])
        _put(database, "keys", [(key, one.header.id) for one in live for key in one.keys])
        _add_chunks(database, writes)
        _end_games(database, writes)
        return refused, stale, parts

    async def result(self, game_id: str) -> bytes | None:
        rows = await self._select("result FROM games WHERE id = ? AND state != 'live'", game_id)
        return unpack(rows[0][0], "the game's result") if rows else None

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        rows = await list_results(self._reader, query)
        return [(number, unpack_or_nothing(blob)) for number, blob in rows]

    async def replays(self, start: ReplayCursor, limit: int) -> list[tuple[float, bytes]]:
        rows = await self._select(
            "ended_at, result FROM games INDEXED BY games_with_history"
            " WHERE history_bytes > 0 AND ended_at > 0 AND ended_at <= ?"
            " ORDER BY ended_at DESC, number DESC LIMIT ? OFFSET ?",
            *(start.ended_at, limit, start.passed),
        )
        return [(ended_at, unpack_or_nothing(blob)) for ended_at, blob in rows]

    async def history(self, game_id: str) -> list[bytes] | None:
        query = (
            "SELECT data FROM chunks JOIN games USING (id)"
            " WHERE id = ? AND state != 'live' AND NOT expired ORDER BY position"
        )

        def read(database: sqlite3.Connection) -> list[bytes]:
            rows = database.execute(query, [game_id])
            return [unpack(blob, "the game's history") for (blob,) in rows]

        return await self._reader.run(read) or None

    async def unannounced(self, most: int) -> list[str]:
        rows = await self._select("id FROM unannounced ORDER BY row LIMIT ?", most)
        return [game_id for (game_id,) in rows]

    async def announced(self, game_ids: Sequence[str]) -> None:
        change = f"DELETE FROM unannounced WHERE id {_AMONG}"
        await self._writer.run(lambda one: one.execute(change, [json.dumps(game_ids)]).rowcount)

    def table(self, name: str) -> SqliteTable:
        return SqliteTable(name, self._reader, self._writer)

    async def documents(self, prefix: str) -> dict[str, bytes]:
        query = "name, data FROM documents WHERE name >= ? AND name < ? ORDER BY name"
        rows = await self._select(query, prefix, prefix + chr(0x10FFFF))
        return {name: unpack(blob, f"the stored {name}") for name, blob in rows}

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        def write(database: sqlite3.Connection) -> None:
            if _another_leads(database, self._me):
                raise StoreError(OTHER_LEADER)
            kept = [(name, pack(data)) for name, data in changes.items() if data is not None]
            gone = [name for name, data in changes.items() if data is None]
            _put(database, "documents", kept)
            database.execute(f"DELETE FROM documents WHERE name {_AMONG}", [json.dumps(gone)])

        await self._writer.add(write)

    async def _select(self, query: str, *values: object) -> list[Any]:
        return await self._reader.run(lambda one: one.execute(f"SELECT {query}", values).fetchall())

    async def prune(self, retention: Retention) -> None:
        """It also does the file's other upkeep. Most calls find none, and so write nothing."""
        reader, writer = self._reader, self._writer
        await trio.to_thread.run_sync(disk_space.fill_reserve, self._folder, abandon_on_cancel=True)
        if not await reader.run(sqlite_indexes.is_counted):
            await writer.repeat(sqlite_indexes.count_some)
        if await reader.run(partial(sqlite_pruning.is_due, retention)):
            await writer.repeat(partial(self._prune_some, retention))
        if not await reader.run(sqlite_indexes.is_indexed):
            with suppress(StoreError):  # Lists work without it, and the next call goes on.
                await writer.repeat(sqlite_indexes.index_some, adds=True)

    def _prune_some(self, retention: Retention, database: sqlite3.Connection) -> bool:
        most = sqlite_pruning.GAMES_A_TURN
        if disk_space.is_low(self._folder):
            most = sqlite_pruning.GAMES_A_TURN_ON_A_FULL_DISK
        return sqlite_pruning.prune_some(retention, most, database)


def _another_leads(database: sqlite3.Connection, me: str) -> bool:
    return bool(database.execute("SELECT 1 FROM nodes WHERE on_duty AND id != ?", [me]).fetchall())


def _judge(
    database: sqlite3.Connection, headers: Sequence[GameHeader], me: str
) -> tuple[dict[str, int], set[str]]:
    """The stored games' epochs, and the games that are not ours."""
    (found,) = database.execute(
        "SELECT json_group_object(id, (owner = ?) * iif(state = 'live', epoch, -epoch))"
        f" FROM games WHERE id {_AMONG}",
        [me, json.dumps([header.id for header in headers])],
    ).fetchone()
    epochs = json.loads(found)  # Zero if it is another's, and negative once it has ended.

    def is_refused(header: GameHeader) -> bool:
        if header.id in epochs:
            return bool(abs(epochs[header.id]) != header.epoch)
        return header.house and _another_leads(database, me)

    return epochs, {header.id for header in headers if is_refused(header)}


def _admit(
    database: sqlite3.Connection, writes: Sequence[Write], me: str
) -> tuple[list[Write], set[str]]:
    """Enters new games. Returns the writes to make, and the games that are not ours."""
    epochs, refused = _judge(database, [one.header for one in writes], me)
    for header in (one.header for one in writes):
        if header.id not in epochs and header.id not in refused:
            # Numbers come from the clock. If it was set back and one is taken, SQLite picks.
            database.execute(
                "INSERT INTO games (number, id, kind, epoch, owner, house) VALUES"
                " (nullif(:number, (SELECT number FROM games WHERE number = :number)),"
                " :id, :kind, :epoch, :owner, :house)",
                {**asdict(header), "owner": me},
            )
            epochs[header.id] = header.epoch
    return [one for one in writes if epochs.get(one.header.id) == one.header.epoch], refused


def _put(database: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        places = ",".join([f"({','.join('?' * len(rows[0]))})"] * len(some))
        database.execute(f"REPLACE INTO {table} VALUES {places}", [*itertools.chain(*some)])


def _add_chunks(database: sqlite3.Connection, writes: Sequence[Write]) -> None:
    chunks = [(one.header.id, at, pack(chunk)) for one in writes for at, chunk in one.chunks]
    _put(database, "chunks", chunks)
    sizes: defaultdict[str, int] = defaultdict(int)
    for game_id, _, blob in chunks:
        sizes[game_id] += len(blob)
    if sizes:
        database.execute(
            "UPDATE games SET history_bytes = history_bytes + added.value"
            " FROM json_each(?) AS added WHERE games.id = added.key",
            [json.dumps(sizes)],
        )


def _end_games(database: sqlite3.Connection, writes: Sequence[Write]) -> None:
    ended = [(one.header.id, *one.result) for one in writes if one.result]
    if ended:
        # What is left of an expired replay counts as the oldest, so that it is pruned next.
        database.executemany(
            "UPDATE games SET state = ?, result = ?, ended_at = iif(expired, 0, ?) WHERE id = ?",
            [(state, pack(result), time.time(), game_id) for game_id, state, result in ended],
        )
        for table in ("records", "snapshots", "keys"):
            game_ids = json.dumps([game_id for game_id, _, _ in ended])
            database.execute(f"DELETE FROM {table} WHERE id {_AMONG}", [game_ids])


@contextmanager
def open_store(folder: Path) -> Iterator[SqliteStore]:
    with lock_folder(folder), closing(SqliteStore(folder / FILE_NAME)) as store:
        yield store
