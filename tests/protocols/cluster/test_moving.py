import functools
import signal
import time

import pytest
import trio

from actors.cluster.node_info import NodeInfo
from actors.runtime.recovery import Recovery
from actors.storage.redis.keys import REGISTRY
from actors.storage.replay import Playback, read_replay
from actors.storage.store import StoreError
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.competing import finished, get, open_tournament
from tests.support.redis import shard_key
from tests.support.servers import run_tickhall
from tests.support.three_games import ThreeGames, verify
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.config.plugins import find_plugin
from tickhall.server import resources

pytestmark = pytest.mark.long


def refused_with(text):
    return pytest.RaisesGroup(
        pytest.RaisesExc(StoreError, match=text), flatten_subgroups=True, allow_unwrapped=True
    )


def test_a_drain_hands_games_over_with_no_tick_lost_and_keeps_keyless_ones(redis, launch):
    leaving = launch(f"--store={redis.url}", "--no-demo")
    with ThreeGames(leaving) as games, Bomber(leaving) as solo:
        solo.start()
        staying = launch(f"--store={redis.url}", "--no-demo", "--data-dir=other")
        assert staying.token == leaving.token
        with Miner(staying.udp_port) as known:
            known.join()
            games.act()
            leaving.request("POST", "/api/v1/drain", {"deadline_s": 60})
            eventually(lambda: staying.metric("tickhall_games", state="running") == 4)
            assert leaving.metric("tickhall_games") == 1
            known.drain()
            assert known.ask("KEY h").startswith(("DISPLAY", "GOLD"))
        assert leaving.request("GET", "/readyz").status == 503
        assert leaving.create("arena")["state"] == "waiting"
        assert games.sit(staying) == games.seat
        games.miner.drain()
        games.act()
        solo.send("QUIT")
        assert leaving.process.wait(PATIENCE_S) == 0
        asked = [int(request["headers"]["X-Tickhall-Tick"]) for request in games.bot.requests]
        assert len(asked) - len(set(asked)) <= 1  # The one that was open is asked again.
        for game_id in games.ids.values():
            staying.api("DELETE", f"/{game_id}")
            verify(staying, game_id)


def test_games_pause_when_the_lease_lapses_and_go_on_where_they_were(redis, nodes):
    with HttpBot(lambda _: "L") as bot:
        made = [nodes[0].create("arena", bots=[bot.url], tick_ms=50, ticks=9999) for _ in "abcd"]
        homes = [set(node.lobby.games) for node in nodes]
        redis.kill()
        for node in nodes:
            eventually(lambda node=node: node.metric("tickhall_games", state="running") == 0)
            refusal = node.api("POST", "", {"game": "arena"})
            assert (refusal.status, "out of reach" in refusal.json["detail"]) == (503, True)
            assert [node.request("GET", path).status for path in ("/healthz", "/readyz")] == [
                200
            ] * 2
            with Bomber(node) as newcomer:
                assert "out of reach" in newcomer.start()["error"]
        paused = [nodes[1].show(game) for game in made]
        time.sleep(0.3)
        assert [nodes[0].show(game) for game in made] == paused
        redis.start()
        for game, before in zip(made, paused, strict=True):
            assert before["state"] == "paused"
            eventually(lambda g=game, tick=before["tick"]: nodes[0].show(g)["tick"] > tick)
        time.sleep(2.5)  # Until burying has begun again.
        assert [set(node.lobby.games) for node in nodes] == homes
        assert sum(node.metric("tickhall_games_moved_total") for node in nodes) == 0
        for game in made:
            nodes[1].api("DELETE", f"/{game['id']}")
            verify(nodes[1], game["id"])


def test_games_paused_by_a_stall_go_on_while_redis_is_full(redis, start_node):
    node = start_node()
    kept, lost = (node.create("arena", bots=["builtin"], tick_ms=20, ticks=99_999) for _ in "ab")
    redis.say("CONFIG SET maxmemory 1")
    adoption = f"redis.call('HSET', '{shard_key(lost['id'], 'owners')}', '{lost['id']}', '2 other')"
    assert redis.say(f'EVAL "#!lua flags=allow-oom\\nreturn {adoption}" 0') == ":0\r\n"
    redis.process.send_signal(signal.SIGSTOP)
    paused = node.wait_for(kept, "paused")
    redis.process.send_signal(signal.SIGCONT)
    eventually(lambda: node.show(kept)["tick"] > paused["tick"] + 5)
    eventually(lambda: lost["id"] not in node.lobby.games)
    assert node.metric("tickhall_unsaved_seconds") > 1
    redis.say("CONFIG SET maxmemory 0")
    node.api("DELETE", f"/{kept['id']}")
    assert verify(node, kept["id"]).result.tick > paused["tick"]


