"""The log, lost writes and the registry of format 2, on a single Redis."""

import random
from contextlib import AsyncExitStack

import pytest
import trio

from actors.storage.redis.keys import FORMAT_KEY, REGISTRY, SHARD_SLOTS, SHARDS, shard_of
from actors.storage.redis.log import ROUNDS
from actors.storage.redis.store import open_redis_store
from actors.storage.store import GameHeader, Query, Retention, StoreError, Write
from tests.actors.writes import PLAYABLE, adopt_own, beat, beat_until, begin, finish, header
from tests.support.ports import free_port
from tests.support.redis import RedisServer, shard_key
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def redis(tmp_path):
    """`SAVE`, and later a restart, undo what came between, as a failover can."""
    server = RedisServer(tmp_path, "--appendonly", "no")
    yield server
    server.kill()


@pytest.fixture
async def nodes(redis):
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(open_redis_store(redis.url, 60)) for _ in "ab"]


async def fall_back(redis, store):
    redis.kill()
    redis.start()
    with trio.fail_after(PATIENCE_S):
        while True:
            try:
                return await store.locate("any")
            except StoreError:
                continue


async def start_games(store, count=6):
    headers = [GameHeader(store.new_game_id(), number, "tally") for number in range(count)]
    await store.write([Write(one, [], (), (0, b"start"), b"record") for one in headers])
    return headers


def parts_for(headers, position):
    return [Write(one, [(position, b"%d" % position)]) for one in headers]


def commands(redis):
    return int(redis.info("stats")["total_commands_processed"])


