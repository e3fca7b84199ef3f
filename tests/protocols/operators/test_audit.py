import json

from tests.protocols.operators.support import call, entries, made, mint
from tests.support.competing import CLASSROOM, CODE, refusal, sign_up
from tests.support.players import KnownPlayer


def test_an_entry_says_who_what_where_and_how_it_ended_and_holds_no_secret(start_server):
    server = start_server(competition=CLASSROOM, limits={"trusted_proxies": "127.0.0.1"})
    token_id, key = mint(server, "games:create")
    url, headers = f"{server.url}/secret-path", {"X-Forwarded-For": "198.51.100.4"}
    body = {"game": "arena", "private": True, "bots": [{"name": "a", "url": url}]}
    body["settings"] = {"min_players": 2}
    game = made(server.api("POST", "", body, token=key, headers=headers))
    assert server.api("DELETE", f"/{game['id']}", token=key).status == 403
    assert server.api("DELETE", f"/{game['invitation']}").status == 404
    assert call(server, "DELETE", f"/tokens/{key}", key="wrong").status == 401
    bot_path, bot_key = sign_up(server, "Ada's", url)
    call(server, "PATCH", bot_path, {"url": f"{url}2"}, bot_key)
    (ada := KnownPlayer(server)).call("PATCH", body={"name": "Adah"})
    found, game_path, bot_id = entries(server, "limit=2"), f"/games/{game['id']}", bot_path[6:]
    assert [
        (one["by"]["kind"], one["by"]["id"], one["path"].removeprefix("/api/v1"), one["outcome"])
        for one in found
    ] == [
        ("admin", "admin", f"/tokens/{token_id}", "done"),
        ("token", token_id, game_path, "done"),
        ("token", token_id, game_path, "refused"),
        ("admin", "admin", "/games/*", "refused"),
        ("anonymous", "", "/tokens/*", "refused"),
        ("bot", bot_id, "/bots", "done"),
        ("bot", bot_id, bot_path, "done"),
        ("anonymous", "", f"/players/{ada.id}", "done"),
        ("player", ada.id, "/players/me", "done"),
    ]
    assert [one["address"] for one in found[:2]] == ["127.0.0.1", "198.51.100.4"]
    for secret in (server.token, key, game["invitation"], "secret-path", CODE, bot_key, ada.key):
        assert secret not in json.dumps(found)
    assert refusal(call(server, "GET", "/audit?cursor=x")) == (400, "cursor")


def test_a_stranger_cannot_flood_it(server):
    assert {server.api("POST", token=None).status for _ in range(30)} == {401}
    server.create("nuggets")
    assert [one["outcome"] for one in entries(server)] == ["refused"] * 20 + ["done"]
