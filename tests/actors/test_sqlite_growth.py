"""The SQLite store's work does not grow with its history. It is counted in SQLite's own steps."""

import itertools
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from actors.runtime.lobby import KEEP_ALL
from actors.storage import sqlite_indexes, sqlite_results
from actors.storage.packing import pack
from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import open_store
from actors.storage.store import Query, Retention
from tests.actors.test_sqlite_store import sql
from tests.actors.writes import PLAYABLE, beat, begin, finish
from tests.samples import SAMPLES

RESULTS = 20_000
FEW_STEPS = RESULTS  # Any scan takes several steps for each row.
KINDS, STATES = (None, "tally", "rare", "absent"), (None, "ended", "finished", "failed")


def fill_a_released_store(folder, results):
    shutil.copy(SAMPLES / "1" / FILE_NAME, folder)
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        for table in ("games", "records", "snapshots", "parts", "chunks", "keys", "nodes"):
            database.execute(f"DELETE FROM {table}")
        database.executemany(
            "INSERT INTO games VALUES (?1, 'g' || ?1, iif(?1 % 97, 'tally', 'rare'), 1,"
            " iif(?1 % 89, 'finished', 'failed'), 4e9 + ?1, ?2, 10, 0, 'gone', 0)",
            [(number, pack(b"r")) for number in range(1, results + 1)],
        )
        claims = [(str(number),) for number in range(results)]
        database.executemany("INSERT INTO claims VALUES (?, '', 0)", claims)


@contextmanager
def counting_steps(store):
    steps = []
    databases = store._reader._database, store._writer._database
    for database in databases:
        database.set_progress_handler(lambda: steps.append(10), 10)
    yield steps
    for database in databases:
        database.set_progress_handler(None, 0)


def every_query(middle):
    for kind, state, newest, past in itertools.product(KINDS, STATES, (0, 1), (None, middle)):
        yield Query(kind=kind, state=state, newest_first=bool(newest), past=past, limit=20)


async def check_every_list(store, folder, middle):
    games = sql(folder, "SELECT number, kind, state FROM games WHERE state != 'live'")
    for query in every_query(middle):
        wanted = [
            number
            for number, kind, state in sorted(games, reverse=query.newest_first)
            if query.kind in (None, kind) and query.state in (None, "ended", state)
            if query.comes_next(number)
        ]
        assert [number for number, _ in await store.results(query)] == wanted[:20], query


@pytest.fixture
async def large(tmp_path):
    fill_a_released_store(tmp_path, RESULTS)
    with open_store(tmp_path) as store:
        await store.prune(KEEP_ALL)
        yield store


async def test_no_list_scans(large):
    for query in every_query(RESULTS // 2):
        with counting_steps(large) as steps:
            await large.results(query)
        assert sum(steps) < 2000, query


async def test_nothing_else_scans(large):
    registry, new = large.node_registry, RESULTS + 1
    for name, work in {
        "write": lambda: large.write([begin(new, keys=["k"]), begin(new + 1), finish(new + 2)]),
        "beat": lambda: beat(large, wants_to_lead=True),
        "owned": large.owned,
        "refused": lambda: large.refused([begin(new).header]),
        "locate": lambda: large.locate("k"),
        "release": lambda: large.release([f"g{new}"]),
        "waiting": large.waiting_kinds,
        "adopt": lambda: large.adopt(PLAYABLE),
        "house": large.adopt_house_games,
        "result": lambda: large.result("g5"),
        "history": lambda: large.history("g5"),
        "claim": lambda: registry.claim("name", "value", 60),
        "prune nothing": lambda: large.prune(KEEP_ALL),
        "prune replays": lambda: large.prune(Retention(1e9, 10 * RESULTS, RESULTS + 9)),
        "prune results": lambda: large.prune(Retention(1e9, 10 * RESULTS, RESULTS - 9)),
        "leave": registry.leave,
    }.items():
        with counting_steps(large) as steps:
            await work()
        assert sum(steps) < FEW_STEPS, name
    assert (await large.results(Query(limit=1)))[0][0] == 11


async def test_lists_and_totals_are_right_while_a_released_store_is_indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_indexes, "ROWS_A_TURN", 150)
    monkeypatch.setattr(sqlite_results, "ROWS_A_TURN", 150)
    fill_a_released_store(tmp_path, 400)
    sql(tmp_path, "UPDATE games SET state = 'live' WHERE number % 50 < 3")
    with open_store(tmp_path) as store:
        assert sql(tmp_path, "SELECT count(*) FROM results_by_kind") == [(0,)]
        for turn, more in enumerate([True, True, False]):
            assert await store._writer.run(sqlite_indexes.count_some) is more
            assert await store._writer.run(sqlite_indexes.index_some) is more
            # As a released worker would, on both sides of how far the index has come.
            ending = "UPDATE games SET state = 'finished', history_bytes = history_bytes + 7"
            sql(tmp_path, f"{ending} WHERE number % 50 = {turn}")
            sql(tmp_path, f"DELETE FROM games WHERE number % 50 = {10 + turn}")
            await check_every_list(store, tmp_path, 200)
    counted = sql(tmp_path, "SELECT count(*), sum(history_bytes) FROM games")
    assert sql(tmp_path, "SELECT results, history_bytes FROM totals") == counted
    assert sql(tmp_path, "SELECT count(*) FROM results_by_kind") == [counted[0][:1]]
    assert sql(tmp_path, "PRAGMA user_version") == [(1,)]
