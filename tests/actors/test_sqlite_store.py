import sqlite3
from contextlib import closing

import pytest

from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import SqliteStore, open_store
from actors.storage.store import Orphan, Query, Retention, StoreError, Title, Write

BIG = bytes(range(256)) * 20
FOR_EVER = 10**9


@pytest.fixture
def sqlite(tmp_path):
    with open_store(tmp_path) as store:
        yield store


def sql(folder, statement):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        return database.execute(statement).fetchall()


def title(number, kind="tally", epoch=1):
    return Title(f"g{number}", number, kind, epoch)


def begin(number, kind="tally"):
    return Write(title(number, kind), [(0, b"a"), (1, b"b")], (), (0, BIG), b"record")


def finish(number, state="finished", kind="tally"):
    return Write(
        title(number, kind), [], [(0, b"c" * 500)], (1, b""), None, (state, b"r%d" % number)
    )


async def test_a_live_game_comes_back_from_its_last_snapshot(sqlite, tmp_path):
    await sqlite.write([begin(1), begin(2)])
    later = Write(title(1), [(2, b"c")], [(0, b"chunk")], (2, b"newer"))
    for _ in range(2):
        await sqlite.write([later, Write(title(2), [(2, b"z")])])
    assert await sqlite.adopt() == [
        Orphan(title(1, epoch=2), b"record", 2, b"newer", [b"c"]),
        Orphan(title(2, epoch=2), b"record", 0, BIG, [b"a", b"b", b"z"]),
    ]
    assert sql(tmp_path, "SELECT count(*) FROM parts WHERE id = 'g1'") == [(1,)]


async def test_writes_from_an_older_epoch_are_refused_and_the_rest_are_made(sqlite, tmp_path):
    await sqlite.write([begin(1)])
    with closing(SqliteStore(tmp_path / FILE_NAME)) as successor:
        await successor.adopt()
        assert await sqlite.write([finish(1), finish(2)]) == {"g1"}
        assert await successor.write([Write(title(1, epoch=2), [(2, b"c")])]) == set()
    assert [await sqlite.result(name) for name in ("g1", "g2")] == [None, b"r2"]


async def test_a_result_is_final_and_takes_the_addresses_with_it(sqlite, tmp_path):
    await sqlite.write([begin(1)])
    for state in ("finished", "failed"):
        assert await sqlite.write([finish(1, state)]) == set()
    assert await sqlite.results(Query(state="finished")) == [(1, b"r1")]
    assert (await sqlite.adopt(), await sqlite.history("g1")) == ([], [b"c" * 500])
    for table in ("records", "snapshots", "parts"):
        assert sql(tmp_path, f"SELECT * FROM {table}") == []


async def test_results_are_filtered_and_paged(sqlite):
    await sqlite.write([finish(1), begin(2), finish(3, "failed"), finish(4, kind="x"), finish(5)])
    for query, numbers in [
        (Query(), [1, 3, 4, 5]),
        (Query(past=1, limit=2), [3, 4]),
        (Query(kind="tally", state="finished"), [1, 5]),
        (Query(state="ended", newest_first=True, past=5, limit=2), [4, 3]),
    ]:
        assert [number for number, _ in await sqlite.results(query)] == numbers


async def test_a_clock_set_back_loses_no_game(sqlite):
    await sqlite.write([finish(1)])
    await sqlite.write([Write(Title("twin", 1, "tally"), [], result=("finished", b"twin"))])
    assert await sqlite.results(Query()) == [(1, b"r1"), (2, b"twin")]


@pytest.mark.parametrize(
    ("retention", "replays", "results"),
    [
        (Retention(FOR_EVER, FOR_EVER, 9), [1, 2, 3], [1, 2, 3]),
        (Retention(0, FOR_EVER, 9), [], [1, 2, 3]),
        (Retention(FOR_EVER, 1600, 9), [2, 3], [1, 2, 3]),
        (Retention(FOR_EVER, FOR_EVER, 1), [3], [3]),
    ],
)
async def test_retention_keeps_results_and_live_games(sqlite, retention, replays, results):
    await sqlite.write([Write(title(4), [], [(0, b"c" * 500)], (1, b"live"), b"record")])
    for number in (1, 2, 3):
        await sqlite.write([finish(number)])
    await sqlite.prune(retention)
    assert [number for number in (1, 2, 3) if await sqlite.history(f"g{number}")] == replays
    assert [number for number, _ in await sqlite.results(Query())] == results
    await sqlite.write([Write(title(4), [], [(1, b"end")], (2, b""), None, ("finished", b"r"))])
    assert len(await sqlite.history("g4")) == 2


async def test_a_game_without_end_gives_up_its_replay_and_not_the_disk(sqlite, tmp_path):
    for position in range(3):
        await sqlite.write(
            [Write(title(1), [], [(position, BIG)], (position + 1, b"s"), b"record")]
        )
        await sqlite.prune(Retention(FOR_EVER, 100, 9))
    assert sql(tmp_path, "SELECT * FROM chunks") == []
    assert (await sqlite.adopt())[0].snapshot == b"s"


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
    damaged, sound = await sqlite.adopt()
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
    assert [orphan.parts for orphan in await sqlite.adopt()] == [[b"a", b"b"]] * 199
