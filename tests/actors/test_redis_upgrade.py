"""From format 1 to 2. `tests/end_to_end/test_redis_upgrade.py` does it with a released node."""

from contextlib import AsyncExitStack

import pytest
import trio

from actors.storage.redis.store import open_redis_store
from actors.storage.store import Location, Orphan, Query, Retention, StoreError, Write
from tests.actors.writes import BIG, PLAYABLE, beat, begin, finish, header
from tests.support.waiting import PATIENCE_S


@pytest.fixture
async def stores(redis):
    """Two nodes that have joined an older one, which has a lease and does nothing."""
    redis.say("SET tickhall:format 1")
    redis.say("ZADD tickhall:leases +inf older")
    redis.say("HSET tickhall:cards older card")
    async with AsyncExitStack() as stack:
        stores = [await stack.enter_async_context(open_redis_store(redis.url, 60)) for _ in "ab"]
        for store in stores:
            await beat(store, wants_to_lead=True)
        yield stores


def let_the_older_node_leave(redis):
    redis.say("HDEL tickhall:cards older")
    redis.say("ZREM tickhall:leases older")


def old_keys(redis):
    return {key for key in redis.say("KEYS *").splitlines()[2::2] if "{" not in key}


async def test_format_1_is_kept_to_while_an_older_node_is_there(redis, stores):
    await stores[0].write([begin(1), finish(2)])
    await trio.sleep(0.6)
    assert redis.say("HGET tickhall:game:g2 state") == "$8\r\nfinished\r\n"
    assert (redis.say("KEYS *{*"), redis.say("GET tickhall:format")) == ("*0\r\n", "$1\r\n2\r\n")
    assert "older" in (await beat(stores[1])).members


async def test_all_reads_the_same_at_every_step_and_nothing_is_left(redis, stores):
    ours, theirs = stores
    await ours.write([begin(1, keys=["key k"]), begin(2), begin(3, house=True)])
    await ours.write([Write(header(1), [(2, b"c")], [(0, b"early")], (2, b"newer"))])
    await ours.release(["g2"])
    await theirs.write([begin(number) for number in range(100, 220)])
    await ours.write([finish(n, "failed" if n % 3 else "finished") for n in range(1000, 1600)])
    await ours.write_documents({"bot/1": BIG})
    await ours.claim("key", "first", 60)

    async def everything():
        queries = Query(limit=1000), Query(state="finished", newest_first=True, past=1500, limit=9)
        return [
            [await theirs.results(query) for query in queries],
            [(await ours.result(id_), await ours.history(id_)) for id_ in ("g1000", "g1599")],
            [await ours.locate(name) for name in ("key k", "g2", "g219")],
            [await store.owned() for store in stores],
            await theirs.documents(""),
            await theirs.claim("key", "second", 60),
        ]

    before = await everything()
    assert (len(before[0][0]), before[2][0]) == (600, Location("g1", ours.node_id, "tally"))
    let_the_older_node_leave(redis)
    with trio.fail_after(PATIENCE_S):
        while "tickhall:upgrade" in old_keys(redis):
            assert await everything() == before
    assert await everything() == before
    assert old_keys(redis) - {"tickhall:upgrade_pause"} == {
        f"tickhall:{name}" for name in ("format", "duty", "order:older", "claim:key")
    }

    cluster = await beat(theirs, wants_to_lead=True)
    assert (cluster.knew_us, cluster.leader, cluster.waiting) == (True, ours.node_id, 1)
    assert (len(cluster.members), cluster.loads[theirs.node_id]) == (2, 120)
    assert await theirs.write([Write(header(1), [(3, b"not theirs")])]) == {"g1"}
    assert await ours.write([Write(header(1), [(3, b"d")])]) == set()
    assert [one.header.id for one in await ours.adopt_house_games()] == ["g3"]
    await ours.leave()
    assert await theirs.adopt(PLAYABLE) == [
        Orphan(header(1, epoch=2), b"record", 2, b"newer", [b"c", b"d"]),
        Orphan(header(2, epoch=2), b"record", 0, BIG, [b"a", b"b"]),
    ]
    await theirs.write([Write(header(1, epoch=2), [], [(2, b"late")], result=("finished", b"r"))])
    assert (await theirs.history("g1"), await theirs.locate("key k")) == ([b"early", b"late"], None)
    await theirs.prune(Retention(10**9, 19 + 2 * 505, 10**9))
    histories = [await theirs.history(f"g{number}") for number in range(1000, 1600)]
    assert sum(map(bool, histories)) == 2


async def test_an_older_node_that_comes_back_cannot_write(redis, stores):
    await trio.sleep(0.6)
    let_the_older_node_leave(redis)
    await stores[0].prune(Retention(10**9, 10**9, 10**9))  # It waits for the upgrade to end.
    redis.say("SET tickhall:upgrade shared")  # Its scripts do not look at this.
    with pytest.raises(StoreError, match="a later write came first"):
        stores[0]._link.node_id = "older"
        await stores[0]._old.write([begin(1)])
