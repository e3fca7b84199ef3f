import json
import socket
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from tests.plugins import hunt_variants
from tests.samples import SAMPLES
from tests.support.servers import run_tickhall
from tests.tickhall.load.test_broken_servers import play_until
from tickhall.cli import load as command
from tickhall.cli.app import build_app
from tickhall.load.plan import Conditions, Phases, Thresholds
from tickhall.load.scenario import read_scenario

SAMPLE = SAMPLES / "load-1" / "scenario.toml"
GAME = "[games.arena]\ncount = 2\n"
STAGE = GAME + "[[stages]]\nduration_s = 5\n"
CLASSES = """
import tickhall
from tests.plugins import hunt

print("a player may print")
calls = []

class Left(tickhall.NuggetsPlayer):
    def choose(self):
        calls.append(self)
        return "h"

class Raising(tickhall.DynablasterPlayer):
    def choose(self):
        return 1 / 0

class Mumbling(tickhall.ArenaPlayer):
    def choose(self, request):
        return "sideways"

class Demanding(tickhall.ArenaPlayer):
    def __init__(self, name): ...

class Hunter(hunt.Seeker):
    def decide(self, view):
        calls.append(self)
        return super().decide(view)
"""


@pytest.fixture(autouse=True)
def _own_classes(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(CLASSES)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("mine", None)


def refusal(*arguments):
    done = CliRunner().invoke(build_app("load"), ["load", *arguments])
    assert done.exit_code == 2, done.output
    return done.output


def test_the_sample_keeps_its_meaning():
    job = read_scenario(SAMPLE, Phases(0, 0, 1), {})
    assert [(one.name, one.kind, *one.levels.values(), one.is_measured) for one in job.stages] == [
        ("opening", "ramp", 4, 2, 2, False),
        ("evening", "hold", 4, 2, 2, True),
        ("rush", "spike", 8, 4, 3, True),
        ("outage", "reconnect", 4, 2, 2, True),
        ("closing", "ramp", 0, 0, 0, True),
    ]
    assert (job.levels, job.processes) == ({"dynablaster": 8, "nuggets": 4, "arena": 3}, 2)
    assert job.behaviour.network == Conditions(delay_ms=10, jitter_ms=5, loss_percent=0.5)
    first, second = job.behaviour.of("dynablaster"), job.behaviour.of("nuggets")
    assert (first.players, first.tick_ms, first.watchers, first.seed) == (2, 100, 1, 7)
    assert first.player_classes == {"sample_players:Camper": 3, "default": 1}
    assert (second.actions_per_second, second.dialect, second.players) == (8, "cs50", None)
    assert job.game_thresholds["dynablaster"].over(job.thresholds) == Thresholds(9000, 5000, 50)
    assert job.stages[2].thresholds == Thresholds(silence_ms=9000)


def test_options_overrule_the_scenario(monkeypatch):
    def capture(_, job, *__):
        jobs.append(job)
        raise SystemExit

    jobs = []
    monkeypatch.setattr(command.trio, "run", capture)
    options = ["--nuggets=5", "--rate=4", "--delay-ms=0", "--max-latency-ms=70", "--processes=1"]
    CliRunner().invoke(build_app("load"), ["load", f"--scenario={SAMPLE}", *options])
    (job,) = jobs
    assert (job.levels["nuggets"], job.processes, job.behaviour.seed) == (10, 1, 7)
    assert job.behaviour.of("nuggets").actions_per_second == 4
    assert job.behaviour.network == Conditions(jitter_ms=5, loss_percent=0.5)
    assert job.game_thresholds["dynablaster"].over(job.thresholds) == Thresholds(70, 5000, 50)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it plays no games"),
        ("version = 2\nnovelty = 1", "version: this Tickhall reads version 1, not 2"),
        ("[games", "not valid TOML"),
        (
            "[games.arema]\ncount = 1",
            "games.arema: no plug-in for the game arema is installed; did",
        ),
        (GAME + "watcher = 1", "games.arena.watcher: unknown name; did you mean watchers?"),
        (GAME + "tick_ms = 99\ntick-ms = 99", "games.arena.tick-ms: it is given twice"),
        (GAME + "rate = nan", "games.arena.rate: expected a number from 0.1"),
        (GAME + 'dialect = "cs50"', "arena has no dialects"),
        (
            GAME + "[network]\nloss_percent = 101",
            "network.loss_percent: expected a number from 0 to 100",
        ),
        (GAME + "[stages]\nkind = 'hold'", "write [[stages]], in double brackets"),
        (STAGE + "kind = 'soak'", "stage 1.kind: invalid choice 'soak'; choose from ramp, hold"),
        (STAGE + "kind = 'Spike'", "stage 1.load_percent: a spike needs it"),
        (STAGE + "kind = 'reconnect'", "reconnect keeps the games of an earlier stage"),
        (STAGE + "kind = 'hold'\nmeasured = false", "stages: measured = false suits only"),
        (STAGE + "kind = 'hold'\ngames = {nuggets = 1}", "no table [games.nuggets]"),
        (
            STAGE + "kind = 'hold'\nmeasured = false\n"
            "[[stages]]\nkind = 'hold'\nduration_s = 5\nload_percent = 0",
            "stages: those that are measured play no games",
        ),
        (GAME + "player_class = 'mine.py'", "expected module:Class"),
        (GAME + "player_class = 'absent:A'", "there is no absent.py beside the scenario"),
        (GAME + "player_class = 'mine:Absent'", "has no attribute 'Absent'"),
        (GAME + "player_class = 'mine:Left'", "it must subclass tickhall.ArenaPlayer"),
        (GAME + "player_class = 'mine:Demanding'", "mine:Demanding cannot be made: TypeError"),
        (GAME + "player_class = {'mine:Mumbling' = 0}", "expected a weight above 0"),
    ],
)
def test_a_wrong_scenario_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    assert cause in refusal("--scenario=s.toml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--dynablaster=2 --players=5", "a game of dynablaster seats 4, not 5 players"),
        ("--game=hunt=1 --players=4", "a game of hunt seats 3, not 4 players"),
        ("--arena=1 --tick-ms=60000", "too long to be timed in 30 s"),
        ("--arena=1 --delay-ms=250", "after a round trip of 500 ms no reply is in time"),
        ("--arena=1 --dialect=cs50", "--dialect is of no use"),
        ("--nuggets=1 --dialect=latin", "the dialects original and cs50, not latin"),
        ("--game=wireless=1 --loss-percent=1", "only the server's own bots play wireless"),
        ("--arena=30000", "the tool's own server holds 25000 games"),
        ("--arena=1 --duration=nan", "--duration"),
        ("--arena=1 --margin-ms=5", "--margin-ms needs --baseline"),
        ("--arena=1 --baseline=absent.json", "cannot read the baseline: No such file"),
        ("--arena=1 --json=a --html=./a", "a file of its own"),
        ("--arena=1 --nuggets=1 --find-capacity --max-games=1", "no room for 2 kinds"),
        ("--scenario=absent.toml", "cannot read the scenario absent.toml"),
        (f"--scenario={SAMPLE} --duration=5", "--duration does not go with the stages"),
        (f"--scenario={SAMPLE} --find-capacity", "the scenario can have no stages"),
        ("udp://127.0.0.1", "expected udp://HOST:PORT"),
        ("udp://127.0.0.1:99999", "expected udp://HOST:PORT"),
        ("{udp} --nuggets=2", "a UDP port holds one game"),
        ("{udp} --arena=1", "arena games are made through the API"),
        ("{udp} --dynablaster=1", "dynablaster needs an address that starts with ws://"),
        ("{udp} --find-capacity", "give its http:// URL"),
        ("{udp} {http} --nuggets=1", "not both"),
        ("{ws} --players=2", "with no API, a game of dynablaster seats 1"),
    ],
)
def test_what_cannot_be_run_is_a_wrong_command(plugins, closed_port, arguments, cause):
    plugins.install(hunt_variants.ENTRY_POINTS)
    urls = {scheme: f"{scheme}://127.0.0.1:{closed_port}" for scheme in ("udp", "ws", "http")}
    assert cause in refusal(*arguments.format(**urls).split())


