"""From the queue to a rating and a rematch, with the tables in different slots."""

import pytest

from tests.protocols.matching.support import await_waiting, game_of
from tests.support.clients import Bomber
from tests.support.players import KnownPlayer, leaderboard
from tests.support.redis import RedisCluster
from tests.support.services import Service
from tests.support.waiting import eventually

SETTINGS = {
    "TICKHALL_DYNABLASTER_ROUND_MS": "1000",
    "TICKHALL_MATCHMAKING_PLAYERS": "2",
    "TICKHALL_MATCHMAKING_FILL_AFTER_S": "600",
}


def queue_up(player):
    headers = {"Authorization": f"Bearer {player.key}"}
    (
        bomber := Bomber(
            player.server, f"/?game=match&seat={id(player)}", additional_headers=headers
        )
    ).send("START")
    return bomber


@pytest.mark.long
def test_two_players_are_matched_and_rated_though_the_leader_dies(tmp_path_factory, launch):
    with RedisCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        service = Service(cluster, launch)
        leader, second, third = (service.add_node(env=SETTINGS) for _ in range(3))
        ada, bob = KnownPlayer(second), KnownPlayer(third, "Bob")
        with queue_up(ada) as first:
            await_waiting(third, "dynablaster", 1)
            leader.kill()
            await_waiting(third, "dynablaster", 1)
            with queue_up(bob) as other:
                game_id = game_of(first)
                assert game_of(other) == game_id
                eventually(lambda: second.show(game_id).get("state") == "finished")
        ada.played(game_id)
        rows = leaderboard(third)["standings"]
        assert {one["name"]: one["rated_games"] for one in rows} == {"Ada": 1, "Bob": 1}
        rematches = [node.api("POST", f"/{game_id}/rematch").json["id"] for node in (second, third)]
        assert rematches[0] == rematches[1] != game_id
