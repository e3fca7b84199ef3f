"""Making, changing and deleting a player through the API."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.players import KnownPlayer, duel, leaderboard
from tests.support.servers import TOKEN

PLAYERS = "/api/v1/players"


def sign_up(server, address, token=None):
    headers = {"X-Forwarded-For": address}
    return server.request("POST", PLAYERS, {"name": "Ada"}, token=token, headers=headers)


def test_one_call_gives_a_name_and_a_key(server):
    made = server.request("POST", PLAYERS, {"name": "  Zoë \u00a0Ng "}, token=None)
    player, key = made.json["player"], made.json["key"]
    assert (made.status, player["name"], player["games"]) == (201, "Zoë Ng", [])
    assert made.headers["Cache-Control"] == "no-store"
    assert server.request("GET", f"{PLAYERS}/me", token=key).json == player
    assert server.request("GET", made.headers["Location"], token=None).json == player
    stored = b"".join(path.read_bytes() for path in Path(server.data_dir).glob("*.db*"))
    assert player["id"].encode() in stored and key.encode() not in stored


@pytest.mark.parametrize("name", ["", " ", "x" * 51, "a\x1b[2J", "\u202eadA", "\u200d", 7, None])
def test_a_bad_name_is_refused(server, name):
    answer = server.request("POST", PLAYERS, {"name": name}, token=None)
    assert (answer.status, answer.json["field"]) == (400, "name")


@pytest.mark.parametrize("token", [None, TOKEN, "thp_guess", "eyJ.e30."])
def test_only_a_key_is_somebody(server, token):
    for method, path in [("GET", ""), ("DELETE", ""), ("POST", "/pass"), ("GET", "/history")]:
        answer = server.request(method, f"{PLAYERS}/me{path}", token=token)
        assert (answer.status, answer.json["field"]) == (401, "Authorization")


def test_a_key_is_no_admin_token(server):
    ada, bob = KnownPlayer(server), KnownPlayer(server)
    assert server.request("DELETE", f"{PLAYERS}/{bob.id}", token=ada.key).status in (401, 403)
    assert server.request("DELETE", f"{PLAYERS}/{bob.id}").status == 200
    assert (ada.call("GET").status, bob.call("GET").status) == (200, 401)


def test_a_new_key_replaces_the_old(server):
    key = (ada := KnownPlayer(server)).call("POST", "/key").json["key"]
    assert ada.call("GET").status == 401
    ada.key = key
    assert ada.call("GET").json["id"] == ada.id


def test_a_new_key_whose_reply_was_lost_is_given_again(server):
    def replace(key, once):
        headers = {"Idempotency-Key": once}
        return server.request("POST", f"{PLAYERS}/me/key", token=key, headers=headers)

    ada = KnownPlayer(server)
    first, again = replace(ada.key, "once"), replace(ada.key, "once")
    assert (again.status, again.json) == (201, first.json)
    assert (replace(ada.key, "guess").status, ada.call("GET").status) == (401, 401)
    assert replace(first.json["key"], "once").json["key"] not in (ada.key, first.json["key"])
    assert replace(ada.key, "once").status == 401


def test_leaderboards_follow_a_new_name_and_forget_a_deleted_player(server):
    ada, bob = KnownPlayer(server), KnownPlayer(server, "Bob")
    ada.played(game_id := duel(server, ada, bob))
    assert ada.call("PATCH", "", {"name": "Countess"}).json["name"] == "Countess"
    for query in ("", "period=week"):
        assert [one["name"] for one in leaderboard(server, query)["standings"]] == [
            "Countess",
            "Bob",
        ]
    assert ada.call("DELETE").json == {"id": ada.id}
    for query in ("", "period=week"):
        (only,) = leaderboard(server, query)["standings"]
        assert (only["rank"], only["name"]) == (1, "Bob")
    for path in ("", "/history"):
        assert server.request("GET", f"{PLAYERS}/{ada.id}{path}").status == 404
    assert bob.played(game_id)["rating_change"] < 0


def test_each_address_has_a_ration_that_outlasts_a_restart(start_server, tmp_path, monkeypatch):
    monkeypatch.setattr("actors.players.accounts.sign_ups_prefix", lambda _: "sign-ups/99999999/")
    settings = {"players": {"sign_ups_per_hour": 3}, "data_dir": tmp_path}
    server = start_server(**settings)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: sign_up(server, f"2001:db8::{n}").status, range(8))
    assert sorted(answers) == [201] * 3 + [429] * 5
    server.stop()
    refused = sign_up(server := start_server(**settings), "2001:db8::99")
    assert "players.sign_ups_per_hour" in refused.json["detail"]
    assert 0 < int(refused.headers["Retry-After"]) <= 3600
    assert sign_up(server, "203.0.113.9").status == 201
    assert sign_up(server, "2001:db8::99", TOKEN).status == 201


def test_where_sign_up_is_closed_only_the_operator_makes_players(start_server):
    server = start_server(players={"sign_up": False})
    assert sign_up(server, "203.0.113.9").status == 403
    key = sign_up(server, "203.0.113.9", TOKEN).json["key"]
    assert server.request("GET", f"{PLAYERS}/me", token=key).status == 200


@pytest.mark.parametrize("query", ["period=year", "around=you", "cursor=1", "limit=101"])
def test_a_bad_query_names_its_field(server, query):
    answer = server.request("GET", f"/api/v1/leaderboards/nuggets?{query}")
    assert (answer.status, answer.json["field"]) == (400, query.partition("=")[0])