@pytest.fixture
def closed_port():
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        tcp.bind(("127.0.0.1", 0))
        with suppress(OSError):
            udp.bind(tcp.getsockname())
        yield tcp.getsockname()[1]


@pytest.mark.parametrize(("kind", "name"), [("nuggets", "Left"), ("hunt", "Hunter")])
async def test_a_users_class_takes_the_seats(plugins, server, kind, name):
    def players():
        return set(sys.modules["mine"].calls)

    classes = {f"mine:{name}": 1}
    recorder = await play_until(
        server, kind, lambda _: len(players()) == 2, players=2, player_classes=classes
    )
    assert (len(players()), recorder.violations) == (2, [])


@pytest.mark.parametrize(
    ("kind", "name", "fault"),
    [
        ("dynablaster", "mine:Raising", "ZeroDivisionError: division by zero"),
        ("arena", "mine:Mumbling", "it returned 'sideways'"),
    ],
)
async def test_a_class_that_cannot_choose_is_an_error_and_no_crash(server, kind, name, fault):
    recorder = await play_until(server, kind, lambda seen: seen.errors, player_classes={name: 1})
    assert f"{kind}: a player cannot choose an action: {name}: {fault}" in recorder.errors


async def test_watchers_follow_any_game(plugins, server):
    def enough(recorder):
        watching.append(server.metric("tickhall_connections", wire="watch"))
        return recorder.counts["hunt.watched_frames"] > 9 and 3 in watching

    watching = []
    recorder = await play_until(server, "hunt", enough, watchers=3)
    assert (enough(recorder), recorder.violations, recorder.errors) == (True, [], {})


@pytest.mark.long
def test_the_sample_runs_through_its_stages(tmp_path):
    done = run_tickhall("load", "--scenario", SAMPLE, "--json=run.json", "--html=run.html")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Passed.")
    result = json.loads((tmp_path / "run.json").read_text())
    stages = {one["name"]: one["figures"] for one in result["stages"]}
    assert all(
        name in done.stdout and name in (tmp_path / "run.html").read_text() for name in stages
    )
    live = {one["stage"]: one["live_games"]["dynablaster"] for one in result["timeline"]}
    assert live["evening"] == live["outage"] == 4 < live["rush"]
    assert live["closing"] < live["outage"]
    assert stages["outage"]["misbehaviour"]["dynablaster.dropped_connections"] >= 12
    assert stages["outage"]["kinds"]["dynablaster"]["joining"]["p50"] >= 60
    assert result["measured"]["kinds"]["dynablaster"]["watched_frames_per_s"] > 0
    assert 8 < result["measured"]["duration_s"] < sum(one["duration_s"] for one in stages.values())


@pytest.mark.long
def test_classes_in_the_working_folder_reach_every_process(plugins, tmp_path):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans" / "s.toml").write_text(
        '[games]\nhunt = 1\n[games.dynablaster]\ncount = 2\nplayer_class = "mine:Raising"\n'
    )
    options = ("--processes=2", "--ramp-up=0", "--warm-up=0", "--duration=2")
    done = run_tickhall("load", "--scenario=plans/s.toml", *options)
    assert (done.returncode, "mine:Raising: ZeroDivisionError" in done.stdout) == (1, True)
    assert done.stderr.count("a player may print") == 2
