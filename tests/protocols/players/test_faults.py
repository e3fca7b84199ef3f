"""Players across workers and nodes, and through kill -9."""

import random
import time

import pytest

from tests.support.clients import Bomber
from tests.support.players import KnownPlayer, await_a_tick, duel, leaderboard
from tests.support.services import Service
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
QUICK = {"TICKHALL_DYNABLASTER_TICK_MS": "20"}


def test_a_result_counts_once_through_kills(launch):
    chance, server = random.Random(1), launch("--no-demo", env=QUICK)
    ada, bob, games = KnownPlayer(server), KnownPlayer(server, "Bob"), []
    for wait_s in (0, chance.random() / 2, chance.random() / 2):
        games += [duel(server, ada, bob) for _ in range(3)]
        time.sleep(wait_s)  # Before the event is logged, before it is counted, or after.
        server.kill()
        ada.server = bob.server = server = launch("--no-demo", env=QUICK)
    games.append(duel(server, ada, bob))
    for game_id in games:
        ada.played(game_id)
    assert sorted(one["id"] for one in bob.history()) == sorted(games)
    rows = [
        (one["name"], one["rated_games"], one["wins"]) for one in leaderboard(server)["standings"]
    ]
    assert rows == [("Ada", 10, 10), ("Bob", 10, 0)]


def test_a_seat_keeps_its_player_through_a_relay_and_its_nodes_death(redis, launch):
    service = Service(redis, launch)
    first, second = (service.add_node("--trace", env=QUICK) for _ in range(2))
    ada, bob = KnownPlayer(first), KnownPlayer(second, "Bob")
    with Bomber(first, f"/?game=new&seat=a&pass={ada.new_pass()}") as host:
        game_id = host.start()["gameId"]
        headers = {"Authorization": f"Bearer {bob.key}"}
        with Bomber(second, f"/?game={game_id}", additional_headers=headers) as relayed:
            relayed.start()
            await_a_tick(second, game_id)
            assert first.api("POST", f"/{game_id}/resume").status == 200  # It waits for the store.
            first.kill()
    ada.server = second
    eventually(
        lambda: second.events("game recovered") and second.api("GET", f"/{game_id}").status == 200
    )
    with Bomber(second, f"/?game={game_id}&seat=a") as back:
        back.start()
        await_a_tick(second, game_id)
        assert second.api("DELETE", f"/{game_id}").status == 200
    assert ada.played(game_id)["rating_change"] > 0 > bob.played(game_id)["rating_change"]
    assert not any(key in first.log + second.log for key in (ada.key, bob.key))


def test_any_worker_takes_a_pass(launch):
    server = launch("--no-demo", "--workers=2", env=QUICK)
    ada, bob = KnownPlayer(server), KnownPlayer(server, "Bob")
    for game_id in [duel(server, ada, bob) for _ in range(6)]:
        assert ada.played(game_id)["rating_change"] > 0
