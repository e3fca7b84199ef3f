"""What only the SQLite store does. `test_stores.py` has what both do."""

import os
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from actors.runtime.lobby import KEEP_ALL
from actors.storage import disk_space
from actors.storage.sqlite_file import FILE_NAME, LOG_BYTES, connect
from actors.storage.sqlite_pruning import prune_some
from actors.storage.sqlite_store import open_store
from actors.storage.store import GameHeader, Query, Retention, StoreError, Write
from tests.actors.writes import BIG, adopt_own, begin, finish, header


@pytest.fixture
def sqlite(tmp_path):
    with open_store(tmp_path) as store:
        yield store


def sql(folder, statement):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        return database.execute(statement).fetchall()


async def test_a_snapshot_clears_parts_and_a_result_clears_addresses(sqlite, tmp_path):
    await sqlite.write([begin(1, keys=["key k"])])
    await sqlite.write([Write(header(1), [(2, b"c")], [(0, b"chunk")], (2, b"newer"))])
    assert sql(tmp_path, "SELECT count(*) FROM parts") == [(1,)]
    await sqlite.write([finish(1)])
    for table in ("records", "snapshots", "parts", "keys"):
        assert sql(tmp_path, f"SELECT * FROM {table}") == []


async def test_a_clock_set_back_loses_no_game(sqlite):
    await sqlite.write([finish(1)])
    await sqlite.write([Write(GameHeader("twin", 1, "tally"), [], result=("finished", b"twin"))])
    assert await sqlite.results(Query()) == [(1, b"r1"), (2, b"twin")]


@pytest.mark.parametrize(
    ("damage", "cause", "snapshot", "parts"),
    [
        ("UPDATE parts SET data = x'00' WHERE position = 1 AND", "part 1 of", BIG, [b"a"]),
        ("DELETE FROM parts WHERE position = 0 AND", "part 0 of", BIG, []),
        ("UPDATE snapshots SET data = substr(data, 2) WHERE", "snapshot is damaged", b"", []),
        ("DELETE FROM records WHERE", "record is damaged", b"", []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_damage_is_named_and_stays_in_its_game(
    sqlite, tmp_path, damage, cause, snapshot, parts
):
    await sqlite.write([begin(1), begin(2)])
    sql(tmp_path, f"{damage} id = 'g1'")
    damaged, sound = await adopt_own(sqlite)
    assert cause in damaged.damage
    assert (damaged.snapshot, damaged.parts, sound.damage) == (snapshot, parts, "")


async def test_a_full_disk_is_an_error_and_the_same_write_works_later(sqlite):
    database = sqlite._writer._database
    database.execute("PRAGMA max_page_count = 1")
    writes = [begin(number) for number in range(1, 200)]
    with pytest.raises(StoreError, match="disk is full"):
        await sqlite.write(writes)
    database.execute("PRAGMA max_page_count = 100000")
    await sqlite.write(writes)
    assert [orphan.parts for orphan in await adopt_own(sqlite)] == [[b"a", b"b"]] * 199


def bulky(number):
    return Write(header(number), [], [(0, os.urandom(1 << 20))], (1, b""), None, ("finished", b"r"))


async def test_no_commit_can_meet_a_checkpoint_and_the_log_stays_short(sqlite, tmp_path):
    """SQLite's WAL-reset bug needs one connection to commit while another starts a checkpoint."""
    rivals = []

    def try_to_write(_):
        with closing(sqlite3.connect(tmp_path / FILE_NAME, timeout=0)) as rival:
            try:
                rivals.append(rival.execute("BEGIN IMMEDIATE"))
            except sqlite3.OperationalError as error:
                rivals.append(str(error))

    sqlite._writer._checkpointer.set_trace_callback(try_to_write)
    for number in range(1, 14):
        await sqlite.write([bulky(number)])
        assert (tmp_path / f"{FILE_NAME}-wal").stat().st_size < LOG_BYTES + (2 << 20)
    assert rivals == ["database is locked"] * 3


@pytest.mark.parametrize("create", [True, False])
def test_a_connection_flushes_the_drive_and_makes_no_checkpoint_by_itself(sqlite, tmp_path, create):
    with closing(connect(tmp_path / FILE_NAME, create=create)) as database:
        names = "fullfsync", "synchronous", "wal_autocheckpoint"
        assert [database.execute(f"PRAGMA {name}").fetchone()[0] for name in names] == [1, 2, 0]


def test_a_sqlite_that_is_too_old_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"has SQLite 3\.31\.1, and the store needs 3\.33"):
        connect(tmp_path / FILE_NAME, create=True)
    assert not list(tmp_path.iterdir())


async def test_on_a_nearly_full_disk_saves_use_only_what_pruning_frees(sqlite, monkeypatch):
    await sqlite.write([bulky(1), bulky(2)])
    monkeypatch.setattr(disk_space, "free_bytes", lambda _: 10 << 20)
    with pytest.raises(StoreError, match="disk is full"):
        await sqlite.write([bulky(3)])
    await sqlite.prune(Retention(0, 0, 9))
    await sqlite.write([bulky(3)])
    assert len(await sqlite.history("g3")) == 1


async def test_a_long_replay_is_pruned_in_turns_and_never_shown_in_part(sqlite, tmp_path):
    chunks = [(position, b"c") for position in range(600)]
    await sqlite.write([Write(header(1), [], chunks, (600, b""), None, ("finished", b"r"))])
    await sqlite._writer.run(partial(prune_some, Retention(0, 0, 9), 50))
    assert sql(tmp_path, "SELECT count(*) FROM chunks") == [(350,)]
    assert await sqlite.history("g1") is None
    await sqlite.prune(KEEP_ALL)
    assert sql(tmp_path, "SELECT count(*) FROM chunks") == [(0,)]
    assert sql(tmp_path, "SELECT results, history_bytes FROM totals") == [(1, 0)]
