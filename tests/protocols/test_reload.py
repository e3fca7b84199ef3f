"""What a reload changes in a running server, through its route."""

import pytest

from tests.support.clients import Bomber, Miner
from tests.support.waiting import eventually

BEHIND_A_PROXY = {"X-Forwarded-For": "203.0.113.9"}  # Only a header: loopback itself is exempt.


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "tickhall.toml").write_text("")
    return path


@pytest.fixture
def server(start_server, file):
    return start_server(config=file)


@pytest.fixture
def reload(server, file):
    def reload_with(text):
        file.write_text(text)
        answer = server.request("POST", "/api/v1/reload").json
        (outcome,) = answer["nodes"]
        assert answer["succeeded"] == (outcome["outcome"] == "reloaded")
        return outcome

    return reload_with


def in_force(server):
    settings = server.request("GET", "/api/v1/settings").json["settings"]
    return {one["name"]: (one["value"], one["source"]) for one in settings}


def test_new_games_get_new_defaults_and_those_in_play_keep_theirs(server, reload):
    old = server.create("nuggets")
    outcome = reload("[nuggets]\ngold_pieces = 77\n[dynablaster]\nround_ms = 5000\n")
    assert sorted(outcome["changed"]) == ["dynablaster.round_ms", "nuggets.gold_pieces"]
    assert server.lobby.kinds["dynablaster"].room_settings == {}
    for game, gold in ((old, 250), (server.create("nuggets"), 77)):
        with Miner(game) as miner:
            assert miner.join()[2] == f"GOLD 0 0 {gold}"
    eventually(
        lambda: (
            [one.settings.gold_pieces for one in list(server.lobby.games.values()) if one.label]
            == [77, 77]
        )
    )
    with Miner(server.udp_port) as miner:
        assert miner.join()[2] == "GOLD 0 0 77"
        (played,) = [one for one in server.games("state=live") if _at(one, server)]
        assert sorted(reload("")["changed"]) == sorted(outcome["changed"])
        assert server.show(played)["state"] == "running"


def _at(game, server):
    return game["endpoints"]["udp"].endswith(f":{server.udp_port}")


def test_a_changed_map_file_is_read_again(server, reload, file):
    (drawn := file.with_name("castle.txt")).write_text(_room(30))
    assert reload("map = 'castle.txt'")["changed"] == ["map", "nuggets.map"]
    drawn.write_text(_room(40))
    assert reload("map = 'castle.txt'")["changed"] == ["nuggets.map"]
    with Miner(server.create("nuggets")) as miner:
        assert int(miner.join()[1].split()[2]) >= 42


def _room(width):
    wall = f"+{'-' * width}+\n"
    return wall + f"|{'.' * width}|\n" * 10 + wall


def test_limits_change_for_an_address_that_is_known_already(server, reload):
    def statuses():
        asking = {"token": None, "headers": BEHIND_A_PROXY}
        return {server.api("GET", **asking).status for _ in range(30)}

    assert statuses() == {200}
    limits = "[limits]\nrequests_per_second = 1\nbody_bytes = 1024\ngames = 2\n"
    reload(limits)
    assert 429 in statuses()
    assert server.api("POST", "", {"game": "x" * 2000}).status == 413
    assert "limits.games" in server.api("POST", "", {"game": "arena"}).json["detail"]
    assert reload("rate_limits = false\n" + limits)["changed"] == ["rate_limits"]
    assert statuses() == {200}
    reload("[limits]\nmessage_bytes = 100000\nheader_bytes = 60000\n")
    assert server.api("GET", headers={"X-Long": "x" * 40_000}).status == 200
    with Bomber(server) as bomber:
        bomber.start()
        bomber.socket.send('{"command": "GETMAP"' + " " * 50_000 + "}")
        bomber.until(lambda frame: len(frame["objects"]) == 143)


def test_the_other_tables_follow(server, reload):
    def sign_up(path, **body):
        return server.request("POST", f"/api/v1/{path}", {"name": "ada", **body}, token=None)

    bot = {"url": "http://127.0.0.1:1/", "invitation": "open"}
    assert "sign-up is closed" in sign_up("bots", **bot).json["detail"]
    reload(
        "keep_results = 500\ncors_origins = ['https://example.org']\n[players]\nsign_up = false\n"
        "[matchmaking]\nplayers = 2\nfill_after_s = 7\n"
        "[competition]\nladder = false\ninvitation = 'open'\nallow_networks = '127.0.0.1/32'\n"
    )
    assert sign_up("players").status == 403
    assert sign_up("bots", **bot).status == 201
    queue = server.request("GET", "/api/v1/queues/dynablaster").json
    assert (queue["players"], queue["fill_after_s"]) == (2, 7)
    called = server.api("GET", headers={"Origin": "https://example.org"})
    assert called.headers["Access-Control-Allow-Origin"] == "https://example.org"
    assert server.lobby.writer.retention.results == 500
    assert in_force(server)["competition.invitation"][0] == "(hidden)"


def test_what_needs_a_restart_is_named_and_keeps_its_value(server, reload, file):
    text = "public_url = 'https://games.example.org'\ntrace = true\n"
    assert [reload(text)[name] for name in ("changed", "needs_restart", "changed")] == [
        ["trace"],
        ["public_url"],
        [],
    ]
    settings = in_force(server)
    assert (settings["public_url"], settings["trace"]) == ((None, "default"), (True, str(file)))
    assert reload("")["needs_restart"] == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("[arena]\nticks = 0", "arena.ticks"), ("map = 'nowhere.txt'", "nowhere"), ("=", "TOML")],
)
def test_a_bad_file_changes_nothing(server, reload, bad, cause):
    reload("[limits]\ngames = 9\n")
    before = in_force(server)
    outcome = reload(f"trace = true\n{bad}\n")
    assert (outcome["outcome"], outcome["changed"]) == ("refused", [])
    assert cause in outcome["error"]
    assert in_force(server) == before
    recorded = server.request("GET", "/api/v1/audit").json["entries"]
    assert [one["outcome"] for one in recorded[:2]] == ["failed", "done"]
