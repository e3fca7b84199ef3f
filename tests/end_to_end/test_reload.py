"""Reloading, draining and failing processes, as an operator sees them."""

import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.support.clients import Bomber, Miner
from tests.support.servers import TOKEN, run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.long


def gold_of_a_new_game(server):
    with Miner(server.create("nuggets")) as miner:
        return int(miner.join()[2].split()[-1])


def command(server, *words):
    return run_tickhall(*words, "--url", server.url, "--token", server.token)


def nodes(server):
    return server.request("GET", "/api/v1/nodes").json["nodes"]


def errors(server):
    return server.request("GET", "/console/overview").json["errors"]


def test_sighup_reloads_one_process_and_interrupts_nobody(launch, tmp_path):
    (file := tmp_path / "tickhall.toml").write_text("")
    server = launch("--no-demo", f"--config={file}")
    with Bomber(server) as bomber:
        bomber.start()
        file.write_text("workers = 2\n[nuggets]\ngold_pieces = 77\n")
        server.process.send_signal(signal.SIGHUP)
        (waiting,) = eventually(lambda: server.events("some settings need a restart"))
        assert waiting["settings"] == ["workers"]
        file.write_text("[nuggets]\ngold_pieces = 0\n")
        server.process.send_signal(signal.SIGHUP)
        assert "nuggets.gold_pieces" in eventually(lambda: errors(server))[0]["cause"]
        assert gold_of_a_new_game(server) == 77
        bomber.send("GETMAP")
        bomber.until(lambda frame: len(frame["objects"]) == 143)
    recorded = server.request("GET", "/api/v1/audit").json["entries"]
    outcomes = [one["outcome"] for one in recorded if one["by"]["name"] == "SIGHUP"]
    assert outcomes == ["refused", "done"]
    shown = command(server, "config", "--changed")
    rows = [line.split() for line in shown.stdout.splitlines()]
    assert ["demo", "false", "restart", "--no-demo"] in rows
    assert ["nuggets.gold_pieces", "77", "reload", str(file)] in rows
    assert "wait for a restart: workers" in shown.stderr
    drained = command(server, "games", "drain", "--wait", "--deadline=2")
    assert (drained.returncode, "Drained." in drained.stdout) == (0, True)
    assert server.process.wait(PATIENCE_S) == 0


def test_workers_reload_in_place_and_their_errors_outlive_them(launch, tmp_path):
    (file := tmp_path / "tickhall.toml").write_text("")
    server = launch("--workers=2", "--no-demo", f"--config={file}")
    file.write_text("map = 'nowhere.txt'\n")
    server.process.send_signal(signal.SIGHUP)
    (given_up,) = eventually(lambda: errors(server))
    assert "rolling restart given up" in given_up["event"]
    refused = command(server, "reload")
    assert (refused.returncode, refused.stdout.count("kept its old settings")) == (1, 2)

    file.write_text("node_port = 1\n[nuggets]\ngold_pieces = 77\n")
    done = command(server, "reload")
    words = "reloaded; changed nuggets.gold_pieces; a restart is needed for node_port"
    assert (done.returncode, done.stdout.count(words)) == (0, 2)
    assert len(server.events("worker started")) == 2

    file.write_text("not read by a worker that replaces a dead one")
    for node in nodes(server):
        os.kill(node["pid"], signal.SIGKILL)
    eventually(lambda: [one["name"][-1] for one in nodes(server)] == ["3", "4"], patience=60)
    assert gold_of_a_new_game(server) == 77
    wanted = ["a worker has died"] * 2 + ["reload refused; the old settings stay"] * 2
    eventually(lambda: [one["event"] for one in errors(server)] == [*wanted, given_up["event"]])

    listed = command(server, "nodes").stdout.splitlines()
    assert [("worker 3" in line, "worker 4" in line) for line in listed[1:]] == [
        (True, False),
        (False, True),
    ]
    server.api("DELETE", f"/{server.games('state=running')[0]['id']}")
    made = {server.create("dynablaster")["id"] for _ in range(4)}
    shown = "".join(command(server, "nodes", line.split()[0]).stdout for line in listed[1:])
    assert [shown.count(f"\n{game_id}") for game_id in made] == [1] * 4
    assert server.request("POST", "/api/v1/drain", {}).json == {"games": 0}
    assert server.process.wait(PATIENCE_S) == 0


def test_each_node_has_its_own_outcome_and_a_death_is_an_error(redis, launch, tmp_path):
    files = [tmp_path / f"{name}.toml" for name in "ab"]
    for file in files:
        file.write_text(f"store = '{redis.url}'\nadmin_token = '{TOKEN}'\ndemo = false\n")
    good, bad = (launch(f"--config={file}") for file in files)
    for file, text in zip(files, ("trace = true", "trace = 7"), strict=True):
        file.write_text(file.read_text() + text)
    answer = bad.request("POST", "/api/v1/reload").json
    outcomes = {int(one["name"].rpartition(":")[2]): one for one in answer["nodes"]}
    assert not answer["succeeded"]
    assert outcomes[good.port]["changed"] == ["trace"]
    assert "b.toml: trace" in outcomes[bad.port]["error"]
    bad.kill()
    assert sorted(one["state"] for one in nodes(good)) == ["no_answer", "serving"]
    (death,) = eventually(lambda: errors(good))
    assert (death["event"], death["dead"]) == ("a node has died", outcomes[bad.port]["node"])


def test_closing_its_terminal_stops_a_server(tmp_path):
    flags = "--port=0", "--udp-port=0", "--cs50-port=0", f"--data-dir={tmp_path}"
    with Terminal("serve", *flags) as terminal:
        terminal.shows("Ctrl-C")
        [server] = psutil.Process(terminal.shell_id).children()
    try:
        eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    finally:
        with suppress(psutil.NoSuchProcess):
            server.kill()
