import json
import shutil
import subprocess
import time

import pytest

from tests.samples import SAMPLES
from tests.support.clients import Bomber
from tests.support.programs import need
from tests.support.redis import RedisCluster, RedisServer
from tests.support.servers import run_tickhall
from tests.support.three_games import verify
from tests.support.waiting import eventually

VERSIONS = sorted(path.parent for path in SAMPLES.glob("*/games.json"))
REDIS_VERSIONS = sorted(path.parent for path in SAMPLES.glob("*/dump.rdb"))


@pytest.mark.parametrize("kind", ["arena", "dynablaster", "nuggets"])
@pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)
def test_an_old_replay_verifies_draws_and_exports(folder, kind):
    shown = json.loads((folder / "games.json").read_text())
    game = next(one for one in shown if (one["game"], one["state"]) == (kind, "finished"))
    printed = run_tickhall("replay", folder / f"{kind}.replay").stdout
    assert f"Verified {kind} game {game['id']}: {game['tick']} ticks" in printed
    lines = run_tickhall("replay", folder / f"{kind}.replay", "--export=-").stdout.splitlines()
    assert json.loads(lines[-1])["tick"] == game["tick"] == len(lines) - 1
    assert json.loads(lines[-1])["scores"] == game["players"]


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)
def test_an_old_data_folder_opens_whole(launch, tmp_path, folder):
    """Its live games are paused, so the addresses that they remember are never polled."""
    shutil.copytree(folder, tmp_path / "tickhall-data")
    server = launch("--no-demo", env={"TICKHALL_KEEP_REPLAYS_DAYS": "100000"})
    assert server.token == (folder / "admin-token").read_text().strip()
    check_games(server, folder / "games.json")


@pytest.mark.parametrize("folder", REDIS_VERSIONS, ids=lambda path: path.name)
def test_an_old_redis_opens_whole(start_server, tmp_path, folder):
    shutil.copy(folder / "dump.rdb", tmp_path)
    redis = RedisServer(tmp_path, "--appendonly", "no")
    try:
        server = start_server(store=redis.url, keep_replays_days=100_000)
        check_games(server, folder / "redis-games.json")
        server.stop()
    finally:
        redis.kill()


@pytest.mark.long
@pytest.mark.parametrize("folder", REDIS_VERSIONS, ids=lambda path: path.name)
def test_an_old_redis_is_upgraded_and_copied_to_a_cluster(start_server, tmp_path, folder):
    shutil.copy(folder / "dump.rdb", tmp_path)
    with RedisCluster(tmp_path) as cluster:
        cluster.callback((redis := RedisServer(tmp_path, "--appendonly", "no")).kill)
        server = start_server(store=redis.url, keep_replays_days=100_000)
        eventually(lambda: redis.say("EXISTS tickhall:upgrade") == ":0\r\n")
        server.stop()
        to, source = (f"127.0.0.1:{one.port}" for one in (cluster.servers[0], redis))
        arguments = f"--cluster import {to} --cluster-from {source} --cluster-copy"
        subprocess.run([need("redis-cli"), *arguments.split()], check=True, capture_output=True)
        server = start_server(store=cluster.url, keep_replays_days=100_000)
        check_games(server, folder / "redis-games.json")
        server.stop()


def check_games(server, listing):
    shown = json.loads(listing.read_text())
    assert [{**game, "endpoints": {}} for game in server.games() if game["players"]] == shown
    replays = {one["id"]: one for one in server.request("GET", "/api/v1/replays").json["games"]}
    for game in (one for one in shown if one["state"] == "finished"):
        assert replays[game["id"]]["ended_at"] <= time.time()
        assert server.api("GET", f"/{game['id']}/settings").json["settings"]
    with Bomber(server, "/?seat=hush-key") as bomber:
        assert server.show(bomber.start()["gameId"])["state"] == "paused"
    for game in shown:
        server.api("DELETE", f"/{game['id']}")
        verify(server, game["id"])
