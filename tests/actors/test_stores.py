"""The same tests for both stores. Each store object is one node's view."""

import math
import time
from contextlib import AsyncExitStack, ExitStack, closing
from functools import cache

import pytest
import trio

from actors.storage.redis.store import open_redis_store
from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import SqliteStore
from actors.storage.store import (
    Location,
    Orphan,
    Playable,
    Query,
    ReplayCursor,
    Retention,
    StoreError,
    Write,
)
from actors.storage.table import LOG, MOST_ROWS, Span
from tests.actors.writes import BIG, PLAYABLE, adopt_own, beat, beat_until, begin, finish, header
from tests.support.redis import RedisCluster

FOR_EVER = 10**9


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(
            lambda program: stack.enter_context(
                RedisCluster(tmp_path_factory.mktemp("cluster"), program=program)
            )
        )


@pytest.fixture(
    params=[
        "sqlite",
        "redis",
        pytest.param("redis-server cluster", marks=pytest.mark.long),
        pytest.param("valkey-server cluster", marks=pytest.mark.long),
    ]
)
def place(request, tmp_path, clusters):
    if request.param.endswith("cluster"):
        cluster = clusters(request.param.split()[0])
        for primary in cluster.primaries:
            primary.say("FLUSHALL")
        return cluster.url
    return request.getfixturevalue("redis").url if request.param == "redis" else tmp_path


@pytest.fixture
async def nodes(place):
    async with AsyncExitStack() as stack:
        if isinstance(place, str):
            yield [await stack.enter_async_context(open_redis_store(place, 60)) for _ in "ab"]
        else:
            yield [stack.enter_context(closing(SqliteStore(place / FILE_NAME))) for _ in "ab"]


@pytest.fixture
def ours(nodes):
    return nodes[0]


@pytest.fixture
def theirs(nodes):
    return nodes[1]


async def die(store):
    """It frees nothing: its lock goes, or its lease runs out."""
    if isinstance(store, SqliteStore):
        store.node_registry.close()
    else:
        store.node_registry.lease_s = 0
        await beat(store, wants_to_lead=True, evict=False)


async def test_a_live_game_comes_back_from_its_last_snapshot(ours):
    await ours.write([begin(1), begin(2)])
    later = Write(header(1), [(2, b"c")], [(0, b"chunk")], (2, b"newer"))
    for _ in range(2):
        await ours.write([later, Write(header(2), [(2, b"z")])])
    assert await adopt_own(ours) == [
        Orphan(header(1, epoch=2), b"record", 2, b"newer", [b"c"]),
        Orphan(header(2, epoch=2), b"record", 0, BIG, [b"a", b"b", b"z"]),
    ]


async def test_a_live_nodes_games_stay_its_own(ours, theirs):
    await ours.write([begin(1)])
    await beat(ours)
    cluster = await beat(theirs, info=b"other")
    assert {(one, info, cluster.loads[one]) for one, info in cluster.members.items()} == {
        (ours.node_registry.node_id, b"card", 1),
        (theirs.node_registry.node_id, b"other", 0),
    }
    assert (cluster.waiting, await theirs.adopt(PLAYABLE)) == (0, [])
    assert await theirs.write([begin(1)]) == {"g1"}


async def test_a_dead_nodes_games_and_duty_wait_until_it_is_buried(ours, theirs):
    await beat(ours, wants_to_lead=True)
    await ours.write([begin(number) for number in (1, 2, 3)])
    await die(ours)
    cluster = await beat(theirs, wants_to_lead=True, evict=False)
    assert (len(cluster.members), cluster.waiting, cluster.leader) == (
        1,
        0,
        ours.node_registry.node_id,
    )
    assert (await beat(theirs, wants_to_lead=True)).leader == theirs.node_registry.node_id
    await beat_until(theirs, lambda cluster: cluster.waiting == 3, wants_to_lead=True)
    assert [len(await theirs.adopt(PLAYABLE, 2)) for _ in range(3)] == [2, 1, 0]
    assert await theirs.owned() == {"g1", "g2", "g3"}


