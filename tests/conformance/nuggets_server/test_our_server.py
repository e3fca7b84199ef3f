"""The command, and our own server, over real sockets."""

import json
import socket
from contextlib import closing
from xml.etree import ElementTree

import pytest
import trio

from tests.support.servers import run_tickhall
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines
from tickhall.games.nuggets.check_server.network import UdpNetwork
from tickhall.games.nuggets.check_server.rules import Spec
from tickhall.games.nuggets.check_server.scenes import scenes
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.variants import Variant


def port_of(game):
    return int(game["endpoints"]["udp"].rpartition(":")[2])


@pytest.mark.long
def test_the_command_passes_a_well_known_port_and_writes_both_reports(launch, tmp_path):
    server, files = (
        launch("--map=cellar", env={"TICKHALL_NUGGETS_STATUS_LINE": "true"}),
        ("--json=out.json", "--junit=out.xml"),
    )
    done = run_tickhall(
        "check-server", "nuggets", "localhost", server.udp_port, *files, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    assert "0 failed and 0 not reached" in done.stdout
    report = json.loads((tmp_path / "out.json").read_text())
    cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    assert [case.get("name") for case in cases] == [one["name"] for one in report["checks"]]


@pytest.mark.long
def test_the_wrong_dialect_fails_and_says_which_to_try(server):
    game = server.create("nuggets", dialect="cs50", map="cellar", gold_pieces=9)
    done = run_tickhall("check-server", "nuggets", server.host, port_of(game), "--json=-")
    assert done.returncode == 1
    form = next(one for one in json.loads(done.stdout)["checks"] if one["name"] == "message.form")
    assert "--dialect cs50" in form["findings"][0]["problem"]


def test_a_game_that_others_are_playing_is_left_alone(server):
    with socket.socket(type=socket.SOCK_DGRAM) as player:
        player.settimeout(30)
        player.sendto(b"PLAY Ada", (server.host, server.udp_port))
        assert player.recv(9) == b"OK A"
        done = run_tickhall("check-server", "nuggets", server.host, server.udp_port)
    assert done.returncode == 1
    assert "Cut short: others are playing" in done.stdout
    assert [len(game["players"]) for game in server.games()] == [1]


@pytest.mark.long
def test_with_no_server_nothing_passes():
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        done = run_tickhall("check-server", "nuggets", *silent.getsockname())
    assert done.returncode == 1
    assert "Incomplete: 0 passed, 0 failed" in done.stdout


@pytest.mark.parametrize(
    "words",
    [
        ["a..b", "5050"],
        ["127.0.0.1", "0"],
        ["127.0.0.1", "9", "--dialect=other"],
        ["127.0.0.1", "9", "--rules=cs50", "--end-by-leaving"],
        ["127.0.0.1", "9", "--junit=no/such/folder.xml"],
    ],
)
@pytest.mark.long
def test_a_wrong_command_exits_with_2(words):
    assert run_tickhall("check-server", "nuggets", *words).returncode == 2


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 50, 10))
async def test_our_server_passes_on_fifty_seeds(launch, first):
    server, failures = launch(), []

    async def check(seed):
        spec = Spec(list(Variant)[seed % 2], list(Variant)[seed // 2 % 2])
        shape = ["cellar", "halls", "cloister", "random", "cellar"][seed % 5]
        game = server.create(
            "nuggets", seed=seed, map=shape, dialect=spec.dialect, rules=spec.rule_set
        )
        with closing(UdpNetwork(server.host, port_of(game))) as network:
            played = scenes(spec, ends_by_leaving=seed % 12 == 0)
            session = Session(network, spec)
            report = await run_scenes(played, session, title=shape, seed=seed, limit_s=300)
        if report.verdict != "passed" or report.count("not reached") > 3:
            failures.append("\n".join(report_lines(report)))

    for seeds in (range(first, first + 5), range(first + 5, first + 10)):
        async with trio.open_nursery() as nursery:
            for seed in seeds:
                nursery.start_soon(check, seed)
    assert not failures, failures[0]
