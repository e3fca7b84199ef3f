import resource
import signal
import socket
import subprocess

import pytest

from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.servers import run_tickhall
from tests.support.waiting import PATIENCE_S, eventually


def test_it_says_where_to_connect_and_runs_a_demo_that_an_operator_can_end(launch):
    server = launch(env={"TICKHALL_ARENA_TICKS": "20", "TICKHALL_ARENA_TICK_MS": "50"})
    for address in (f"ws://127.0.0.1:{server.port}/ws/dynablaster", f"{server.url}/api/v1/games"):
        assert address in server.banner
    eventually(lambda: server.games("game=arena&state=finished"))
    (demo,) = eventually(lambda: server.games("game=arena&state=running"))
    assert len(demo["players"]) == 4

    def end_the_demo():
        live = server.games("game=arena&state=running")
        return live and server.api("DELETE", f"/{live[0]['id']}").json["tick"] < 20

    eventually(end_the_demo)
    assert server.games("game=arena&state=running") == []


def test_the_token_is_made_once_kept_private_and_never_logged(launch, tmp_path):
    first = launch("--no-demo")
    assert [game["game"] for game in first.games()] == ["nuggets"]
    first.kill()
    second = launch()
    assert second.token == first.token
    assert second.create("arena")["state"] == "waiting"
    assert (tmp_path / "tickhall-data/admin-token").stat().st_mode & 0o777 == 0o600
    assert first.token not in first.banner + first.log


def test_a_token_from_the_environment_is_the_only_one(launch, tmp_path):
    server = launch(env={"TICKHALL_ADMIN_TOKEN": "mine"})
    assert server.api("POST", "", {"game": "arena"}, token="mine").status == 201
    assert not (tmp_path / "tickhall-data/admin-token").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly_and_the_clients_are_told(launch, number):
    server = launch()
    with Bomber(server) as bomber, Miner(server.udp_port) as miner:
        bomber.start()
        miner.join()
        server.process.send_signal(number)
        assert "shutting down" in bomber.error()
        assert "stopping" in miner.receive()
        assert server.process.wait(PATIENCE_S) == 0
    assert "Traceback" not in server.log


def test_it_raises_its_open_file_limit(launch):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    server = launch(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard)))
    assert len({server.create("nuggets")["endpoints"]["udp"] for _ in range(100)}) == 100


def test_trace_logs_messages_and_refusals_but_no_url_key_or_seed(launch):
    server = launch("--trace")
    with HttpBot(lambda _: "jump") as bot, Bomber(server, "/?seat=hush") as bomber:
        server.create("arena", bots=[bot.url + "hush"], seed=987654321)
        bomber.send("GETMAP", "START")
        with Miner(server.udp_port) as miner:
            miner.ask("\x1b[2J")
        eventually(lambda: len({line["wire"] for line in server.events("trace")}) == 3)
    refusals = {line["wire"]: line for line in server.events("trace") if "refused" in line}
    assert refusals["arena"]["refused"] == "the body is not an action"
    assert refusals["dynablaster"]["refused"] == "send START before GETMAP"
    assert refusals["nuggets"]["message"] == "\x1b[2J"
    for secret in ("hush", "987654321", bot.url, "\x1b"):
        assert secret not in server.log


@pytest.mark.long
def test_a_log_that_nobody_reads_does_not_stop_play(launch):
    server = launch("--trace", "--no-rate-limits", stderr=subprocess.PIPE)
    with Miner(server.udp_port) as miner:
        miner.join()
        for _ in range(11_000):
            assert miner.ask("KEY x") == "NO unknown key"
    assert server.metric("tickhall_log_lines_dropped_total") > 0
    server.process.terminate()
    assert server.process.wait(PATIENCE_S) == 0


def test_a_map_file_is_the_map_of_the_known_port(launch, tmp_path):
    (tmp_path / "mine.txt").write_bytes(("." * 20 + "\r\n").encode("utf-8") * 3)
    with Miner(launch("--map", "mine.txt").udp_port) as miner:
        assert miner.join()[1] == "GRID 3 20"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--port={tcp}", "TCP 127.0.0.1:{tcp}: the port is already in use (see --host and --port)"),
        ("--udp-port={udp}", "UDP 127.0.0.1:{udp}: the port is already in use"),
        ("--map=absent.txt", "cannot read the map absent.txt: No such file"),
        ("--map=.", "cannot read the map .: Is a directory"),
        ("--map=bad.txt", "bad.txt: line 2, column 2: unknown character '?'"),
        ("--map=word.txt", "word.txt: line 1, column 1: unknown character 'h'"),
        ("--config=bad.txt", "bad.txt: not valid TOML"),
        ("--data-dir=bad.txt/inside", "cannot use the data folder bad.txt/inside"),
    ],
)
@pytest.mark.long
def test_what_stops_it_starting_is_one_clear_line(tmp_path, flag, cause):
    (tmp_path / "bad.txt").write_text("...\n.?.\n")
    (tmp_path / "word.txt").write_text("halls")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=2) as udp:
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        done = run_tickhall("serve", "--port=0", "--udp-port=0", flag.format(**ports), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause.format(**ports) in done.stderr