async def test_writes_from_an_older_epoch_are_refused_and_the_rest_are_made(ours, theirs):
    await ours.write([begin(1)])
    await ours.release(["g1"])
    assert await ours.write([Write(header(1), [(2, b"late")])]) == {"g1"}
    await theirs.adopt(PLAYABLE)
    assert await ours.write([finish(1), finish(2)]) == {"g1"}
    assert await theirs.write([Write(header(1, epoch=2), [(2, b"c")])]) == set()
    await theirs.release(["g1"])
    (orphan,) = await ours.adopt(PLAYABLE)
    assert (orphan.header.epoch, orphan.parts) == (3, [b"a", b"b", b"c"])
    assert await ours.write([finish(1)]) == {"g1"}
    assert (await ours.result("g1"), await ours.result("g2")) == (None, b"r2")


async def test_only_its_owner_can_release_a_game(ours, theirs):
    await ours.write([begin(1)])
    await theirs.release(["g1", "unknown"])
    assert (await ours.owned(), await theirs.adopt(PLAYABLE)) == ({"g1"}, [])


async def test_a_live_game_is_found_by_its_id_or_a_seat_key(ours, theirs):
    await ours.write([begin(1, keys=["key k"])])
    for name in ("g1", "key k"):
        assert await theirs.locate(name) == Location("g1", ours.node_registry.node_id, "tally")
    await ours.release(["g1"])
    assert await theirs.locate("key k") == Location("g1", "", "tally")
    await ours.adopt(PLAYABLE)
    await ours.write([finish(1, epoch=2)])
    assert [await theirs.locate(name) for name in ("g1", "key k", "never")] == [None] * 3


async def test_the_houses_games_and_documents_go_with_the_duty(ours, theirs):
    await beat(ours, wants_to_lead=True)
    await ours.write([begin(1, house=True)])
    assert (await beat(theirs, wants_to_lead=True)).leader == ours.node_registry.node_id
    assert await theirs.adopt_house_games() == []
    assert await theirs.write([begin(2, house=True)]) == {"g2"}
    with pytest.raises(StoreError, match="another node has taken over"):
        await theirs.write_documents({"a": b"1"})
    await ours.node_registry.leave()
    assert ((await beat(theirs, wants_to_lead=True)).waiting, await theirs.adopt(PLAYABLE)) == (
        0,
        [],
    )
    assert [one.header for one in await theirs.adopt_house_games()] == [
        header(1, epoch=2, house=True)
    ]
    assert (await beat(theirs, wants_to_lead=False)).leader == ""


async def test_documents_are_read_by_prefix_and_deleted(ours, theirs):
    many = {f"bot/{number:03}": BIG for number in range(300)}
    await ours.write_documents({**many, "bot/é": b"", "bots": b"x", "match/1": b"y"})
    await ours.write_documents({"bot/000": None, "match/1": b"z"})
    assert list(await theirs.documents("bot/")) == [*list(many)[1:], "bot/é"]
    assert await theirs.documents("m") == {"match/1": b"z"}


async def test_the_first_claim_stands_until_it_expires(ours, theirs):
    assert await ours.node_registry.claim("kept", "one", math.inf) == "one"
    await ours.node_registry.claim("brief", "one", 0.01)
    await trio.sleep(0.05)
    assert [await theirs.node_registry.claim(name, "two", 60) for name in ("kept", "brief")] == [
        "one",
        "two",
    ]


async def test_a_result_is_final(ours):
    await ours.write([begin(1)])
    for state in ("finished", "failed"):
        assert await ours.write([finish(1, state)]) == set()
    assert await ours.results(Query(state="finished")) == [(1, b"r1")]
    assert (await adopt_own(ours), await ours.history("g1")) == ([], [b"c" * 500])


