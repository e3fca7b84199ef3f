import os
import random
import signal
import socket
import time

import pytest

from actors.storage.sqlite_store import SqliteStore
from actors.storage.store import StoreError
from tests.actors.test_sqlite_store import sql
from tests.support.clients import Bomber, Miner
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.three_games import ThreeGames, free_ports, verify
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.long


def test_games_go_on_after_being_killed_at_random_moments(launch):
    kills = 20
    chance, ports = random.Random(kills), free_ports()
    server = launch(*ports)
    with ThreeGames(server) as games:
        time.sleep(1)  # A join is play like any other, and its last second may be lost.
        short_matches = {}
        for _ in range(kills):
            seen, stop_at = [], time.monotonic() + chance.uniform(0.2, 2.5)
            made = server.create(
                "arena", bots=["builtin"] * 2, ticks=chance.randint(5, 200), tick_ms=10
            )
            short_matches[made["id"]] = None
            while time.monotonic() < stop_at:
                games.act()
                ticks = games.ticks(server)
                seen.append((time.monotonic(), ticks))
                short_matches |= {one["id"]: one for one in server.games("state=finished")}
            killed_at = time.monotonic()
            server.kill()
            server = launch(*ports)
            eventually(lambda server=server: server.events("serving"))
            recovered = {line["game"]: line["tick"] for line in server.events("game recovered")}
            for _, ticks in [one for one in seen if one[0] <= killed_at - 1][-1:]:
                assert all(recovered[games.ids[kind]] >= tick for kind, tick in ticks.items())
            assert games.sit(server) == games.seat
            polls = len(games.bot.requests)
            eventually(lambda polls=polls: len(games.bot.requests) > polls)
            games.miner.drain(0.1)
            games.act()
        for game_id in games.ids.values():
            assert server.api("DELETE", f"/{game_id}").json["tick"] > kills
        for game_id, shown in short_matches.items():
            assert server.wait_for(game_id, "finished") == shown or shown is None
    listed = [one["id"] for one in server.games("state=finished")]
    assert sorted(listed) == sorted([*short_matches, *games.ids.values()])
    for game_id in listed:
        verify(server, game_id)
    assert server.metric("tickhall_errors_total") == 0


def test_sigterm_loses_nothing_and_clients_need_no_change(launch):
    server = launch(*(ports := free_ports()))
    with ThreeGames(server) as games, Bomber(server) as solo, Miner(server.udp_port) as known:
        solo.start()
        known.join()
        for _ in range(80):
            games.act()
        paused = server.api("POST", f"/{games.ids['dynablaster']}/pause").json
        games.miner.drain()
        greeting = games.miner.join()
        server.process.terminate()
        assert server.process.wait(PATIENCE_S) == 0
        last_poll = int(games.bot.requests[-1]["headers"]["X-Tickhall-Tick"])
        games.bot.requests.clear()

        server = launch(*ports)
        notice, *view = [games.miner.receive() for _ in range(3)]
        assert (notice[:3], view) == ("NO ", greeting[2:])
        assert known.until("DISPLAY")
        assert known.ask("KEY Q") == "QUIT"
        assert (server.show(paused), games.sit(server)) == (paused, games.seat)
        first_poll = eventually(lambda: games.bot.requests)[0]["headers"]["X-Tickhall-Tick"]
        assert int(first_poll) >= last_poll
        (ended,) = eventually(lambda: server.games("game=dynablaster&state=finished"))
        assert ended["players"][0]["name"] == "player 1"
        assert len(server.games("game=arena&state=running")) == 2  # Ours, and the one demo.


def test_our_terminal_clients_ride_out_a_restart(launch):
    server = launch(*(ports := free_ports()), "--no-demo")
    with (
        Terminal("play", "dynablaster", server.url) as bomber,
        Terminal("play", "nuggets", "127.0.0.1", server.udp_port, "Ada") as miner,
    ):
        bomber.shows("| @ ")
        miner.shows("Player A")
        server.process.terminate()
        server.process.wait(PATIENCE_S)
        bomber.shows("Connection lost")
        miner.press("h")
        miner.shows("No answer")
        server = launch(*ports, "--no-demo")
        eventually(lambda: "Connection lost" not in bomber.screen)
        miner.press("h")
        eventually(lambda: server.games("game=nuggets")[0]["tick"] == 1)
        assert [game["state"] for game in server.games()] == ["running"] * 2


def test_a_new_map_replaces_an_unplayed_game_and_a_taken_port_is_swapped(start_server, tmp_path):
    server = start_server(data_dir=tmp_path)
    game = server.create("nuggets")
    server.stop()
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", int(game["endpoints"]["udp"].split(":")[1])))
        server = start_server(data_dir=tmp_path, map="cellar")
    with Miner(server.udp_port) as known, Miner(server.show(game)) as moved:
        assert [known.join()[1], moved.join()[1]] == ["GRID 14 48", "GRID 21 79"]


def test_a_port_that_was_shown_is_the_games_port_after_a_kill(launch):
    server = launch("--no-demo")
    first, *others = (server.create("nuggets") for _ in range(3))
    server.api("DELETE", f"/{first['id']}")
    others.append(server.create("nuggets"))
    server.kill()
    server = launch("--no-demo")
    shown = [game["endpoints"]["udp"] for game in others]
    assert [server.show(game)["endpoints"]["udp"] for game in others] == shown


