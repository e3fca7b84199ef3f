"""The store in a data folder. Its work is done in threads, and reads never wait for a write.

A batch is a few large statements, and not one for each game: every statement hands the
interpreter's lock back and forth with the thread that runs the games.
"""

import itertools
import json
import sqlite3
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import trio
from msgspec.structs import asdict

from actors.storage.sqlite_file import FILE_NAME, connect, explaining, lock_folder
from actors.storage.store import Orphan, Query, Retention, StoreError, Title, Write

T = TypeVar("T")
_ROWS_A_STATEMENT = 1000
_PRUNED_A_TURN = 200  # So that a round of writes never waits long.
_AMONG = "IN (SELECT value FROM json_each(?))"
_PLAIN, _DEFLATED = b"\0", b"\1"


def _pack(data: bytes) -> bytes:
    """A checksum, a flag, and the data."""
    body = _DEFLATED + zlib.compress(data, 1) if len(data) > 1000 else _PLAIN + data
    return zlib.crc32(body).to_bytes(4) + body


def _unpack(blob: object, what: str) -> bytes:
    if not isinstance(blob, bytes) or zlib.crc32(blob[4:]).to_bytes(4) != blob[:4] or not blob[4:]:
        raise StoreError(f"{what} is damaged")
    return zlib.decompress(blob[5:]) if blob[4:5] == _DEFLATED else blob[5:]


class _Connection:
    """Runs one transaction at a time, in a thread."""

    def __init__(self, database: sqlite3.Connection, begin: str) -> None:
        self._database, self._begin = database, begin
        self._turn, self._busy = trio.CapacityLimiter(1), threading.Lock()

    async def run(self, job: Callable[[sqlite3.Connection], T]) -> T:
        return await trio.to_thread.run_sync(
            self._transact, job, limiter=self._turn, abandon_on_cancel=True
        )

    def _transact(self, job: Callable[[sqlite3.Connection], T]) -> T:
        with self._busy, explaining("the store"), self._database:
            self._database.execute(self._begin)
            return job(self._database)

    def close(self) -> None:
        if self._busy.acquire(timeout=1):  # A disk that hangs must not hang the exit.
            self._database.close()
            self._busy.release()


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._writer = _Connection(connect(path, create=True), "BEGIN IMMEDIATE")
        self._reader = _Connection(connect(path), "BEGIN")
        self._part_rows: defaultdict[str, list[int]] = defaultdict(list)  # In place of an index.

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    async def adopt(self) -> list[Orphan]:
        """We hold the folder's lock, so every earlier owner is gone."""
        return await self._writer.run(self._adopt)

    def _adopt(self, database: sqlite3.Connection) -> list[Orphan]:
        database.execute("UPDATE games SET epoch = epoch + 1 WHERE state = 'live'")
        database.execute("DELETE FROM parts WHERE id NOT IN (SELECT id FROM snapshots)")
        parts: defaultdict[str, dict[int, object]] = defaultdict(dict)
        for row, game_id, position, blob in database.execute("SELECT * FROM parts"):
            self._part_rows[game_id].append(row)
            parts[game_id][position] = blob
        games = database.execute(
            "SELECT id, number, kind, epoch, records.data, position, snapshots.data FROM games"
            " LEFT JOIN records USING (id) LEFT JOIN snapshots USING (id)"
            " WHERE state = 'live' ORDER BY number"
        )
        return [
            _orphan(Title(*game[:4]), game[4], game[5], game[6], parts[game[0]]) for game in games
        ]

    async def write(self, writes: Sequence[Write]) -> set[str]:
        refused, stale, added = await self._writer.run(lambda one: self._write(one, writes))
        for game_id in stale:
            self._part_rows.pop(game_id, None)
        for row, game_id, _, _ in added:
            self._part_rows[game_id].append(row)
        return refused

    def _write(
        self, database: sqlite3.Connection, writes: Sequence[Write]
    ) -> tuple[set[str], list[str], list[tuple[int, str, int, bytes]]]:
        writes, refused = _admit(database, writes)
        stale = [one.title.id for one in writes if one.snapshot or one.result]
        if rows := [row for game_id in stale for row in self._part_rows.get(game_id, ())]:
            database.execute(f"DELETE FROM parts WHERE row {_AMONG}", [json.dumps(rows)])
        live = [one for one in writes if one.result is None]
        (last_row,) = database.execute("SELECT ifnull(max(row), 0) FROM parts").fetchone()
        numbers = itertools.count(last_row + 1)
        parts = [
            (next(numbers), one.title.id, position, _pack(part))
            for one in live
            for position, part in one.parts
        ]
        _put(database, "parts", parts)
        _put(database, "records", [(one.title.id, _pack(one.record)) for one in live if one.record])
        snapshots = [(one.title.id, *one.snapshot) for one in live if one.snapshot]
        _put(database, "snapshots", [(*key, _pack(data)) for *key, data in snapshots])
        _add_chunks(database, writes)
        _end_games(database, writes)
        return refused, stale, parts

    async def result(self, game_id: str) -> bytes | None:
        rows = await self._select("result FROM games WHERE id = ? AND state != 'live'", game_id)
        return _unpack(rows[0][0], "the game's result") if rows else None

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        past, order, edge = ("<", "DESC", 2**63 - 1) if query.newest_first else (">", "ASC", 0)
        state = None if query.state == "ended" else query.state
        rows = await self._select(
            f"number, result FROM games WHERE number {past} ? AND kind = ifnull(?, kind)"
            f" AND state {'=' if state else '!='} ? ORDER BY number {order} LIMIT ?",
            *(edge if query.past is None else query.past, query.kind, state or "live", query.limit),
        )
        return [(number, _unpack_or_nothing(blob)) for number, blob in rows]

    async def history(self, game_id: str) -> list[bytes] | None:
        query = (
            "SELECT data FROM chunks JOIN games USING (id)"
            " WHERE id = ? AND state != 'live' AND NOT expired ORDER BY position"
        )

        def read(database: sqlite3.Connection) -> list[bytes]:
            rows = database.execute(query, [game_id])
            return [_unpack(blob, "the game's history") for (blob,) in rows]

        return await self._reader.run(read) or None

    async def documents(self, prefix: str) -> dict[str, bytes]:
        query = "name, data FROM documents WHERE name >= ? AND name < ? ORDER BY name"
        rows = await self._select(query, prefix, prefix + chr(0x10FFFF))
        return {name: _unpack(blob, f"the stored {name}") for name, blob in rows}

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        def write(database: sqlite3.Connection) -> None:
            kept = [(name, _pack(data)) for name, data in changes.items() if data is not None]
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


