"""The store in a data folder. Its work is done in threads, and reads never wait for a write.

A batch is a few large statements, and not one for each game: every statement hands the
interpreter's lock back and forth with the thread that runs the games.
"""

import itertools
import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from actors.storage.node_registry import OTHER_LEADER
from actors.storage.packing import pack, unpack, unpack_or_nothing, unpack_orphan
from actors.storage.sqlite_file import FILE_NAME, Connection, connect, lock_folder
from actors.storage.sqlite_registry import SqliteRegistry
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Query,
    Retention,
    StoreError,
    Write,
)

_ROWS_A_STATEMENT = 1000
_PRUNED_A_TURN = 200  # So that a round of writes never waits long.
_AMONG = "IN (SELECT value FROM json_each(?))"
_WAITING = "owner = '' AND NOT house"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._writer = Connection(connect(path, create=True), "BEGIN IMMEDIATE")
        self._reader = Connection(connect(path), "BEGIN")
        self._part_rows: defaultdict[str, list[int]] = defaultdict(list)  # In place of an index.
        self.node_registry = SqliteRegistry(path.parent, self._reader, self._writer)
        self._me = self.node_registry.node_id

    def close(self) -> None:
        self._reader.close()
        self._writer.close()
        self.node_registry.close()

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
        self._part_rows.update({game_id: [] for game_id in parts})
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

    async def locate(self, id_or_key: str) -> Location | None:
        rows = await self._select(
            "id, owner, kind FROM games WHERE +state = 'live'"
            " AND id = ifnull((SELECT id FROM keys WHERE key = ?), ?)",
            *(id_or_key, id_or_key),
        )
        return Location(*rows[0]) if rows else None

    async def write(self, writes: Sequence[Write]) -> set[str]:
        refused, stale, added = await self._writer.run(lambda one: self._write(one, writes))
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
        past, order, edge = ("<", "DESC", 2**63 - 1) if query.newest_first else (">", "ASC", 0)
        state = None if query.state == "ended" else query.state
        rows = await self._select(
            f"number, result FROM games WHERE number {past} ? AND kind = ifnull(?, kind)"
            f" AND state {'=' if state else '!='} ? ORDER BY number {order} LIMIT ?",
            *(edge if query.past is None else query.past, query.kind, state or "live", query.limit),
        )
        return [(number, unpack_or_nothing(blob)) for number, blob in rows]

    async def history(self, game_id: str) -> list[bytes] | None:
        query = (
            "SELECT data FROM chunks JOIN games USING (id)"
            " WHERE id = ? AND state != 'live' AND NOT expired ORDER BY position"
        )

        def read(database: sqlite3.Connection) -> list[bytes]:
            rows = database.execute(query, [game_id])
            return [unpack(blob, "the game's history") for (blob,) in rows]

        return await self._reader.run(read) or None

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

        await self._writer.run(write)

    async def _select(self, query: str, *values: object) -> list[Any]:
        return await self._reader.run(lambda one: one.execute(f"SELECT {query}", values).fetchall())

    async def prune(self, retention: Retention) -> None:
        doomed = await self._reader.run(lambda database: _expiring(database, retention))
        for start in range(0, len(doomed), _PRUNED_A_TURN):
            await self._forget(doomed[start : start + _PRUNED_A_TURN], results=False)
        query = "id FROM games WHERE state != 'live' ORDER BY number DESC LIMIT -1 OFFSET ?"
        doomed = [game_id for (game_id,) in await self._select(query, retention.results)]
        for start in range(0, len(doomed), _PRUNED_A_TURN):
            await self._forget(doomed[start : start + _PRUNED_A_TURN], results=True)

    async def _forget(self, game_ids: list[str], *, results: bool) -> None:
        def forget(database: sqlite3.Connection) -> None:
            change = (
                "DELETE FROM games" if results else "UPDATE games SET history_bytes=0, expired=1"
            )
            for statement in ("DELETE FROM chunks", change):
                database.execute(f"{statement} WHERE id {_AMONG}", [json.dumps(game_ids)])

        await self._writer.run(forget)


def _another_leads(database: sqlite3.Connection, me: str) -> bool:
    return bool(database.execute("SELECT 1 FROM nodes WHERE on_duty AND id != ?", [me]).fetchall())


def _admit(
    database: sqlite3.Connection, writes: Sequence[Write], me: str
) -> tuple[list[Write], set[str]]:
    """Enters new games. Returns the writes to make, and the games that are not ours."""
    (found,) = database.execute(
        "SELECT json_group_object(id, (owner = ?) * iif(state = 'live', epoch, -epoch))"
        f" FROM games WHERE id {_AMONG}",
        [me, json.dumps([one.header.id for one in writes])],
    ).fetchone()
    epochs = json.loads(found)  # Zero if it is another's, and negative once it has ended.
    admitted, refused = [], set()
    for write in writes:
        header = write.header
        if header.id not in epochs and not (header.house and _another_leads(database, me)):
            # Numbers come from the clock. If it was set back and one is taken, SQLite picks.
            database.execute(
                "INSERT INTO games (number, id, kind, epoch, owner, house) VALUES"
                " (nullif(:number, (SELECT number FROM games WHERE number = :number)),"
                " :id, :kind, :epoch, :owner, :house)",
                {**asdict(header), "owner": me},
            )
            epochs[header.id] = header.epoch
        if (epoch := epochs.get(header.id)) == header.epoch:
            admitted.append(write)
        elif epoch != -header.epoch:
            refused.add(header.id)
    return admitted, refused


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
        database.executemany(
            "UPDATE games SET state = ?, result = ?, ended_at = ? WHERE id = ?",
            [(state, pack(result), time.time(), game_id) for game_id, state, result in ended],
        )
        for table in ("records", "snapshots", "keys"):
            game_ids = json.dumps([game_id for game_id, _, _ in ended])
            database.execute(f"DELETE FROM {table} WHERE id {_AMONG}", [game_ids])


def _expiring(database: sqlite3.Connection, retention: Retention) -> list[str]:
    """The too old, then the oldest, and as a last resort the longest games still being played."""
    games = database.execute(
        "SELECT id, history_bytes, ended_at, expired FROM games WHERE history_bytes > 0"
        " ORDER BY ended_at NULLS LAST, history_bytes DESC"
    ).fetchall()
    excess = sum(size for _, size, _, _ in games) - retention.replay_bytes
    oldest, doomed = time.time() - retention.replay_age_s, []
    for game_id, size, ended_at, expired in games:
        if excess > 0 or expired or (ended_at is not None and ended_at <= oldest):
            doomed.append(game_id)
            excess -= size
    return doomed


@contextmanager
def open_store(folder: Path) -> Iterator[SqliteStore]:
    with lock_folder(folder), closing(SqliteStore(folder / FILE_NAME)) as store:
        yield store
