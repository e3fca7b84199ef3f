"""What only the SQLite store does. `test_stores.py` has what both do."""

import sqlite3
from contextlib import closing

import pytest

from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import open_store
from actors.storage.store import GameHeader, Query, StoreError, Write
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