async def test_results_are_filtered_and_paged(ours):
    large = 1_800_000_000_000_001
    await ours.write([finish(1), begin(2), finish(3, "failed"), finish(4, kind="x"), finish(large)])
    for query, numbers in [
        (Query(), [1, 3, 4, large]),
        (Query(past=1, limit=2), [3, 4]),
        (Query(past=large - 1), [large]),
        (Query(kind="tally", state="finished"), [1, large]),
        (Query(state="ended", newest_first=True, past=large, limit=2), [4, 3]),
    ]:
        assert [number for number, _ in await ours.results(query)] == numbers


@pytest.mark.parametrize(
    ("retention", "replays", "results"),
    [
        (Retention(math.inf, FOR_EVER, 9), [1, 2, 3], [1, 2, 3]),
        (Retention(0, FOR_EVER, 9), [], [1, 2, 3]),
        (Retention(FOR_EVER, 1600, 9), [2, 3], [1, 2, 3]),
        (Retention(FOR_EVER, FOR_EVER, 1), [3], [3]),
    ],
)
async def test_retention_keeps_results_and_live_games(ours, retention, replays, results):
    await ours.write([Write(header(4), [], [(0, b"c" * 500)], (1, b"live"), b"record")])
    for number in (1, 2, 3):
        await ours.write([finish(number)])
    await ours.prune(retention)
    assert [number for number in (1, 2, 3) if await ours.history(f"g{number}")] == replays
    assert [number for number, _ in await ours.results(Query())] == results
    await ours.write([Write(header(4), [], [(1, b"end")], (2, b""), None, ("finished", b"r"))])
    assert len(await ours.history("g4")) == 2


async def test_a_game_without_end_gives_up_its_replay_and_not_the_disk(ours):
    for position in range(3):
        await ours.write([Write(header(1), [], [(position, BIG)], (position + 1, b"s"), b"record")])
        await ours.prune(Retention(FOR_EVER, 100, 9))
    assert (await adopt_own(ours))[0].snapshot == b"s"
    await ours.write([finish(1, epoch=2)])
    assert (await ours.result("g1"), await ours.history("g1")) == (b"r1", None)


async def test_a_large_batch_is_stored_whole(ours):
    assert await ours.write([begin(number) for number in range(1, 1101)]) == set()
    assert [orphan.header.number for orphan in await adopt_own(ours)] == list(range(1, 1101))


async def test_games_that_a_node_cannot_play_are_left_as_they_are(ours, theirs):
    await ours.write([begin(number, kind="absent") for number in range(600)])
    await ours.write([begin(600), begin(601), begin(602)])
    await ours.node_registry.leave()
    adopted = await theirs.adopt(Playable(["tally"], ["g601"]), 250)
    assert [orphan.header.id for orphan in adopted] == ["g600", "g602"]
    assert await theirs.waiting_kinds() == {"absent": 600, "tally": 1}
    later = await theirs.adopt(Playable(["absent"]))
    assert [orphan.header.epoch for orphan in later] == [2] * 600


async def test_it_tells_without_a_write_which_games_a_write_would_refuse(ours, theirs):
    await beat(theirs, wants_to_lead=True)
    await ours.write([begin(1), begin(2), begin(3), finish(4)])
    await ours.release(["g2"])
    await theirs.adopt(PLAYABLE)
    await ours.release(["g3"])
    writes = [*map(begin, range(1, 6)), begin(6, house=True)]
    told = await ours.refused([one.header for one in writes])
    assert told == await ours.write(writes) == {"g2", "g3", "g6"}


async def test_a_result_is_listed_until_it_has_been_announced(ours, theirs):
    await ours.write([begin(number) for number in (1, 2, 3)])
    await ours.write([finish(1), finish(2)])
    assert sorted(await theirs.unannounced(10)) == ["g1", "g2"]
    assert len(await theirs.unannounced(1)) == 1
    await theirs.announced(["g1"])
    await ours.write([finish(1)])
    assert await ours.unannounced(10) == ["g2"]


