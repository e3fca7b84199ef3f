import pytest

from actors.players.careers import Careers
from actors.players.rows import Rating
from tests.protocols.matching.support import QUICK, await_matches, join, queue
from tests.protocols.private.support import first_answer
from tests.support.clients import Bomber, Miner
from tests.support.players import KnownPlayer


@pytest.fixture
def server(start_server):
    return start_server(matchmaking=QUICK)


def test_udp_clients_get_an_address_and_a_name(server):
    ada = KnownPlayer(server)
    places = join(server, "nuggets", ada.key), join(server, "nuggets", name="Bo")
    matches = await_matches(server, *places)
    with Miner(matches[0]) as one, Miner(matches[1]) as other, Miner(matches[1]) as third:
        assert "invitation" in third.ask("PLAY stranger")
        assert one.join(f"PLAY {matches[0]['udp_name']}")[0].startswith("OK ")
        assert third.ask(f"PLAY {matches[0]['udp_name']}") == "NO"  # Ada has her seat.
        assert other.join(f"PLAY {matches[1]['udp_name']}")[0].startswith("OK ")
        assert third.ask(f"PLAY {matches[1]['udp_name']}") == "NO"  # All who were matched have.
        assert {"Ada", "Bo"} <= {one["name"] for one in server.show(matches[0])["players"]}
    assert queue(server, "nuggets", "DELETE", places[0]).json["state"] == "matched"
    server.api("DELETE", f"/{matches[0]['id']}")
    assert "is over" in queue(server, "nuggets", place=places[0]).json["detail"]


def test_a_places_websocket_address_is_for_one_seat(server):
    match, _ = await_matches(server, *(join(server, "dynablaster", name=name) for name in "AB"))
    path = match["endpoints"]["websocket"].partition(str(server.port))[2]
    with Bomber(server, path) as first, Bomber(server, path) as second:
        assert first.start()["playerId"] == second.start()["playerId"]


def test_ratings_decide_who_meets(start_server, monkeypatch):
    server = start_server(matchmaking={**QUICK, "rating_range_per_s": 0})
    players = [KnownPlayer(server, name) for name in "ABCD"]
    ratings = {one.id: Rating(mu) for one, mu in zip(players, [10, 40, 11, 41], strict=True)}

    async def rating(self, player_id, kind):
        return ratings[player_id]

    monkeypatch.setattr(Careers, "rating", rating)
    places = [join(server, "dynablaster", one.key) for one in players]
    a, b, c, d = (match["id"] for match in await_matches(server, *places))
    assert a == c != b == d


def test_a_place_can_be_read_and_cancelled(server):
    answer = queue(server, "nuggets", "POST", body={"party": "x" * 8, "party_size": 2, "name": "A"})
    place = server.request("GET", answer.headers["Location"], token=None).json
    assert (place["state"], place["party"]) == ("gathering", {"size": 2, "names": ["A"]})
    sizes = {"players": 2, "fewest_players": 1, "fill_after_s": 600}
    assert queue(server, "nuggets").json == {"game": "nuggets", "waiting": 1, **sizes}
    assert queue(server, "dynablaster", "DELETE", place).status == 404
    assert queue(server, "nuggets", "DELETE", place).json["cause"] == "left"
    assert queue(server, "nuggets").json["waiting"] == 0


@pytest.mark.parametrize(
    ("kind", "body", "status", "field"),
    [
        ("chess", {}, 404, "game"),
        ("arena", {}, 404, "game"),
        ("nuggets", {"party": "long-enough", "party_size": 3}, 400, "party_size"),
        ("nuggets", {"party": "not a code", "party_size": 2}, 400, "party"),
        ("nuggets", {"rating": 99}, 400, "rating"),
    ],
)
def test_a_bad_request_names_its_field(server, kind, body, status, field):
    answer = queue(server, kind, "POST", body=body)
    assert (answer.status, answer.json["field"]) == (status, field)


def test_a_full_queue_refuses_at_once(start_server):
    settings = {"max_waiting": 2, "max_waiting_per_address": 1, "fill_after_s": 600}
    server = start_server(matchmaking=settings)

    def ask(address):
        headers = {"X-Forwarded-For": address}
        return server.request("POST", "/api/v1/queues/nuggets", token=None, headers=headers).status

    assert [ask(f"203.0.113.{last}") for last in (1, 1, 2, 3)] == [201, 429, 201, 503]
    assert "max_waiting" in first_answer(server, "/ws/nuggets?game=match", "PLAY late")


def test_a_group_is_as_large_as_the_rules_allow(plugins, start_server):
    games = {"dynablaster": {"max_humans": 1}, "hunt": {"min_players": 3}}
    server = start_server(matchmaking={"players": 2}, **games)
    sizes = [queue(server, kind).json["players"] for kind in ("dynablaster", "nuggets", "hunt")]
    assert sizes == [1, 2, 3]