def _unpack_or_nothing(blob: object) -> bytes:
    try:
        return _unpack(blob, "")
    except StoreError:
        return b""


def _orphan(
    title: Title, record: object, position: int, snapshot: object, parts: dict[int, object]
) -> Orphan:
    orphan = Orphan(title)
    try:
        orphan.record = _unpack(record, "its record")
        orphan.position, orphan.snapshot = position, _unpack(snapshot, "its snapshot")
        for at in range(position, position + len(parts)):
            orphan.parts.append(_unpack(parts.get(at), f"part {at} of its journal"))
    except StoreError as error:
        orphan.damage = str(error)
    return orphan


def _admit(database: sqlite3.Connection, writes: Sequence[Write]) -> tuple[list[Write], set[str]]:
    """Enters new games. Returns the writes to make, and the games that are not ours."""
    (found,) = database.execute(
        "SELECT json_group_object(id, iif(state = 'live', epoch, -epoch))"
        f" FROM games WHERE id {_AMONG}",
        [json.dumps([one.title.id for one in writes])],
    ).fetchone()
    epochs = json.loads(found)  # Negative once the game has ended.
    admitted, refused = [], set()
    for write in writes:
        title = write.title
        if title.id not in epochs:
            # Numbers come from the clock. If it was set back and one is taken, SQLite picks.
            database.execute(
                "INSERT INTO games (number, id, kind, epoch) VALUES"
                " (nullif(:number, (SELECT number FROM games WHERE number = :number)),"
                " :id, :kind, :epoch)",
                asdict(title),
            )
        if (epoch := epochs.get(title.id, title.epoch)) == title.epoch:
            admitted.append(write)
        elif epoch != -title.epoch:
            refused.add(title.id)
    return admitted, refused


def _put(database: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        places = ",".join([f"({','.join('?' * len(rows[0]))})"] * len(some))
        database.execute(f"REPLACE INTO {table} VALUES {places}", [*itertools.chain(*some)])


def _add_chunks(database: sqlite3.Connection, writes: Sequence[Write]) -> None:
    chunks = [(one.title.id, at, _pack(chunk)) for one in writes for at, chunk in one.chunks]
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
    ended = [(one.title.id, *one.result) for one in writes if one.result]
    if ended:
        database.executemany(
            "UPDATE games SET state = ?, result = ?, ended_at = ? WHERE id = ?",
            [(state, _pack(result), time.time(), game_id) for game_id, state, result in ended],
        )
        for table in ("records", "snapshots"):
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
    with lock_folder(folder):
        store = SqliteStore(folder / FILE_NAME)
        try:
            yield store
        finally:
            store.close()
