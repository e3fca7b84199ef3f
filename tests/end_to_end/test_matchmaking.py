"""Matchmaking across real nodes and workers, some of which are killed."""

from collections import Counter
from contextlib import ExitStack

import pytest

from tests.protocols.matching.support import await_matches, await_waiting, game_of, join, queue
from tests.support.clients import Bomber, Miner
from tests.support.players import KnownPlayer
from tests.support.services import Service
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

PATH = "/ws/dynablaster?game=match"
PAIRS = {"TICKHALL_MATCHMAKING_PLAYERS": "2", "TICKHALL_MATCHMAKING_FILL_AFTER_S": "600"}


def wait(stack, server, query=""):
    bomber = stack.enter_context(Bomber(server, PATH + query))
    bomber.send("START")
    return bomber


def pair_off(stack, servers):
    """Every socket must be in play, wherever its game is. Returns the games' ids."""
    bombers = [wait(stack, server) for server in servers]
    games = Counter(game_of(one) for one in bombers)
    assert set(games.values()) == {2}
    for bomber in bombers:
        bomber.send("dance")
        assert "unknown command" in bomber.error()
    return set(games)


def created(server):
    return {one["game"] for one in server.events("game created") if one["kind"] == "dynablaster"}


def test_matches_are_spread_over_nodes_and_outlast_the_leader(redis, launch):
    service = Service(redis, launch)
    leader, second, third = nodes = [service.add_node(env=PAIRS) for _ in range(3)]
    eventually(lambda: leader.metric("tickhall_nodes") == 3)
    with ExitStack() as stack:
        games = pair_off(stack, nodes * 4)
        assert sum(bool(games & created(node)) for node in nodes) >= 2
    with ExitStack() as stack:
        ada = KnownPlayer(second)
        first_tab = wait(stack, second, f"&pass={ada.new_pass()}")
        await_waiting(third, "dynablaster", 1)
        second_tab = wait(stack, third, f"&pass={ada.new_pass()}")
        assert "somewhere else" in first_tab.error()
        place = join(second, "nuggets", name="Bo")
        eventually(lambda: queue(third, "nuggets", place=place).json["waited_s"] > 2)
        assert leader.metric("tickhall_queue_waiting") == 2
        leader.kill()
        rival = wait(stack, second)
        eventually(lambda: queue(third, "nuggets", place=place).status == 200, 40)
        assert (game_id := game_of(second_tab)) == game_of(rival)
        assert "Ada" in [one["name"] for one in second.show(game_id)["players"]]
        assert join(second, "dynablaster", ada.key)["state"] == "playing"
        match, _ = await_matches(third, place, join(second, "nuggets"))
        with Miner(match) as miner:
            assert miner.join(f"PLAY {match['udp_name']}")[0].startswith("OK ")


def test_workers_hand_matched_sockets_to_each_other(launch):
    server = launch("--workers=2", "--no-demo", env=PAIRS)
    eventually(lambda: server.metric("tickhall_nodes") >= 2)
    with ExitStack() as stack:
        assert len(pair_off(stack, [server] * 12)) == 6
        for worker in "12":
            assert server.metric("tickhall_games", game="dynablaster", worker=worker) >= 1
        assert server.metric("tickhall_connections", wire="relay") == 0


def test_places_and_matches_outlast_a_crash(launch):
    server = launch("--no-demo", env=PAIRS)
    matched = [join(server, "nuggets") for _ in range(2)]
    match, _ = await_matches(server, *matched)
    place = join(server, "nuggets", name="Bo")
    eventually(lambda: queue(server, "nuggets", place=place).json["waited_s"] > 2)
    server.kill()
    server = launch("--no-demo", env=PAIRS)
    assert queue(server, "nuggets", place=place).json["waited_s"] > 2
    [again] = await_matches(server, matched[0])
    assert again["id"] == match["id"]
    with Miner(again) as miner:
        assert miner.join(f"PLAY {again['udp_name']}")[0].startswith("OK ")
    assert await_matches(server, place, join(server, "nuggets"))[0]["id"] != match["id"]
