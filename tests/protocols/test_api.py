import gc
import time

import jsonschema
import pytest
from openapi_spec_validator import validate
from quart import Request

from actors.runtime.archive import Archive
from protocols.transport.addresses import Addresses
from tests.support.clients import HttpBot
from tests.support.waiting import eventually

BUILT_IN = {"name": "b", "url": "builtin"}


def problem(answer):
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.json["status"] == answer.status
    return answer.status, answer.json.get("field")


def test_a_game_from_creation_to_its_end(server):
    created = server.api("POST", "", {"game": "arena", "seed": 77, "settings": {"tick_ms": 10}})
    path = f"/{created.json['id']}"
    assert (created.status, created.headers["Location"]) == (201, f"/api/v1/games{path}")
    assert created.json == {
        "id": path[1:],
        "game": "arena",
        "state": "waiting",
        "tick": 0,
        "players": [],
        "endpoints": {},
    }
    added = server.api("POST", f"{path}/bots", BUILT_IN)
    assert (added.status, added.json["state"]) == (201, "running")
    assert added.json["players"] == [{"id": "A", "name": "b", "score": 0}]
    eventually(lambda: server.show(path[1:])["tick"] > 2)
    paused = server.api("POST", f"{path}/pause").json
    time.sleep(0.1)
    assert (paused["state"], server.show(paused)) == ("paused", paused)
    assert server.metric("tickhall_games", game="arena", state="paused") == 1
    assert problem(server.api("GET", f"{path}/replay")) == (409, None)
    assert server.api("POST", f"{path}/resume").json["state"] == "running"
    eventually(lambda: server.show(paused)["tick"] > paused["tick"])
    assert server.api("DELETE", f"{path}/players/A").json["players"] == []
    ended = server.api("DELETE", path).json
    assert (ended["state"], ended["seed"]) == ("finished", 77)
    assert server.api("DELETE", path).json == server.show(ended) == ended
    assert problem(server.api("POST", f"{path}/pause")) == (409, None)
    assert server.metric("tickhall_games", game="arena") == 0
    assert server.metric("tickhall_tick_lateness_seconds_count", game="arena") > 2


