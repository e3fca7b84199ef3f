"""Two nodes under `tickhall load`, while Redis fails over or moves slots."""

import signal
import subprocess
from contextlib import contextmanager

import pytest

from actors.storage.redis.keys import REGISTRY, SHARD_PREFIXES
from tests.support.redis import RedisCluster, WatchedRedis, shard_key
from tests.support.servers import TICKHALL, TOKEN
from tests.support.services import Service, check_the_tournament, listed, open_a_long_tournament
from tests.support.three_games import verify
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
FAILOVER_WITHIN_S = 90  # It takes about 5, but an election that is split waits and tries again.


@contextmanager
def under_load(service, tmp_path):
    urls = [node.url for node in service.nodes]
    flags = f"--dynablaster=12 --nuggets=3 --duration=300 --ramp-up=1 --token={TOKEN}"
    command = [*TICKHALL, "load", *urls, *flags.split()]
    load = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
    try:
        eventually(lambda: len(listed(service.nodes[0], "running")) >= 15, patience=60)
        yield
    finally:
        load.send_signal(signal.SIGINT)
        load.wait(60)


def start_endless_games(node, count=6):
    return [node.create("arena", bots=["builtin"] * 2, ticks=100_000)["id"] for _ in range(count)]


def wait_until_all_is_saved(service):
    """Each node must have stored a new game, and have nothing waiting."""
    for node in service.nodes:
        eventually(
            lambda node=node: node.api("POST", "", {"game": "arena"}).status == 201,
            patience=FAILOVER_WITHIN_S,
        )
    eventually(lambda: all(one.metric("tickhall_unsaved_seconds") < 1 for one in service.nodes))
    eventually(lambda: service.all_are_back(service.nodes[0]))


def check_that_redis_has_it_all(service, endless, ended):
    """One node's games must come back on the other from Redis alone."""
    leaving, staying = service.nodes
    for game_id, shown in ended.items():
        eventually(lambda game_id=game_id, shown=shown: staying.show(game_id) == shown)
    service.take_stock(staying)
    ticks = {game_id: staying.show(game_id)["tick"] for game_id in endless}
    leaving.process.terminate()
    assert leaving.process.wait(60) == 0
    eventually(lambda: service.all_are_back(staying))
    for game_id, tick in ticks.items():
        eventually(lambda game_id=game_id, tick=tick: staying.show(game_id)["tick"] > tick)
    assert len(endings := service.endings_logged()) == len(set(endings))
    assert staying.metric("tickhall_errors_total") == 0


def fail_over(service, primary, doomed):
    """Games that start and end in its last moment are lost with it, until the nodes mend that."""
    node = service.nodes[0]
    with primary.ahead_of_its_replica():
        ended = {game_id: node.api("DELETE", f"/{game_id}").json for game_id in doomed}
        started = start_endless_games(node)
    eventually(lambda: primary.replica.is_primary, patience=FAILOVER_WITHIN_S)
    wait_until_all_is_saved(service)
    return started, ended


@pytest.mark.parametrize(
    ("program", "has_the_registry"), [("redis-server", True), ("valkey-server", False)]
)
def test_a_cluster_is_resharded_and_loses_a_primary(tmp_path, launch, program, has_the_registry):
    coverage = "--cluster-require-full-coverage", "yes" if has_the_registry else "no"
    with RedisCluster(tmp_path, *coverage, replicas=True, program=program) as cluster:
        cluster.url = cluster.servers[-1].url  # A replica.
        service = Service(cluster, launch)
        node, _ = service.add_node(), service.add_node()
        with under_load(service, tmp_path):
            endless, doomed = start_endless_games(node), start_endless_games(node, 9)
            homes = {cluster.primary_of(shard_key(one, "owners")) for one in endless + doomed}
            assert len(homes) == 3
            cup = open_a_long_tournament(node)
            service.take_stock(node)

            added = cluster.add_primary()
            finish_the_move = cluster.begin_to_move(shard_key(endless[0], "owners"), added)
            eventually(
                lambda: any(one.metric("tickhall_store_errors_total") for one in service.nodes)
            )
            finish_the_move()
            victim = cluster.primary_of(f"{REGISTRY}leases")
            other = next(one for one in cluster.primaries if one not in (victim, added))
            for prefix in SHARD_PREFIXES[::5]:
                if cluster.primary_of(f"{prefix}owners") is not added:
                    cluster.begin_to_move(f"{prefix}owners", added)()
            cluster.begin_to_move(f"{REGISTRY}leases", other)()
            wait_until_all_is_saved(service)
            assert int(added.say("DBSIZE")[1:]) > 0

            started, ended = fail_over(service, other if has_the_registry else victim, doomed)
            check_the_tournament(node, cup)
            check_that_redis_has_it_all(service, endless + started, ended)


@pytest.mark.parametrize("program", ["redis-server", "valkey-server"])
def test_sentinels_replace_the_primary(tmp_path, launch, program):
    with WatchedRedis(tmp_path, program) as redis:
        service = Service(redis, launch)
        node, other = service.add_node(), service.add_node()
        endless, doomed = start_endless_games(node), start_endless_games(node)
        service.take_stock(node)
        redis.sentinels[0].kill()  # The one in the URL.
        started, ended = fail_over(service, redis.primary, doomed)
        check_that_redis_has_it_all(service, endless + started, ended)
        other.api("DELETE", f"/{endless[0]}")
        verify(other, endless[0])
