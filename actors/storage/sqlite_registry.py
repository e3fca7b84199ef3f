"""The registry of the workers in one data folder. A worker is alive while it holds a lock."""

import fcntl
import math
import secrets
import sqlite3
import time
from functools import partial
from pathlib import Path

from actors.storage.formats import VERSION
from actors.storage.node_registry import ClusterState
from actors.storage.sqlite_connection import Connection, Writer
from actors.storage.sqlite_file import explaining

_EXPIRED_A_CLAIM = 20  # A whole day's may have expired, and saves would wait for them.


class SqliteRegistry:
    lease_s = math.inf
    format = VERSION

    def __init__(self, folder: Path, reader: Connection, writer: Writer) -> None:
        self.node_id = secrets.token_hex(6)
        self._locks, self._reader, self._writer = folder / "workers", reader, writer
        with explaining(self._locks):
            self._locks.mkdir(exist_ok=True)
            self._lock = (self._locks / self.node_id).open("a")
            fcntl.flock(self._lock, fcntl.LOCK_EX)

    def close(self) -> None:
        (self._locks / self.node_id).unlink(missing_ok=True)
        self._lock.close()

    async def beat(self, info: bytes, *, wants_to_lead: bool, evict: bool) -> ClusterState:
        """Most beats find nothing to change, and so write nothing."""
        cluster, dead = await self._reader.run(self._count)
        listed = cluster.members.get(self.node_id) == info
        lead_moves = cluster.leader == ("" if wants_to_lead else self.node_id)
        if listed and not lead_moves and not (evict and dead):
            return cluster
        return await self._writer.run(partial(self._change, info, wants_to_lead, evict))

    def _change(
        self, info: bytes, wants_to_lead: bool, evict: bool, database: sqlite3.Connection
    ) -> ClusterState:
        for node_id in self._count(database)[1] if evict else ():
            self._strike_off(node_id, database)
            (self._locks / node_id).unlink(missing_ok=True)
        database.execute(
            "REPLACE INTO nodes VALUES (:id, :card,"
            " :wants AND NOT EXISTS (SELECT 1 FROM nodes WHERE on_duty AND id != :id))",
            {"id": self.node_id, "card": info, "wants": wants_to_lead},
        )
        return self._count(database)[0]

    def _count(self, database: sqlite3.Connection) -> tuple[ClusterState, list[str]]:
        """Also returns the dead that are still listed, or still own games."""
        nodes = database.execute("SELECT id, card, on_duty FROM nodes ORDER BY id").fetchall()
        games = dict(
            database.execute(
                "SELECT owner, count(*) FROM games INDEXED BY live_games"
                " WHERE state = 'live' AND (owner != '' OR NOT house) GROUP BY owner"
            )
        )
        waiting = games.pop("", 0)
        dead = [one for one in {*games, *(node[0] for node in nodes)} if not self._is_alive(one)]
        members = {one: info for one, info, _ in nodes if one not in dead}
        loads = {one: games.get(one, 0) for one in members}
        leader = next((one for one, _, leads in nodes if leads), "")
        return ClusterState(members, loads, waiting, leader, VERSION), dead

    def _is_alive(self, node_id: str) -> bool:
        try:
            with (self._locks / node_id).open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return node_id == self.node_id
        except BlockingIOError:
            return True
        return False

    def _strike_off(self, node_id: str, database: sqlite3.Connection) -> None:
        database.execute("DELETE FROM nodes WHERE id = ?", [node_id])
        database.execute(
            "UPDATE games SET owner = '' WHERE state = 'live' AND owner = ?", [node_id]
        )

    async def leave(self) -> None:
        await self._writer.run(partial(self._strike_off, self.node_id))

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        def claim(database: sqlite3.Connection) -> str:
            database.execute(
                "DELETE FROM claims WHERE name IN (SELECT name FROM claims"
                " WHERE expires_at <= :now LIMIT :most) OR (name = :name AND +expires_at <= :now)",
                {"now": (now := time.time()), "most": _EXPIRED_A_CLAIM, "name": name},
            )
            database.execute(
                "INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", [name, value, now + keep_s]
            )
            query = "SELECT value FROM claims WHERE name = ?"
            return str(database.execute(query, [name]).fetchone()[0])

        # A start needs those that are kept for good, even on a full disk.
        return await (self._writer.run if math.isinf(keep_s) else self._writer.add)(claim)