async def test_rows_are_read_by_ranges_of_their_names(ours, theirs):
    rows = {"a/1": b"", "a/2": BIG, "a/é": b"\0", "a/\U0001f600": b"x", "a0": b"y", "b/1": b"z"}
    assert await ours.table("some").commit(rows)
    table, under_a = theirs.table("some"), Span.of("a/")
    assert await table.scan(under_a, 10) == list(rows.items())[:4]
    assert await table.scan(under_a.after("a/1"), 1) == [("a/2", BIG)]
    assert await table.scan(under_a.before("a/é"), 5, backwards=True) == [
        ("a/2", BIG),
        ("a/1", b""),
    ]
    assert (await table.count(under_a), await table.count(under_a.after("b"))) == (4, 0)
    assert await table.get(["a/1", "none", "b/1"]) == [b"", None, b"z"]
    assert (await table.get([]), await theirs.table("other").scan(under_a, 10)) == ([], [])
    assert await table.commit({"a/1": None})
    assert await table.count(under_a) == 3


async def test_a_commit_does_nothing_unless_the_rows_are_as_expected(ours, theirs):
    mine, yours = ours.table("some"), theirs.table("some")
    assert await mine.commit({"one": BIG}, expected={"one": None})
    assert not await yours.commit({"one": b"2", "two": b"2"}, expected={"one": None})
    assert not await yours.commit({}, expected={"one": b"1", "two": None}, appended=[b"x"])
    assert await yours.scan(Span.of(""), 10) == [("one", BIG)]
    assert await yours.commit({"one": b"2"}, expected={"one": BIG, "two": None})
    assert await mine.get(["one"]) == [b"2"]


async def test_appended_rows_keep_their_order_across_nodes_and_deletions(ours, theirs):
    many = [b"%d" % number for number in range(MOST_ROWS)]
    await ours.table("some").commit({}, appended=many)
    first = await theirs.table("some").scan(Span.of(LOG), MOST_ROWS)
    assert [data for _, data in first] == many == await ours.table("some").get(list(dict(first)))
    await theirs.table("some").commit(dict.fromkeys(dict(first)), appended=[b"last"])
    [(name, data)] = await ours.table("some").scan(Span.of(LOG), 10)
    assert name > first[-1][0] and data == b"last"


async def test_replays_are_listed_by_their_end_and_paged_through_ties(ours, theirs, monkeypatch):
    await beat(ours)
    await ours.write([begin(number) for number in range(1, 10)])
    for numbers in ([8], [2, 3, 4, 5, 6], [1], [7]):
        with monkeypatch.context() as patched:
            patched.setattr(time, "time", lambda now=time.time(): now)  # noqa: B008
            await ours.write([finish(number) for number in numbers])
        await trio.sleep(0.005)
    listed, start = [], ReplayCursor()
    while page := await theirs.replays(start, 2):
        for ended_at, result in page:
            assert abs(time.time() - ended_at) < 600
            listed.append(int(result[1:]))
            start = start.after(ended_at)
    assert (listed[:2], sorted(listed[2:-1]), listed[-1]) == ([7, 1], [2, 3, 4, 5, 6], 8)
    await ours.prune(Retention(0, FOR_EVER, FOR_EVER))
    assert await theirs.replays(ReplayCursor(), 10) == []


async def test_a_page_of_replays_is_whole_however_they_are_spread_over_shards(ours, monkeypatch):
    monkeypatch.setattr("actors.storage.redis.results._FEW", 2)
    await beat(ours)
    for number in (numbers := [1, 19, 28, 2, 37, 46, 55, 3, 64]):  # Like sums share a shard.
        await ours.write([finish(number)])
        await trio.sleep(0.002)
    for limit in (1, 3, 7, 20):
        page = await ours.replays(ReplayCursor(), limit)
        assert [int(result[1:]) for _, result in page] == numbers[::-1][:limit]
