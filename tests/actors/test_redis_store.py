"""What only the Redis store does. `test_stores.py` has what both do."""

import itertools
import math
import signal

import pytest

from actors.storage.redis.store import open_redis_store
from actors.storage.store import Retention, StoreError, Write
from tests.actors.writes import adopt_own, beat, begin, finish, header
from tests.support.redis import RedisServer


@pytest.fixture
async def store(redis):
    async with open_redis_store(redis.url) as store:
        yield store


async def test_it_names_its_trouble_and_goes_on_after_a_restart(redis, store):
    await store.write([begin(1)])
    redis.kill()
    for _ in range(2):
        with pytest.raises(StoreError, match="Redis: "):
            await store.write([begin(2)])
    redis.start()
    await store.write([begin(2)])
    assert await store.owned() == {"g1", "g2"}


async def test_a_redis_that_hangs_is_given_up_on(redis, store):
    await beat(store)
    redis.process.send_signal(signal.SIGSTOP)
    with pytest.raises(StoreError, match="no answer in 2 s"):
        await beat(store)
    redis.process.send_signal(signal.SIGCONT)
    assert (await beat(store)).knew_us


async def test_a_write_that_arrives_late_undoes_no_later_one(store):
    await store.write([begin(1)])
    await store.write([Write(header(1), [], (), (5, b"newer"))])
    await store.write_documents({"a": b"newer"})
    store._new.shards.of("g1")._number, store._new._documents._numbers = 0, itertools.repeat(0)
    with pytest.raises(StoreError, match="came first"):
        await store.write([begin(1)])
    with pytest.raises(StoreError, match="came first"):
        await store.write_documents({"a": b"older"})
    assert (await adopt_own(store))[0].snapshot == (await store.documents(""))["a"] == b"newer"


async def test_when_memory_is_full_writes_fail_and_leases_hold(redis, store):
    await store.write([finish(1)])
    redis.say("CONFIG SET maxmemory 1")
    with pytest.raises(StoreError, match="maxmemory"):
        await store.write([begin(2)])
    assert len((await beat(store)).members) == 1
    await store.prune(Retention(0, 0, 9))
    assert (await store.result("g1"), await store.history("g1")) == (b"r1", None)


async def test_a_forgotten_game_leaves_no_key_behind(redis, store):
    await store.write([begin(1, keys=["key k"])])
    await store.write([finish(1)])
    await store.prune(Retention(0, 0, 0))
    await store.node_registry.leave()
    left = {line.split(":")[-1] for line in redis.say("KEYS *").split() if ":" in line}
    assert left == {"format", "facts", "changes", "counted_at"}


async def test_a_password_is_used_and_never_shown(tmp_path):
    redis = RedisServer(tmp_path, "--requirepass", "s3cr@t")
    try:
        async with open_redis_store(redis.url.replace("//", "//:s3cr%40t@")) as store:
            assert await store.owned() == set()
        async with open_redis_store(redis.url.replace("//", "//:gu3ss@")) as store:
            with pytest.raises(StoreError, match="password") as raised:
                await store.owned()
        assert "gu3ss" not in str(raised.value)
    finally:
        redis.kill()


async def test_a_full_redis_takes_only_the_claims_that_a_start_needs(redis, store):
    redis.say("CONFIG SET maxmemory 1")
    assert await store.node_registry.claim("secret", "ours", math.inf) == "ours"
    with pytest.raises(StoreError, match="maxmemory"):
        await store.node_registry.claim("game", "ours", 60)