def test_a_node_starts_on_a_full_redis_and_prunes_it(redis, start_node):
    node = start_node()
    ended = node.wait_for(node.create("arena", bots=["builtin"], pace="fast"), "finished")
    live = node.create("arena", bots=["builtin"], tick_ms=20, ticks=99_999)
    node.stop()
    redis.say("CONFIG SET maxmemory 1")
    node = start_node(keep_replays_days=0)
    eventually(lambda: node.api("GET", f"/{ended['id']}/replay").status == 410)
    assert node.show(live)["state"] == "running"
    redis.say("CONFIG SET maxmemory 0")


def test_live_games_survive_a_redis_that_has_lost_its_data(redis, start_node):
    node = start_node()
    game = node.create("arena", bots=["builtin"], tick_ms=10, ticks=100_000)
    live = node.api("GET").json["games"]
    redis.say("FLUSHALL")
    key = shard_key(game["id"], f"game:{game['id']}")
    eventually(lambda: redis.say(f"HEXISTS {key} snapshot") == ":1\r\n")
    adopter = start_node()
    eventually(
        lambda: (
            [one["id"] for one in adopter.api("GET").json["games"]] == [one["id"] for one in live]
        )
    )
    node.stop()
    assert adopter.api("DELETE", f"/{game['id']}").json["state"] == "finished"
    replay = read_replay(adopter.api("GET", f"/{game['id']}/replay").data)
    assert list(Playback(replay, find_plugin("arena").versions.newest).ticks())


def test_a_tournament_goes_on_when_the_leader_stops(nodes):
    leader, other = nodes
    bots = dict.fromkeys("abcd", "builtin:easy")
    cup = open_tournament(other, bots, settings={"ticks": 40, "tick_ms": 10, "pace": "clock"})
    eventually(lambda: other.games("game=arena&state=finished"))
    leader.stop()
    finished(other, cup, patience=60)
    played = [match["game"] for match in get(other, f"{cup}/matches")["matches"]]
    assert sorted(played) == sorted(game["id"] for game in other.games("game=arena"))


def test_a_game_whose_adoption_went_unanswered_is_not_left_lying(start_node):
    first, adopter = start_node(), start_node()
    store = adopter.lobby.archive.store
    adopt = store.adopt

    async def lose_the_answer(*which):
        store.adopt = adopt
        await adopt(*which)
        raise StoreError("Redis: no answer")

    store.adopt = lose_the_answer
    game_id = first.call(first.lobby.create, "arena").id
    first.stop()
    eventually(lambda: game_id in adopter.lobby.games)
    assert store.adopt == adopt


def test_a_house_game_that_is_slow_to_take_up_is_not_let_go_meanwhile(nodes, monkeypatch):
    (leader, other), take_up = nodes, Recovery._take_up

    async def take_up_slowly(*arguments):
        await trio.sleep(1)  # Several beats.
        await take_up(*arguments)

    def owned_by(node):
        return node.run(node.lobby.archive.store.owned)

    house = set(leader.lobby.games)
    eventually(lambda: house and owned_by(leader) == house)
    monkeypatch.setattr(Recovery, "_take_up", take_up_slowly)
    leader.stop()
    eventually(lambda: set(other.lobby.games) == house)
    assert owned_by(other) == house


def test_once_a_newer_format_has_joined_older_nodes_take_no_games(redis, start_node):
    old, leaving = start_node(), start_node()
    game_id = leaving.call(leaving.lobby.create, "arena").id
    redis.say(f"HSET {REGISTRY}facts format 3")
    eventually(lambda: old.node.membership.cluster.newest_format == 3)
    leaving.stop()
    eventually(lambda: old.node.membership.cluster.waiting == 1)
    time.sleep(2)
    assert game_id not in old.lobby.games
    with refused_with(r"newer release \(format 3; this one reads 2\)"):
        start_node()


@pytest.mark.parametrize("oldest", [1, 2])
def test_a_newer_node_joins_only_if_it_speaks_the_others_protocol(start_node, monkeypatch, oldest):
    old = start_node()
    monkeypatch.setattr(
        resources, "NodeInfo", functools.partial(NodeInfo, protocol=2, oldest_protocol=oldest)
    )
    if oldest == 1:
        assert start_node().api("GET").json == old.api("GET").json
    else:
        with refused_with("a running node speaks protocol 1 and this one speaks 2"):
            start_node()


def test_a_node_that_cannot_reach_redis_says_so(redis, tmp_path):
    redis.kill()
    url = redis.url.replace("//", "//:hush@")
    failed = run_tickhall("serve", "--port=0", "--udp-port=0", f"--store={url}", cwd=tmp_path)
    assert (failed.returncode, failed.stderr.splitlines()[-1][:16]) == (1, "tickhall: Redis:")
    assert str(redis.port) in failed.stderr
    assert "hush" not in failed.stderr
