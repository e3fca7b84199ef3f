"""These walk the server's own table of routes, so a new route is covered once it exists."""

import re

import pytest

from actors.operators.scopes import Scope, with_included
from tests.protocols.operators.support import call, entries, mint
from tickhall.server import assembly

# Routes at which a token can do nothing that a stranger cannot, or only see more of what is open.
OPEN = {
    *("health", "readiness", "metrics", "description", "description_at_the_root"),
    *("front_page", "asset", "installed_games", "where_to_connect", "segment"),
    "draw_replay_file",
    *("list_games", "show_game", "get_replay", "show_room", "rematch", "list_ticks"),
    *("list_replays", "show_game_settings", "qr_code", "follow_events"),
    *(
        "list_bots",
        "list_bot_matches",
        "show_ladder",
        "show_leaderboard",
        "show",
        "list_tournaments",
        "show_tournament",
    ),
    *("list_tournament_matches", "show_standings"),
    *("show_queue", "join_queue", "show_place", "leave_queue"),
    *("show_player", "show_history", "show_own_player", "show_own_history", "show_own_token"),
    *("rename_own_player", "delete_own_player", "issue_pass", "replace_own_key"),
}
STEPS_OF_PLAY = {"issue_pass", "join_queue", "leave_queue"}
NO_SUCH_ID = "0123456789ab"
BAD_BODY = b"not JSON"


@pytest.fixture
def walk(start_server, monkeypatch):
    """A server, and each route's name, method, path and scope."""
    apps, build_app = [], assembly.build_app
    monkeypatch.setattr(
        assembly, "build_app", lambda site: apps.append(build_app(site)) or apps[-1]
    )
    server, routes = start_server(rate_limits=False), []
    for rule in apps[0].url_map.iter_rules():
        view = apps[0].view_functions[rule.endpoint]
        path = re.sub(r"<[^>]+>", NO_SUCH_ID, re.sub(r"<int:\w+>", "0", rule.rule))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            routes.append((view.__name__, method, path, getattr(view, "scope", None)))
    return server, routes


@pytest.mark.long
def test_every_route_refuses_each_key_that_is_too_narrow(walk):
    server, routes = walk
    assert {name for name, *_, scope in routes if scope is None} == OPEN
    alone = {scope: mint(server, scope)[1] for scope in Scope}
    described = call(server, "GET", "/openapi.json").json["paths"].values()
    listed = {one["operationId"]: one.get("x-scope") for path in described for one in path.values()}
    for name, method, path, scope in (route for route in routes if route[0] not in OPEN):
        narrow = [one for one in Scope if scope not in with_included([one])]
        for key in (*(alone[one] for one in narrow), mint(server, *narrow)[1]):
            answer = server.request(method, path, token=key)
            assert (answer.status, scope in answer.json["detail"]) == (403, True), name
        body = None if method == "GET" else BAD_BODY  # So that nothing drains.
        assert server.request(method, path, body, token=alone[scope]).status not in (401, 403), name
        assert listed[name] == scope if path.startswith("/api/") else name not in listed


@pytest.mark.long
def test_every_change_is_recorded_once(walk):
    server, routes = walk
    changes = [route for route in routes if route[1] != "GET"]
    statuses = [server.request(method, path, BAD_BODY).status for _, method, path, _ in changes]
    assert [(one["action"], one["method"], one["status"]) for one in entries(server)] == [
        (name, method, status)
        for (name, method, *_), status in zip(changes, statuses, strict=True)
        if name not in STEPS_OF_PLAY
    ]