def test_the_shards_are_spread_over_the_slots_as_redis_counts_them(tmp_path):
    node = RedisServer(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port())
    try:
        names = {shard_of(name := chr(48 + index)): name for index in range(SHARDS)}
        keys = [shard_key(names[index], "owners") for index in range(SHARDS)]
        slots = [int(node.say(f"CLUSTER KEYSLOT {key}")[1:]) for key in keys]
    finally:
        node.kill()
    assert slots == SHARD_SLOTS
    assert [slot // 512 for slot in slots] == list(range(SHARDS))


async def test_a_round_of_parts_takes_no_command_for_each_game(redis, nodes):
    headers = await start_games(nodes[0], 600)
    before = commands(redis)
    await nodes[0].write(parts_for(headers, 0))
    assert commands(redis) - before < 60
    assert [orphan.parts for orphan in await adopt_own(nodes[0])] == [[b"0"]] * 600


@pytest.mark.parametrize("seed", range(3))
async def test_an_adopter_gets_every_part_however_often_the_ring_has_come_round(nodes, seed):
    (owner, other), chance = nodes, random.Random(seed)
    headers = await start_games(owner, 12)
    position, parts = [0] * 12, [[] for _ in headers]
    for turn in range(1, 5 * ROUNDS + 1):
        writes = []
        for at in chance.sample(range(12), chance.randint(1, 12)):
            write = Write(headers[at], [])
            if chance.random() < at / 100:  # The first game never takes a snapshot.
                position[at], parts[at] = position[at] + len(parts[at]) + 1, []
                write.snapshot = position[at], b"state"
            for _ in range(chance.choice([0, 1, 1, 1, 2, 6])):
                write.parts.append((position[at] + len(parts[at]), part := chance.randbytes(9)))
                parts[at].append(part)
            writes.append(write)
        for _ in range(chance.choice([1, 1, 2])):
            assert await owner.write(writes) == set()
        if turn % (5 * ROUNDS // 2) == 0:
            await (owner.release([one.id for one in headers]) if seed else owner.leave())
            orphans = await other.adopt(PLAYABLE)
            assert [(one.position, one.parts, one.damage) for one in orphans] == [
                (at, its, "") for at, its in zip(position, parts, strict=True)
            ]
            owner, other, headers = other, owner, [one.header for one in orphans]


async def test_the_log_is_refused_from_a_node_that_has_been_evicted(nodes):
    ours, theirs = nodes
    headers = await start_games(ours)
    await ours.write(parts_for(headers, 0))
    ours.lease_s = 0
    await beat(ours, evict=False)
    await beat_until(theirs, lambda cluster: cluster.waiting == 6)
    assert await ours.write(parts_for(headers, 1)) == {one.id for one in headers}
    assert [orphan.parts for orphan in await theirs.adopt(PLAYABLE)] == [[b"0"]] * 6


async def test_the_log_is_refused_for_a_game_that_a_newer_epoch_has_taken(nodes):
    ours, theirs = nodes
    taken, *kept = headers = await start_games(ours)
    await theirs.write([Write(GameHeader(taken.id, 0, "tally", epoch=2), [(0, b"theirs")])])
    for position in range(2):
        refused = await ours.write(parts_for(kept if position else headers, position))
        assert refused == (set() if position else {taken.id})
    await theirs.leave()
    assert [one.parts for one in await adopt_own(ours)] == [[b"theirs"], *[[b"0", b"1"]] * 5]


async def test_a_result_that_redis_has_lost_is_stored_again_and_its_game_not_replayed(redis, nodes):
    ours, _ = nodes
    await beat(ours)
    await ours.write([begin(1)])
    redis.say("SAVE")
    await ours.write([finish(1), finish(2)])
    assert not (await beat(ours)).lost_writes
    await fall_back(redis, ours)
    assert await ours.owned() == set()
    await beat_until(ours, lambda cluster: cluster.lost_writes)
    with trio.fail_after(PATIENCE_S):
        while len(results := await ours.results(Query())) < 2:  # noqa: ASYNC110
            await trio.sleep(0.05)
    assert (results, await ours.locate("g1")) == ([(1, b"r1"), (2, b"r2")], None)


async def test_a_leader_builds_on_no_document_that_redis_has_lost(redis, nodes):
    ours, _ = nodes
    await beat(ours, wants_to_lead=True)
    await ours.write_documents({"match": b"running"})
    redis.say("SAVE")
    await ours.write_documents({"match": b"finished"})
    await fall_back(redis, ours)
    with pytest.raises(StoreError, match="lost earlier changes"):
        await ours.write_documents({"rating": b"after that match"})
    assert [(await beat(ours, wants_to_lead=True)).knew_us for _ in "ab"] == [False, True]
    await ours.adopt_house_games()
    await ours.write_documents({"other": b"1"})
    assert await ours.documents("") == {"match": b"running", "other": b"1"}


async def test_a_former_leader_starts_no_house_game_once_the_next_has_taken_them(redis, nodes):
    ours, theirs = nodes
    await beat(ours, wants_to_lead=True)
    _, term = await ours._new.registry.lead()
    await beat(ours, wants_to_lead=False)
    await beat(theirs, wants_to_lead=True)
    await theirs.adopt_house_games()
    assert await ours._new.shards.of("g1").write([begin(1, house=True)], term) == ({"g1"}, [])
    assert await theirs.write([begin(1, house=True)]) == set()


async def test_the_games_of_an_owner_that_the_registry_has_forgotten_are_freed(nodes):
    ours, theirs = nodes
    await ours.write([begin(1)])
    await beat(theirs, wants_to_lead=True)
    theirs._new.shards.of("g1").is_failing = True  # Or its turn may take a minute to come.
    await beat_until(theirs, lambda cluster: cluster.waiting == 1, wants_to_lead=True)
    assert [one.header for one in await theirs.adopt(PLAYABLE)] == [header(1, epoch=2)]


async def test_a_beat_brings_only_the_changes_and_the_loads_of_a_few(redis, nodes):
    ours, theirs = nodes
    for number in range(100):
        redis.say(f"HSET {REGISTRY}infos n{number} {'x' * 200}")
        redis.say(f"HSET {REGISTRY}loads n{number} 5")
    await beat(ours)
    await trio.sleep(0.01)
    first, sent = await beat(ours), int(redis.info("stats")["total_net_output_bytes"])
    second = await beat(ours)
    assert int(redis.info("stats")["total_net_output_bytes"]) - sent < 3000
    assert second.members is first.members
    assert (len(second.members), len(second.loads) <= 17) == (101, True)
    for info in (b"joined", b"changed"):
        await beat(theirs, info=info)
        assert (await beat(ours)).members[theirs.node_id] == info
    await theirs.leave()
    assert (await beat(ours)).members == first.members


async def test_retention_takes_the_oldest_of_all_shards_through_many_pages(nodes):
    ours, theirs = nodes
    numbers = list(range(1, 901))
    await ours.write([finish(number) for number in random.Random(0).sample(numbers, 900)])
    async with trio.open_nursery() as nursery:
        for store in (ours, theirs):
            nursery.start_soon(store.prune, Retention(10**9, 10**9, 100))
    assert [number for number, _ in await ours.results(Query(limit=1000))] == numbers[-100:]


async def test_a_newer_format_is_refused_by_name(redis, nodes):
    redis.say(f"SET {FORMAT_KEY} 3")
    with pytest.raises(StoreError, match=r"newer release \(format 3; this one reads 2\)"):
        await beat(nodes[0])
