import json
import resource
import signal
import subprocess

import pytest
from typer.testing import CliRunner

from tests.plugins.hunt_variants import ENTRY_POINTS
from tests.support.servers import TICKHALL, TOKEN, run_tickhall
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.cli.app import build_app
from worlds.dynablaster.world import Dynablaster

pytestmark = pytest.mark.long

BRIEFLY = ("--ramp-up=0.5", "--warm-up=0.5", "--max-error-percent=100")
ALL_THREE = ("--dynablaster=4", "--nuggets=3", "--arena=3")


def live_games(server):
    return [game for game in server.games()[1:] if game["state"] != "finished"]


def test_a_small_run_on_a_server_of_its_own(tmp_path):
    files = ("--json=run.json", "--html=run.html")
    options = ("--duration=3", "--processes=2", "--bad-share=0.1", *files)
    done = run_tickhall("load", *ALL_THREE, *BRIEFLY, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Passed.")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.html", "run.json"]
    result = json.loads((tmp_path / "run.json").read_text())
    kinds = result["measured"]["kinds"]
    assert [one["live_games"] for one in kinds.values()] == [4, 3, 3]
    for one in kinds.values():
        assert 0 < one["latency"]["p50"] <= one["latency"]["p99"] <= one["latency"]["max"]
    assert kinds["arena"]["lateness"]
    assert kinds["arena"]["server_lateness"]
    assert {one["phase"] for one in result["timeline"]} == {"ramp-up", "warm-up", "measuring"}
    assert (tmp_path / "run.html").read_text().count("<svg") >= 5


def test_finished_games_are_replaced_and_a_threshold_sets_the_exit_code(start_server):
    server = start_server(nuggets={"map": ("." * 12 + "\n") * 6})
    options = ("--nuggets=2", "--rate=100", "--duration=4", "--max-latency-ms=0.001")
    done = run_tickhall("load", server.url, f"--token={TOKEN}", *BRIEFLY, *options)
    assert (done.returncode, "FAILED nuggets: p99 latency" in done.stdout) == (1, True)
    played_out = [one for one in server.games() if sum(p["score"] for p in one["players"]) == 250]
    assert len(played_out) > 2
    assert live_games(server) == []


def test_a_broken_server_fails_the_run_and_the_violation_is_shown(server, monkeypatch):
    move = Dynablaster._move
    monkeypatch.setattr(
        Dynablaster, "_move", lambda *arguments: move(*arguments) or move(*arguments)
    )
    done = run_tickhall("load", server.url, f"--token={TOKEN}", "--dynablaster=2", *BRIEFLY)
    assert (done.returncode, "VIOLATION dynablaster: player" in done.stdout) == (1, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_its_games_end_however_it_is_stopped(server, number):
    command = [*TICKHALL, "load", server.url, f"--token={TOKEN}", *ALL_THREE, *BRIEFLY]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as load:
        eventually(lambda: len(live_games(server)) == 10)
        load.send_signal(number)
        printed, errors = load.communicate(timeout=PATIENCE_S)
    assert live_games(server) == []
    assert b"Traceback" not in errors
    if number == signal.SIGINT:
        assert (load.returncode, printed.endswith(b"Interrupted.\n")) == (130, True)


def test_a_search_backs_off_from_a_level_where_games_are_refused(start_server, tmp_path):
    server = start_server(udp_port_range="19001-19002")
    options = ("--nuggets=3", "--find-capacity", "--duration=2", "--json=run.json")
    done = run_tickhall("load", server.url, f"--token={TOKEN}", *BRIEFLY, *options, cwd=tmp_path)
    result = json.loads((tmp_path / "run.json").read_text())
    assert "refused games" in " ".join(result["steps"][0]["overloaded_by"])
    assert [step["kinds"]["nuggets"]["games"] for step in result["steps"][:2]] == [3, 1]
    assert result["capacity"]["games"].get("nuggets", 0) < 3
    assert "Capacity: " in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "say how many games"),
        (["--arena=1", "--json=absent/run.json"], "cannot write to absent/run.json"),
        (["--nuggets=500"], "needs 2128 open files and the hard limit is 256: raise it with"),
        (["{url}", "--arena=1"], "needs the admin token"),
        (["{url}", "--arena=1", "--token=wrong"], "nor a token's key. Check --token"),
    ],
)
def test_what_stops_a_run_is_one_clear_line(server, tmp_path, arguments, cause):
    done = run_tickhall(
        "load",
        *(one.format(url=server.url) for one in arguments),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    assert (done.returncode, done.stderr.strip().count("\n")) == (1, 0)
    assert cause in done.stderr


def test_plug_ins_run_on_a_server_of_its_own_and_ended_games_are_replaced(plugins, tmp_path):
    plugins.install(ENTRY_POINTS)
    levels = {"hunt": 3, "in-turns": 2, "polled": 2, "wireless": 2, "nuggets": 1}
    games = [f"--game={kind}={count}" for kind, count in levels.items()]
    options = ("--duration=2", "--rate=20", "--processes=2", "--json=run.json", "--html=run.html")
    done = run_tickhall("load", *games, *BRIEFLY, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Passed.")
    kinds = json.loads((tmp_path / "run.json").read_text())["measured"]["kinds"]
    assert {kind: one["games"] for kind, one in kinds.items()} == levels
    assert all(one["actions_per_s"] for one in kinds.values())  # A game in turns has six moves.
    assert [kind for kind in kinds if kinds[kind]["lateness"]] == ["hunt", "polled"]
    assert all(f">{kind}</text>" in (tmp_path / "run.html").read_text() for kind in levels)


def test_a_search_judges_a_plug_in_by_what_it_can_time(plugins, start_server, tmp_path):
    plugins.install(ENTRY_POINTS)
    games = [f"--game={kind}=1" for kind in ("hunt-turns", "polled-turns", "wireless")]
    options = ("--find-capacity", "--max-games=3", "--duration=1", "--json=run.json")
    run_tickhall(
        "load", start_server().url, f"--token={TOKEN}", *games, *BRIEFLY, *options, cwd=tmp_path
    )
    result = json.loads((tmp_path / "run.json").read_text())
    assert "could time" not in " ".join(result["steps"][0]["overloaded_by"])
    assert result["capacity"]["limited_by"] != "stopped"


def test_a_game_that_the_server_lacks_is_named(plugins, start_server):
    server = start_server()
    plugins.install(ENTRY_POINTS)
    done = run_tickhall("load", server.url, f"--token={TOKEN}", "--game=hunt=1", "--game=polled=1")
    assert done.returncode == 1
    assert "polled: game refused: the server does not have this game. Install" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--game=arema=1"], "no plug-in for the game arema is installed; did you mean arena?"),
        (["--game=arena"], "arena: expected NAME=COUNT"),
        (["--game=arena=-1"], "arena=-1: expected NAME=COUNT"),
        (["--game=arena=1000001"], "with a count from 0 to 1000000"),
        (["--game=arena=1", "--arena=2"], "arena is given twice"),
    ],
)
def test_a_bad_game_option_is_a_wrong_command(arguments, cause):
    done = CliRunner().invoke(build_app("load"), ["load", *arguments])
    assert done.exit_code == 2
    assert cause in " ".join(done.output.replace("│", " ").split())
