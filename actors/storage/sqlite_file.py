"""The SQLite file in a data folder: its schema, its lock, and copies of it."""

import fcntl
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from actors.storage import disk_space
from actors.storage.formats import VERSION
from actors.storage.sqlite_indexes import add_indexes
from actors.storage.store import StoreError

FILE_NAME = "tickhall.db"
LOG_BYTES = 4 << 20  # A longer write-ahead log is due for a checkpoint, and is then cut to this.
_OLDEST_SQLITE = (3, 33)  # For `UPDATE ... FROM`.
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
        _give_to_owner(folder, folder / "lock")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"another server is using the data folder {folder} (see --data-dir)"
            raise StoreError(message) from None
        yield lock.fileno()


def _give_to_owner(folder: Path, file: Path) -> None:
    """What root leaves in a service's folder must be the service's. A link could lead anywhere."""
    if os.geteuid() != 0 or (owner := folder.stat()).st_uid == 0:
        return
    # Root in a container may lack the right, and can use the file all the same.
    with suppress(OSError), open(file, "rb", opener=_open_no_link) as opened:
        if os.fstat(opened.fileno()).st_nlink == 1:
            os.fchown(opened.fileno(), owner.st_uid, owner.st_gid)


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW)


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """It makes no checkpoints until it closes: `sqlite_connection.Writer` does that."""
    with explaining(path):
        _check_sqlite()
        if create:
            disk_space.make_room_to_start(path.parent)
            path.touch(mode=0o600)  # It holds bots' URLs.
        elif not path.is_file():
            raise StoreError(f"{path}: there is no such file")
        # Statements vary with the size of a batch, so a cache of them would only hold memory.
        database = sqlite3.connect(
            path, isolation_level=None, check_same_thread=False, cached_statements=0
        )
        try:
            _prepare(database, path, create)
        except BaseException as error:
            database.close()
            if create and isinstance(error, sqlite3.OperationalError):
                _check_room(path)
            raise
    return database


def _prepare(database: sqlite3.Connection, path: Path, create: bool) -> None:
    database.execute("PRAGMA fullfsync = ON")  # On macOS, `fsync` leaves data in the drive's cache.
    database.execute("PRAGMA wal_autocheckpoint = 0")
    _check_format(database, path, create)
    database.execute("PRAGMA synchronous = FULL")
    database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    database.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")
    if create:
        database.execute("PRAGMA journal_mode = WAL")
        add_indexes(database)


def _check_sqlite() -> None:
    ours = f"this Python has SQLite {'.'.join(map(str, sqlite3.sqlite_version_info))}"
    advice = "use a newer Python or SQLite, or keep games in Redis (see --store)"
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(f"{ours}, and the store needs 3.33 or later: {advice}")
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("SELECT * FROM json_each('[]')")
        except sqlite3.OperationalError:
            raise StoreError(f"{ours}, built without its JSON functions: {advice}") from None


def _check_room(path: Path) -> None:
    """With no room for its shared memory, SQLite reports only an I/O error."""
    if disk_space.free_bytes(path.parent) < disk_space.MIB:
        needed = disk_space.START_BYTES // disk_space.MIB
        raise StoreError(f"{path}: the disk is full; free {needed} MiB of it to start")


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


def copy_store(source: Path, target: Path, *, for_folders_owner: bool = False) -> None:
    """One consistent moment of a store, in use or not. The target appears whole or not at all."""
    with closing(connect(source)) as database, explaining(f"cannot write {target}"):
        if target.exists() and target.samefile(source):
            raise StoreError(f"{target} is the store itself")
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            (draft := Path(scratch) / FILE_NAME).touch(mode=0o600)
            database.execute("VACUUM INTO ?", [str(draft)])
            if for_folders_owner:
                _give_to_owner(target.parent, draft)
            _flush(draft)
            draft.replace(target)
        with suppress(OSError):  # Not every file system can flush a folder.
            _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if hasattr(fcntl, "F_FULLFSYNC"):
            with suppress(OSError):  # Network file systems refuse it.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