def test_a_change_that_cannot_be_stored_is_a_503_and_play_goes_on(server, monkeypatch):
    async def full(*_):
        raise StoreError("the store: database or disk is full")

    game = server.create("arena", bots=["builtin"], tick_ms=10, ticks=100_000)
    with monkeypatch.context() as patch:
        patch.setattr(SqliteStore, "write", full)
        refusal = server.api("POST", "", {"game": "arena"})
        assert (refusal.status, "disk is full" in refusal.json["detail"]) == (503, True)
        assert server.api("POST", f"/{game['id']}/resume").status == 503
        eventually(lambda: server.metric("tickhall_unsaved_seconds") > 1)
        assert server.show(game)["tick"] > 20
    eventually(lambda: len(server.games("game=arena&state=finished")) == 1)
    assert server.api("DELETE", f"/{game['id']}").status == 200
    verify(server, game["id"])


def test_one_damaged_game_stops_no_other(launch, tmp_path):
    server = launch("--no-demo")
    options = {"bots": ["builtin"], "tick_ms": 200}
    lost, dented, sound = (server.create("arena", **options)["id"] for _ in range(3))
    folder = tmp_path / "tickhall-data"
    eventually(lambda: sql(folder, f"SELECT 1 FROM parts WHERE id = '{dented}' AND position > 0"))
    server.kill()
    sql(folder, f"UPDATE snapshots SET data = x'00' WHERE id = '{lost}'")
    sql(folder, f"UPDATE parts SET data = 'junk' WHERE id = '{dented}' AND position > 0")
    server = launch("--no-demo")
    assert [server.show(one)["state"] for one in (lost, dented, sound)] == [
        "failed",
        *["running"] * 2,
    ]
    (line,) = eventually(lambda: server.events("a stored game cannot go on"))
    assert (line["game"], line["cause"]) == (lost, "its snapshot is damaged")
    assert server.api("GET", f"/{lost}/replay").status == 410
    server.api("DELETE", f"/{dented}")
    verify(server, dented)


def test_a_store_that_cannot_be_used_is_one_clear_line(launch, tmp_path):
    def error():
        done = run_tickhall("serve", "--port=0", "--udp-port=0", cwd=tmp_path)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        return done.stderr

    server = launch()
    assert "another server is using the data folder tickhall-data" in error()
    server.kill()
    sql(tmp_path / "tickhall-data", "PRAGMA user_version = 2")
    assert "from a newer release (format 2; this one reads 1)" in error()
    (tmp_path / "tickhall-data/tickhall.db").write_bytes(os.urandom(9999))
    assert "tickhall.db: file is not a database" in error()


@pytest.mark.parametrize("deadline", [600, 2])
def test_a_drain_refuses_games_and_stops_when_they_end_or_time_is_up(launch, tmp_path, deadline):
    server = launch()
    game = server.create("arena", bots=["builtin"])
    assert server.request("POST", "/api/v1/drain", token=None).status == 401
    assert server.request("POST", "/api/v1/drain").json == {"games": 1}
    assert "draining" in server.request("GET", "/readyz").json["detail"]
    assert server.request("GET", "/healthz").status == 200
    assert server.api("POST", "", {"game": "arena"}).status == 503
    with Bomber(server) as latecomer:
        assert "draining" in latecomer.start()["error"]
    done = run_tickhall("games", "drain", "--url", server.url, "--deadline", deadline, cwd=tmp_path)
    assert "waits for 1 games" in done.stdout
    if deadline == 600:
        server.api("DELETE", f"/{game['id']}")
    assert server.process.wait(PATIENCE_S) == 0
    assert launch().show(game)["state"] == ("finished" if deadline == 600 else "running")


def test_a_backup_of_a_running_server_restores_into_an_empty_folder(launch, tmp_path):
    server = launch("--no-demo")
    with ThreeGames(server) as games:
        games.act()
        ended = server.api("DELETE", f"/{games.ids['nuggets']}").json
        eventually(lambda: games.ticks(server)["dynablaster"] > 30)
        assert run_tickhall("backup", "copy.db", cwd=tmp_path).returncode == 0
        refused = run_tickhall("backup", "copy.db", "--restore", cwd=tmp_path)
        assert "another server is using" in refused.stderr
        server.process.send_signal(signal.SIGKILL)
        restore = ("backup", "copy.db", "--restore", "--data-dir=elsewhere")
        assert run_tickhall(*restore, cwd=tmp_path).returncode == 0
        assert "already holds a store" in run_tickhall(*restore, cwd=tmp_path).stderr
        server = launch("--no-demo", "--data-dir=elsewhere")
        assert (server.show(ended), games.sit(server)) == (ended, games.seat)
        for game_id in games.ids.values():
            server.api("DELETE", f"/{game_id}")
            assert verify(server, game_id).result.tick > 0
    assert (tmp_path / "copy.db").stat().st_mode & 0o777 == 0o600


def test_an_expired_replay_is_gone_but_its_result_stays(start_server, tmp_path):
    server = start_server(data_dir=tmp_path)
    game = server.wait_for(server.create("arena", bots=["builtin"], pace="fast"), "finished")
    server.stop()
    server = start_server(data_dir=tmp_path, keep_replays_days=0)
    eventually(lambda: server.api("GET", f"/{game['id']}/replay").status == 410)
    assert server.show(game) == game
