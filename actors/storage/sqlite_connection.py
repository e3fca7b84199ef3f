"""Runs transactions on the SQLite file in threads, one at a time on each connection."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio

from actors.storage import disk_space
from actors.storage.sqlite_file import LOG_BYTES, connect, explaining

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]


class Connection:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._turn, self._busy = trio.CapacityLimiter(1), threading.Lock()

    async def run(self, job: Job[T]) -> T:
        return await trio.to_thread.run_sync(
            self._transact, job, limiter=self._turn, abandon_on_cancel=True
        )

    def _transact(self, job: Job[T]) -> T:
        with self._busy, explaining("the store"), self._database:
            self._begin()
            return job(self._database)

    def _begin(self) -> None:
        self._database.execute("BEGIN")

    def close(self) -> None:
        if self._busy.acquire(timeout=1):  # A disk that hangs must not hang the exit.
            self._close()
            self._busy.release()

    def _close(self) -> None:
        self._database.close()


class Writer(Connection):
    def __init__(self, path: Path) -> None:
        super().__init__(connect(path, create=True))
        self._checkpointer = connect(path)
        self._folder, self._log = path.parent, Path(f"{path.resolve()}-wal")
        self._is_low = False

    async def add(self, job: Job[T]) -> T:
        """On a disk that is nearly full, this job may only reuse the file's free pages."""
        return await self.run(partial(self._add, job))

    async def repeat(self, step: Job[bool], *, adds: bool = False) -> None:
        """While it returns True. SQLite's lock has no queue, so the rests let other workers in."""
        while True:
            began = trio.current_time()
            if not await (self.add(step) if adds else self.run(step)):
                return
            await trio.sleep(2 * (trio.current_time() - began))

    def _add(self, job: Job[T], database: sqlite3.Connection) -> T:
        if not self._is_low:
            return job(database)
        (most,) = database.execute("PRAGMA max_page_count").fetchone()
        database.execute("PRAGMA max_page_count = 1")  # SQLite takes it as the present size.
        try:
            return job(database)
        finally:
            database.execute(f"PRAGMA max_page_count = {most}")

    def _begin(self) -> None:
        self._is_low = disk_space.is_low(self._folder)
        if self._is_low or (self._log.exists() and self._log.stat().st_size > LOG_BYTES):
            self._checkpoint()
        self._database.execute("BEGIN IMMEDIATE")

    def _checkpoint(self) -> None:
        """Under the write lock. SQLite's own checkpoints run without it, and before 3.51.3 a
        commit at that moment can corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        self._database.execute("BEGIN IMMEDIATE")
        with suppress(sqlite3.OperationalError):  # The log keeps all, and the write may still fit.
            self._checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        self._database.rollback()  # Only a later transaction can start the log afresh.

    def _close(self) -> None:
        self._checkpointer.close()
        super()._close()