@pytest.mark.parametrize("token", [None, "wrong", "é"])
def test_reading_is_open_and_every_change_needs_the_token(server, token):
    path = f"/{server.create('arena')['id']}"
    assert server.api("GET", path, token=None).status == 200
    changes = [("POST", ""), ("DELETE", path), ("DELETE", f"{path}/players/A")]
    changes += [("POST", f"{path}/{action}") for action in ("bots", "pause", "resume")]
    for method, target in changes:
        answer = server.api(method, target, {"game": "arena"}, token=token)
        assert problem(answer) == (401, "Authorization")
    assert [game["state"] for game in server.games("game=arena")] == ["waiting"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"{", None),
        (b"[" * 100_000, None),
        ([], None),
        ({}, "game"),
        ({"game": "chess"}, "game"),
        ({"game": "arena", "setings": {}}, "setings"),
        ({"game": "arena", "seed": "x"}, "seed"),
        ({"game": "arena", "seed": 2**64}, "seed"),
        ({"game": "arena", "settings": {"tick_ms": -1}}, "settings.tick_ms"),
        ({"game": "arena", "settings": {"colour": 1}}, "settings.colour"),
        ({"game": "arena", "bots": [{"name": "a"}]}, "bots[0].url"),
        ({"game": "arena", "bots": [BUILT_IN, {"name": "a", "url": "x"}]}, "bots[1].url"),
        ({"game": "arena", "bots": [BUILT_IN] * 27}, "bots"),
        ({"game": "nuggets", "bots": [BUILT_IN]}, "bots"),
        ({"game": "nuggets", "settings": {"map": ".?"}}, "settings.map"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_names_its_field_and_makes_no_game(server, body, field):
    assert problem(server.api("POST", "", body)) == (400, field)
    assert len(server.games()) == 1


def test_other_errors_are_problems_too(server, monkeypatch):
    full = server.create("arena", bots=["builtin"] * 26)["id"]
    nuggets = server.games()[0]["id"]
    for method, path, body, expected in [
        ("GET", "/nothing", None, (404, None)),
        ("GET", "/a/b/c/d", None, (404, None)),
        ("PUT", "", None, (405, None)),
        ("GET", "?state=asleep", None, (400, "state")),
        ("GET", "?game=chess", None, (400, "game")),
        ("GET", "?cursor=x", None, (400, "cursor")),
        ("GET", "?limit=0", None, (400, "limit")),
        ("DELETE", f"/{full}/players/9", None, (404, None)),
        ("POST", f"/{full}/bots", BUILT_IN, (409, None)),
        ("POST", f"/{nuggets}/bots", BUILT_IN, (409, None)),
    ]:
        assert problem(server.api(method, path, body)) == expected
    too_big = server.api("POST", headers={"Content-Length": str(1 << 21)})
    assert problem(too_big) == (413, None)
    monkeypatch.setattr(Archive, "result", lambda *_: 1 / 0)
    assert problem(server.api("GET", "/x")) == (500, None)
    assert server.metric("tickhall_errors_total", part="api") == 1


def test_pages_list_every_game_once_while_games_come_and_go(server):
    made = [server.create("dynablaster")["id"] for _ in range(5)]
    page = server.api("GET", "?game=dynablaster&limit=2").json
    listed = page["games"]
    server.api("DELETE", f"/{made[0]}")
    made.append(server.create("dynablaster")["id"])
    while page["next"]:
        page = server.api("GET", f"?game=dynablaster&limit=2&cursor={page['next']}").json
        listed += page["games"]
    assert [game["id"] for game in listed] == made
    assert [game["id"] for game in server.games("state=finished")] == made[:1]


def test_no_open_reply_shows_a_bots_url_or_a_live_seed(server):
    with HttpBot(lambda _: " ") as bot:
        game = server.create("arena", bots=[bot.url + "hush"], seed=987654321)
        eventually(lambda: bot.requests)
        for path in ("/api/v1/games", f"/api/v1/games/{game['id']}", "/metrics", "/"):
            text = server.request("GET", path, token=None).text
            assert "hush" not in text
            assert "987654321" not in text
        assert game["id"] not in server.request("GET", "/metrics").text


def test_a_game_does_not_keep_the_request_that_made_it(server):
    path = f"/{server.create('arena')['id']}/bots"
    with HttpBot(lambda _: " ") as bot:
        server.api("POST", path, {"name": "a", "url": bot.url})
        eventually(lambda: Request not in kinds_alive())


def kinds_alive():
    gc.collect()
    return {kind for one in set(map(type, gc.get_objects())) for kind in one.__mro__}


def test_the_public_flags_decide_every_address_shown(start_server):
    server = start_server(public_url="https://play.example/hall/", public_udp_host="udp.example")
    game = server.create("dynablaster")
    url = f"wss://play.example/hall/ws/dynablaster?game={game['id']}"
    assert game["endpoints"] == {"websocket": url}
    assert server.games()[0]["endpoints"]["udp"] == f"udp.example:{server.udp_port}"
    for path in ("/", "/api/v1/openapi.json"):
        assert "127.0.0.1" not in server.request("GET", path).text


@pytest.mark.parametrize(
    ("addresses", "http", "udp"),
    [
        (Addresses("10.0.0.1", 80), "http://10.0.0.1:80", "10.0.0.1:5"),
        (Addresses("::1", 80), "http://[::1]:80", "[::1]:5"),
        (Addresses("0.0.0.0", 80), "http://seen.example:81", "seen.example:5"),
        (Addresses("0.0.0.0", 80, "https://p.example"), "https://p.example", "p.example:5"),
    ],
)
def test_only_a_server_on_every_address_goes_by_the_host_header(addresses, http, udp):
    shown = addresses.as_reached_by("seen.example:81")
    assert (shown.http, shown.udp(5)) == (http, udp)


def test_the_probes(server):
    def statuses():
        return [server.request("GET", path).status for path in ("/healthz", "/readyz")]

    assert statuses() == [200, 200]
    server.request("POST", "/api/v1/drain")
    assert statuses() == [200, 503]


def test_the_description_is_valid_and_true_of_real_replies(server):
    description = server.request("GET", "/api/v1/openapi.json").json
    validate(description)
    assert sum(len(methods) for methods in description["paths"].values()) >= 12

    def check(value, schema):
        jsonschema.validate(value, {**description, "$ref": f"#/components/schemas/{schema}"})

    body = {"game": "arena", "settings": {"power": 3}, "bots": [BUILT_IN]}
    check(body, "NewGame")
    check(server.api("POST", "", body).json, "Game")
    check(server.api("GET").json, "GamePage")
    check(server.api("GET", "/x").json, "ProblemDetails")
    with pytest.raises(jsonschema.ValidationError):
        check({**body, "game": "nuggets"}, "NewGame")


def test_a_location_header_is_ascii(start_server):
    answer = start_server(public_url="https://play.example/żółw%20/").api(
        "POST", "", {"game": "arena"}
    )
    assert answer.headers["Location"].startswith("https://play.example/%C5%BC%C3%B3%C5%82w%20/api/")
