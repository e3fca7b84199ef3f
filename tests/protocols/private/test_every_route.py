"""These walk the server's own tables of routes, so a new route is covered once it exists."""

import re
from contextlib import suppress

import pytest
from websockets.exceptions import InvalidStatus

from tests.protocols.private.support import INVITATION, WRONG, create, first_answer, read
from tests.support.clients import HttpBot
from tickhall.server import assembly

NAME = "Ermintrude"
_ENDLESS = ("/api/v1/events",)  # Their answers are streams.


@pytest.fixture
def routes(plugins, start_server, monkeypatch):
    apps, build_app = [], assembly.build_app
    monkeypatch.setattr(
        assembly, "build_app", lambda site: apps.append(build_app(site)) or apps[-1]
    )
    server = start_server(rate_limits=False)
    return server, list(apps[0].url_map.iter_rules())


def _path(rule, game):
    values = {"game_id": game["id"], "player_id": "A", "number": "0"}
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda name: values.get(name[1], game["game"]), rule.rule)


def _check_http(server, rules, game):
    for rule in (one for one in rules if one.rule not in _ENDLESS):
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            for headers in ({}, {"Tickhall-Invitation": WRONG}):
                answer = server.request(method, _path(rule, game), token=None, headers=headers)
                if "game_id" in rule.arguments:
                    assert answer.status in (401, 403), (method, rule)
                assert NAME.encode() not in answer.data, (method, rule)
                assert game["id"].encode() not in answer.data, (method, rule)


@pytest.mark.long
def test_no_route_shows_a_private_game_to_a_stranger(routes):
    server, rules = routes
    with HttpBot(lambda _: "L") as bot:
        bots = [{"name": NAME, "url": bot.url}]
        game = create(server, "arena", private=True, invitation=INVITATION, bots=bots)
        _check_http(server, rules, game)
        server.api("DELETE", f"/{game['id']}")
    assert game["id"] in bot.requests[0]["headers"]["X-Tickhall-Game"]
    assert INVITATION not in str([dict(one["headers"]) for one in bot.requests])
    guarded = [one for one in rules if "game_id" in one.arguments and "GET" in one.methods]
    statuses = [read(server, _path(rule, game), INVITATION).status for rule in guarded]
    assert statuses.count(200) >= 4 and 403 not in statuses
    _check_http(server, rules, game)  # What the friend's requests have cached is guarded too.


def test_no_socket_seats_or_shows_a_stranger(routes):
    server, _ = routes
    for kind in server.lobby.kinds:
        game = create(server, kind, private=True, invitation=INVITATION)
        heard = []
        for path in server.listener._routes:
            address = f"{path}{game['id']}?" if path[1:].endswith("/") else f"{path}?"
            for greeting in ('{"command": "START"}', "PLAY stranger", "SPECTATE"):
                query = f"game={game['id']}&seat=made-up"
                with suppress(InvalidStatus):
                    heard.append(first_answer(server, address + query, greeting))
        assert any("invitation" in one for one in heard)
        assert all(len(one) < 200 and "terrain" not in one for one in heard), kind
        assert not any(one.startswith(("OK", "GRID")) for one in heard), kind
        assert server.show(game)["players"] == game["players"]
        assert "terrain" in first_answer(server, f"/ws/watch/{game['id']}?invitation={INVITATION}")
