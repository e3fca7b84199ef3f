"""Each game and replay keeps the version of the rules that it began with."""

import json
import signal

import pytest

from tests.plugins.hunter import Hunter
from tests.support.servers import run_tickhall
from tests.support.three_games import verify
from tests.support.waiting import eventually

UPGRADED = {"hunt": "tests.plugins.hunt:upgraded"}
ONLY_THE_NEW = {"hunt": "tests.plugins.hunt:without_version_1"}


def next_points(server, game):
    """What the bot's next goal is worth, at most: 1 under version 1, and 10 under version 2."""
    before = server.show(game)["players"][0]["score"]
    return eventually(lambda: server.show(game)["players"][0]["score"] - before)


@pytest.mark.long
def test_an_upgrade_with_games_running(plugins, launch):
    server = launch("--workers=1", "--no-demo")
    old, finished = (server.create("hunt", bots=["builtin"], tick_ms=100) for _ in range(2))
    server.api("DELETE", f"/{finished['id']}")
    with Hunter(server, f"game={old['id']}&seat=k") as ada:
        ada.sit()
        ada.claim(5)
        plugins.install(UPGRADED)
        server.process.send_signal(signal.SIGHUP)
        assert ada.until("end")["reason"] == "shutdown"
    eventually(lambda: server.events("rolling restart done"), patience=60)
    with Hunter(server, "seat=k") as ada:
        assert ada.score_in(ada.sit()) == 5
        new = server.create("hunt", bots=["builtin"] * 2)
        assert (next_points(server, old) < 10, next_points(server, new) % 10) == (True, 0)
        server.api("DELETE", f"/{old['id']}")
    server.api("DELETE", f"/{new['id']}")
    replays = [verify(server, game["id"]) for game in (finished, old, new)]
    assert [json.loads(one.chunks[0].start)["version"] for one in replays] == [1, 1, 2]
    assert server.events("fault") == []


@pytest.mark.long
def test_games_and_replays_of_a_version_that_was_dropped_wait_for_it(
    plugins, start_server, tmp_path
):
    server = start_server(data_dir=tmp_path)
    live, ended = (server.create("hunt", bots=["builtin"] * 2) for _ in range(2))
    server.api("DELETE", f"/{ended['id']}")
    (file := tmp_path / "old.replay").write_bytes(server.api("GET", f"/{ended['id']}/replay").data)
    server.stop()

    plugins.install(ONLY_THE_NEW)
    server, lack = start_server(data_dir=tmp_path), "needs version 1 of the rules of hunt"
    answer = server.api("GET", f"/{live['id']}")
    assert (answer.status, lack in answer.json["detail"]) == (503, True)
    assert lack in run_tickhall("replay", file).stderr
    server.stop()

    plugins.install(UPGRADED)
    assert next_points(start_server(data_dir=tmp_path), live) > 0
    assert "Verified hunt game" in run_tickhall("replay", file, "--verify").stdout
