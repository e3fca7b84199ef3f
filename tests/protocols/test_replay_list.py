"""The list of replays, and the commands that take the start of an id."""

import json
import time

import pytest

from actors.runtime import replay_search
from tests.support.servers import run_tickhall
from tests.support.waiting import eventually


@pytest.fixture(params=["sqlite", "redis"])
def any_server(request):
    store = {"store": request.getfixturevalue("redis").url} if request.param == "redis" else {}
    return request.getfixturevalue("start_server")(**store)


def start(server, name, **more):
    body = {"game": "arena", "bots": [{"name": name, "url": "builtin"}], **more}
    return server.api("POST", "", body).json["id"]


def pages(server, query="", **options):
    found, cursor = [], ""
    while cursor is not None:
        page = server.request("GET", f"/api/v1/replays?{query}{cursor}", **options).json
        found.append([game["id"] for game in page["games"]])
        cursor = page["next"] and f"&cursor={page['next']}"
    return found


def test_replays_are_in_order_of_ending_and_searched_in_slices(any_server, monkeypatch):
    server, began = any_server, time.time()
    ada, bob, cy = (start(server, name) for name in ("Ada", "Bob", "Cy"))
    hidden, mine = start(server, "Adam", private=True), server.create("nuggets")["id"]
    start(server, "Ada, still playing")
    for game in (bob, hidden, mine, ada, cy):
        server.api("DELETE", f"/{game}")
        time.sleep(0.002)  # Redis keeps milliseconds.
    assert pages(server, "limit=2", token=None) == [[cy, ada], [mine, bob]]
    assert pages(server) == [[cy, ada, mine, hidden, bob]]
    assert pages(server, "search=aDa", token=None) == [[ada]]
    assert pages(server, "search=aDa") == [[ada, hidden]]
    assert pages(server, f"search={bob[:6]}") == [[bob]]
    assert pages(server, f"search={hidden}", token=None) == [[]]
    assert pages(server, "game=nuggets") == [[mine]]
    (latest,) = server.request("GET", "/api/v1/replays?limit=1").json["games"]
    assert began < latest.pop("ended_at") <= time.time()
    assert latest == server.show(cy)
    assert [game["id"] for game in server.games("state=ended")] == [ada, bob, cy, hidden, mine]
    assert server.games("state=ended&search=Ada") == []
    monkeypatch.setattr(replay_search, "MOST_READ", 2)
    monkeypatch.setattr(replay_search, "_A_TURN", 1)
    assert pages(server, "search=bob", token=None) == [[], [], [bob]]
    for query in ("cursor=7", "cursor=1.0-99999", "limit=0", "game=chess"):
        refused = server.request("GET", f"/api/v1/replays?{query}")
        assert (refused.status, refused.json["field"]) == (400, query.partition("=")[0])


@pytest.mark.long
def test_commands_list_replays_and_take_a_short_id(server):
    def run(*arguments):
        env = {"TICKHALL_URL": server.url, "TICKHALL_ADMIN_TOKEN": server.token}
        return run_tickhall(*arguments, env=env)

    game = start(server, "Ada", settings={"power": 5, "tick_ms": 20, "ticks": 100_000})
    eventually(lambda: server.show(game)["tick"])
    assert (
        json.loads(run("games", "settings", game[:6], "--admin").stdout)["settings"]["power"] == 5
    )
    assert "finished" in run("games", "end", game[:6]).stdout
    (_, line) = run("games", "replays", "--search", "ada").stdout.splitlines()
    assert line.split()[:3] == [game, "arena", "finished"]
    assert f"Verified arena game {game}" in run("replay", game[:6], "--verify").stdout
    assert "no live game or replay has an id" in run("games", "show", "0" * 15).stderr
