import os
import shutil
import signal
import socket
import sqlite3
import time
from contextlib import ExitStack, closing

import psutil
import pytest

from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_lock import writing_process
from tests.support.clients import Bomber, Miner
from tests.support.servers import run_tickhall
from tests.support.three_games import ThreeGames, free_ports, verify
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.long


def pids(server):
    return {line["worker"]: line["pid"] for line in server.events("worker started")}


def games_of(server, worker, **labels):
    return server.metric("tickhall_games", worker=str(worker), **labels)


def goes_on(games, server):
    before = games.ticks(server)
    assert games.sit(server) == games.seat
    games.miner.drain(0.1)
    games.act()
    eventually(lambda: all(tick > before[kind] for kind, tick in games.ticks(server).items()))


def test_two_workers_are_one_server(launch):
    server = launch("--workers=2", "--no-demo")
    made = [server.create("dynablaster") for _ in range(10)]
    assert [game["id"] for game in server.games("game=dynablaster")] == [one["id"] for one in made]
    assert min(games_of(server, worker, game="dynablaster") for worker in (1, 2)) >= 2
    with ExitStack() as stack:
        for game in made:
            friends = [stack.enter_context(Bomber(server, f"/?game={game['id']}")) for _ in "ab"]
            assert {friend.start()["gameId"] for friend in friends} == {game["id"]}
        assert server.metric("tickhall_connections", wire="relay") == 0
        solo = {stack.enter_context(Bomber(server, "/?seat=k")).start()["gameId"] for _ in range(8)}
        assert len(solo) == 1
        miners = [stack.enter_context(Miner(server.udp_port)) for _ in range(4)]
        assert [miner.join()[0] for miner in miners] == ["OK A", "OK B", "OK C", "OK D"]
        for game in made:
            assert server.api("DELETE", f"/{game['id']}").json["state"] == "finished"
    second = run_tickhall("serve", "--workers=2", f"--port={server.port}", "--udp-port=0")
    assert (second.returncode, "already in use" in second.stderr) == (1, True)
    server.process.terminate()
    assert server.process.wait(PATIENCE_S) == 0
    assert not any(map(psutil.pid_exists, pids(server).values()))


def test_games_outlive_each_worker_and_the_supervisor(launch):
    server = launch("--workers=2", "--no-demo", *(ports := free_ports()))
    with ThreeGames(server) as games, Miner(server.udp_port) as known:
        known.join()
        time.sleep(1)  # A join is play like any other, and its last second may be lost.
        for worker in (1, 2):
            os.kill(pids(server)[worker], signal.SIGKILL)
            eventually(lambda: server.metric("tickhall_games", state="running") == 4)
            eventually(
                lambda worker=worker: server.metric("tickhall_nodes", worker=str(worker + 2))
            )
            goes_on(games, server)
            known.drain(0.1)
            assert known.ask("KEY h").startswith(("DISPLAY", "GOLD"))
        assert server.metric("tickhall_worker_restarts_total", worker="4") == 2
        workers = [psutil.Process(pids(server)[worker]) for worker in (3, 4)]
        server.kill()
        eventually(
            lambda: not any(one.is_running() and one.status() != "zombie" for one in workers)
        )
        server = launch("--no-demo", *ports)
        goes_on(games, server)
        for game_id in games.ids.values():
            server.api("DELETE", f"/{game_id}")
            verify(server, game_id)


def test_a_rolling_restart_loses_no_tick_and_reads_the_settings_again(launch, tmp_path):
    (config := tmp_path / "tickhall.toml").write_text("restart_deadline_s = 1\n")
    server = launch("--workers=2", "--no-demo", f"--config={config}", *free_ports())
    with ThreeGames(server) as games:
        config.write_text("[arena]\nticks = 0\n")
        server.process.send_signal(signal.SIGHUP)
        (refusal,) = eventually(
            lambda: server.events("rolling restart given up; the old workers go on")
        )
        assert "arena.ticks" in refusal["cause"]
        config.write_text("[arena]\nticks = 3\ntick_ms = 10\n")
        server.process.send_signal(signal.SIGHUP)
        eventually(
            lambda: server.show(games.ids["arena"]) and server.events("rolling restart done"),
            patience=60,
        )
        assert [psutil.pid_exists(pid) for pid in pids(server).values()] == [
            False,
            False,
            True,
            True,
        ]
        goes_on(games, server)
        asked = [int(request["headers"]["X-Tickhall-Tick"]) for request in games.bot.requests]
        assert len(asked) - len(set(asked)) <= 2  # The one that was open, at each of two moves.
        assert server.wait_for(server.create("arena", bots=["builtin"]), "finished")["tick"] == 3
        for game_id in games.ids.values():
            server.api("DELETE", f"/{game_id}")
            verify(server, game_id)
    assert not server.events("a worker has died")


