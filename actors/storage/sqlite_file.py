"""The SQLite file in a data folder: its schema, its lock, and copies of it."""

import fcntl
import os
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import trio

from actors.storage.formats import VERSION
from actors.storage.store import StoreError

T = TypeVar("T")
FILE_NAME = "tickhall.db"
_APPLICATION_ID = int.from_bytes(b"Tick")
_CACHE_KIB = 256  # The system caches the file too.
_SCHEMA = f"""
BEGIN;
CREATE TABLE games (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    epoch INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'live', ended_at REAL, result BLOB,
    history_bytes INTEGER NOT NULL DEFAULT 0, expired INTEGER NOT NULL DEFAULT 0,
    owner TEXT NOT NULL, house INTEGER NOT NULL
);
CREATE INDEX games_by_state ON games (state);
CREATE INDEX live_games ON games (owner, house) WHERE state = 'live';
CREATE INDEX games_with_history ON games (ended_at) WHERE history_bytes > 0;
CREATE TABLE records (id TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE snapshots (id TEXT PRIMARY KEY, position INTEGER NOT NULL, data BLOB NOT NULL);
-- No index: with one, each round would dirty a page for every game.
CREATE TABLE parts (row INTEGER PRIMARY KEY, id TEXT, position INTEGER, data BLOB);
CREATE TABLE chunks (id TEXT, position INTEGER, data BLOB NOT NULL, PRIMARY KEY (id, position));
CREATE TABLE documents (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE keys (key TEXT PRIMARY KEY, id TEXT NOT NULL);
CREATE INDEX keys_by_game ON keys (id);
CREATE TABLE nodes (id TEXT PRIMARY KEY, card BLOB NOT NULL, on_duty INTEGER NOT NULL DEFAULT 0);
CREATE TABLE claims (name TEXT PRIMARY KEY, value TEXT NOT NULL, expires_at REAL NOT NULL);
CREATE INDEX claims_by_age ON claims (expires_at);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@contextmanager
def explaining(subject: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"{subject}: {error}") from None
    except OSError as error:
        raise StoreError(f"{subject}: {error.strerror}") from None


@contextmanager
def lock_folder(folder: Path) -> Iterator[int]:
    """One server's lock, as a descriptor for its workers. It is free once all have died."""
    with explaining(f"cannot use the data folder {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"another server is using the data folder {folder} (see --data-dir)"
            raise StoreError(message) from None
        yield lock.fileno()


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    with explaining(path):
        if create:
            path.touch(mode=0o600)  # It holds bots' URLs.
        elif not path.is_file():
            raise StoreError(f"{path}: there is no such file")
        # Statements vary with the size of a batch, so a cache of them would only hold memory.
        database = sqlite3.connect(
            path, isolation_level=None, check_same_thread=False, cached_statements=0
        )
        try:
            _check_format(database, path, create)
            if create:
                database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = FULL")
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        except BaseException:
            database.close()
            raise
    return database


def _check_format(database: sqlite3.Connection, path: Path, create: bool) -> None:
    application, version, tables = database.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if create and not tables:
        database.executescript(_SCHEMA)
    elif application != _APPLICATION_ID:
        raise StoreError(f"{path} is not a Tickhall store")
    elif version > VERSION:
        raise StoreError(
            f"{path} is from a newer release (format {version}; this one reads {VERSION}):"
            " upgrade Tickhall"
        )


class Connection:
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


def copy_store(source: Path, target: Path) -> None:
    """One consistent moment of a store, in use or not. The target appears whole or not at all."""
    with closing(connect(source)) as database, explaining(f"cannot write {target}"):
        if target.exists() and target.samefile(source):
            raise StoreError(f"{target} is the store itself")
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            (draft := Path(scratch) / FILE_NAME).touch(mode=0o600)
            database.execute("VACUUM INTO ?", [str(draft)])
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(target)