def test_a_drain_is_of_all_the_workers(launch):
    server = launch("--workers=2", "--no-demo")
    made = [server.create("arena", bots=["builtin"], ticks=100_000) for _ in range(4)]
    assert server.request("POST", "/api/v1/drain", {}).status == 200
    eventually(lambda: len(server.events("draining")) == 2)
    assert {server.request("GET", "/readyz").status for _ in range(8)} == {503}
    assert server.api("POST", "", {"game": "arena"}).status == 503
    for game in made:
        assert server.api("DELETE", f"/{game['id']}").status == 200
    assert server.process.wait(PATIENCE_S) == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_stops_it_cleanly(launch, stop):
    server = launch("--workers=1", "--no-demo", start_new_session=True)
    os.kill(pids(server)[1], signal.SIGSTOP)  # So that both are still stopping at the second.
    server.process.send_signal(stop)
    eventually(lambda: server.events("stopping"))
    os.killpg(server.process.pid, stop)
    os.kill(pids(server)[1], signal.SIGCONT)
    assert (server.process.wait(PATIENCE_S), "Traceback" in server.log) == (0, False)


def test_a_workers_reason_for_not_starting_is_shown_once(tmp_path):
    flags = "--workers=2", "--port=0", "--udp-port=0", "--map=nowhere.txt"
    failed = run_tickhall("serve", *flags, cwd=tmp_path)
    assert (failed.returncode, failed.stderr.count("nowhere.txt")) == (1, 1)
    assert "Traceback" not in failed.stderr


def test_a_worker_is_replaced_after_the_temporary_folder_is_cleaned(launch, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    server = launch("--workers=1", "--no-demo", env={"TMPDIR": str(temporary)})
    game = server.create("arena")
    (folder,) = temporary.iterdir()
    shutil.rmtree(folder)
    os.kill(pids(server)[1], signal.SIGKILL)
    eventually(lambda: server.events("game recovered"))
    assert (server.show(game)["state"], (folder / "2").is_socket()) == ("waiting", True)


def test_a_worker_frozen_in_a_write_holds_up_the_others_saves_only_briefly(launch, tmp_path):
    server, store = launch("--workers=2", "--no-demo"), tmp_path / "tickhall-data" / FILE_NAME
    made = [server.create("arena", bots=["builtin"], tick_ms=10, ticks=99_999) for _ in range(6)]
    worker, give_up_at = psutil.Process(pids(server)[1]), time.monotonic() + 60
    while True:
        assert time.monotonic() < give_up_at
        if writing_process(store) == worker.pid:
            worker.suspend()
            time.sleep(0.1)
            if writing_process(store) == worker.pid:
                break
            worker.resume()
    (death,) = eventually(lambda: server.events("a worker has died"), patience=10)
    assert death["cause"] == "it had stopped answering in the middle of a write"
    for game in made:
        assert server.api("DELETE", f"/{game['id']}").status == 200
        verify(server, game["id"])


def test_no_worker_is_killed_for_a_short_stop_or_for_anothers_lock(launch, tmp_path):
    server, store = launch("--workers=2", "--no-demo"), tmp_path / "tickhall-data" / FILE_NAME
    with closing(sqlite3.connect(store)) as outsider:
        outsider.execute("BEGIN IMMEDIATE")
        os.kill(pids(server)[1], signal.SIGSTOP)
        time.sleep(4)
        os.kill(pids(server)[1], signal.SIGCONT)
    assert (server.create("arena")["state"], server.events("a worker has died")) == ("waiting", [])


def test_a_worker_that_hangs_is_replaced(launch):
    server = launch("--workers=1", "--no-demo")
    game = server.create("arena", bots=["builtin"], ticks=100_000)
    os.kill(pids(server)[1], signal.SIGSTOP)
    with socket.create_connection((server.host, server.port), timeout=60) as waiting:
        waiting.sendall(b"GET /api/v1/games/%b HTTP/1.0\r\n\r\n" % game["id"].encode())
        assert b" 200 " in waiting.recv(100)
    assert server.events("a worker has died")[0]["cause"] == "it had stopped answering"
