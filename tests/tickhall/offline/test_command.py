"""`tickhall simulate`, as a bot's author runs it."""

import json
import signal
import subprocess
from textwrap import dedent

import psutil
import pytest
from typer.testing import CliRunner

from tests.support.clients import HttpBot
from tests.support.ports import free_port
from tests.support.servers import TICKHALL, run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import eventually
from tickhall.cli.app import build_app
from tickhall.kit.new_package import write_package

BOTS = """
    import ctypes, os, random, sys, time

    class Chatty:
        def __init__(self):
            self.moves = 0

        def __call__(self, request, headers):
            assert self.moves <= int(headers["X-Tickhall-Tick"]), "it is from another game"
            self.moves += 1
            print("thinking \\x1b[2J")
            return random.choice(sorted({"L", "R", "U", "D", "2"}, key=hash))

    def spin():
        while True:
            pass

    def swallow():
        while True:
            try:
                time.sleep(9)
            except BaseException:
                pass

    TROUBLES = {
        1: lambda: 1 / 0,
        2: lambda: sys.exit(3),
        4: spin,
        6: lambda: time.sleep(99),
        8: lambda: os._exit(7),
        10: swallow,
        12: lambda: ctypes.string_at(0),
    }

    def troubled(request, headers):
        TROUBLES.get(int(headers["X-Tickhall-Tick"]), int)()
        return "U"

    def stuck_in_c(request):
        open(f"stuck-{os.getpid()}", "w").close()
        sum(range(10**15))

    def asleep(request):
        time.sleep(99)

    class Tires:
        games = 0

        def __init__(self):
            Tires.games += 1

        def __call__(self, request):
            return stuck_in_c(request) if Tires.games > 5 else "L"

    class Fragile:
        moves = 0

        def __call__(self, frames):
            self.moves += 1
            assert self.moves > 1 or len(frames[0]["objects"]) == 143
            if self.moves == 4:
                os.abort()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(dedent(BOTS))
    monkeypatch.chdir(tmp_path)


def simulate(*arguments, code=0):
    done = run_tickhall("simulate", *arguments, "--json")
    assert done.returncode == code, done.stderr + done.stdout
    return {**json.loads(done.stdout), "seconds": 0}, done.stderr


@pytest.mark.long
def test_results_are_the_same_for_any_number_of_jobs_and_the_losses_verify():
    bots = "--bot=me=bots:Chatty", "--bot=builtin:medium"
    options = "arena", *bots, "--games=11", "--seed=4", "--set=ticks=60", "--set=suicide_penalty=1"
    (report, printed), (again, _) = (simulate(*options, f"--jobs={jobs}") for jobs in (1, 2))
    assert report == again
    assert (report["games"], report["seeds"], report["faults"]) == (12, 6, [])
    assert report["comparisons"][0]["better"] == "builtin:medium"
    assert (printed.count("thinking \\x1b[2J\n"), "--show-output" in printed) == (20, True)
    worst = report["replays"][0]
    verified = CliRunner().invoke(build_app("replay"), ["replay", "--verify", worst["file"]]).output
    scores = {line.split()[2]: int(line.split()[1]) for line in verified.splitlines()[1:]}
    assert scores["builtin:medium"] - scores["me"] == worst["lost_by"] > 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("arna --bot builtin", "did you mean arena"),
        ("arena --bot a=builtin:hardest", "a: 'builtin:hardest' names no built-in bot"),
        ("arena --bot a=builtin --bot 'a\n=builtin'", "the name a is taken"),
        ("arena --bot 'a\u202e=builtin'", "character 2 is U+202E"),
        ("arena --bot ' =builtin'", "at least one character that shows"),
        ("arena --bot builtin --set bots=2", "--set: bots: unknown name"),
        ("arena --bot a=bots", "expected builtin"),
        ("arena --bot a=ftp://x/", "the URL must start with http"),
        ("arena --bot builtin --set tiks=3", "did you mean ticks"),
        ("arena --bot builtin --replays bots.py/x", "cannot write to"),
        (f"arena --bot builtin --seed {2**63 - 1}", "would be over"),
        ("nuggets --bot a=http://127.0.0.1:1/", "nuggets does not poll bots"),
        ("dynablaster" + " --bot builtin" * 5, "builtin 5: the game is full"),
    ],
)
def test_a_wrong_command_is_explained(arguments, words):
    result = CliRunner().invoke(
        build_app("simulate"), f"simulate {arguments}", env={"COLUMNS": "200"}
    )
    assert result.exit_code == 2
    assert words in " ".join(result.output.replace("│", " ").split())


@pytest.mark.long
@pytest.mark.parametrize(
    ("source", "bot", "code", "words"),
    [
        ("", "nowhere:move", 2, "there is no module nowhere"),
        ("", "one.py:move", 2, "has nothing named move"),
        ("async def move(request): pass", "one:move", 2, "not an async one"),
        ("class Bot:\n async def __call__(self, _): pass", "one:Bot", 2, "not an async one"),
        ("", "builtin_killer:move", 2, "there is no module builtin_killer"),
        ("import nowhere", "one:move", 1, "No module named 'nowhere'"),
        (
            "import os; os._exit(4)",
            "one:move",
            1,
            "did not load: its process ended with exit code 4",
        ),
    ],
)
def test_a_bot_that_cannot_be_loaded_is_explained(tmp_path, source, bot, code, words):
    (tmp_path / "one.py").write_text(source)
    done = run_tickhall("simulate", "arena", "--bot", bot, "--jobs=1", env={"COLUMNS": "200"})
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("plan.py", "import plan\ndef move(_): return plan.ANSWER"),
        ("plan.py", "def move(_):\n import plan\n return plan.ANSWER"),
        ("lib/plan.py", "def move(_):\n from lib import plan\n return plan.ANSWER"),
        (
            "lib/plan.py",
            "import sys; sys.path.append(__file__.replace('bot.py', 'lib'))\n"
            "import numpy, plan\ndef move(_): return numpy.str_(plan.ANSWER)",
        ),
    ],
    ids=["at once", "in a move", "from a package", "from a folder that it adds"],
)
def test_two_versions_of_a_bot_each_import_their_own_files(tmp_path, file, source):
    for folder, answer in ((tmp_path / "old", "oops"), (tmp_path, "L")):
        (folder / "lib").mkdir(parents=True)
        (folder / file).write_text(f"ANSWER = {answer!r}")
        (folder / "bot.py").write_text(source)
    bots = "--bot=old=old/bot.py:move", "--bot=new=bot:move"
    report, _ = simulate("arena", *bots, "--games=2", "--set=ticks=5", "--jobs=1", code=1)
    assert [(one["bot"], one["count"]) for one in report["faults"]] == [("old", 10)]


@pytest.mark.long
def test_a_function_that_forgets_its_parameter_is_told(tmp_path):
    (tmp_path / "one.py").write_text("def move(): return 'L'")
    report, _ = simulate("arena", "--bot=one:move", "--games=1", "--set=ticks=1", code=1)
    assert "returned 'L'. If it is the bot, give it a parameter" in report["faults"][0]["detail"]


@pytest.mark.long
def test_a_loss_that_cannot_be_written_is_not_listed_and_costs_no_results(tmp_path):
    for rotation in (1, 2):
        (tmp_path / "losses" / f"arena-1-{rotation}.replay").mkdir(parents=True)
    options = "--bot=builtin:easy", "--bot=builtin:hard", "--games=2", "--seed=1", "--jobs=1"
    report, printed = simulate("arena", *options, "--set=ticks=80", code=1)
    assert (report["games"], report["replays"], "cannot write to" in printed) == (2, [], True)


@pytest.mark.long
def test_what_a_bot_has_written_is_not_lost_at_the_end(tmp_path):
    source = "log = open('log', 'w')\ndef move(_): log.write('x'); print('.', end='')"
    (tmp_path / "notes.py").write_text(source)
    _, printed = simulate("arena", "--bot=notes:move", "--games=1", "--set=ticks=3")
    assert ((tmp_path / "log").read_text(), printed) == ("xxx", "...\n")


@pytest.mark.long
def test_each_kind_of_failure_costs_one_move_and_is_reported():
    options = "--games=1", "--set=ticks=15", "--seed=9", "--deadline-ms=300"
    report, _ = simulate("arena", "--bot=bots:troubled", *options, code=1)
    faults = {one["cause"]: one for one in report["faults"]}
    found = {cause: (one["count"], one["seed"], one["tick"]) for cause, one in faults.items()}
    assert found == {"raised": (2, 9, 1), "late": (3, 9, 4), "crashed": (2, 9, 8)}
    assert "1 / 0" in faults["raised"]["traceback"]
    assert "offline" not in faults["raised"]["traceback"]
    assert "in spin" in faults["late"]["traceback"]
    assert "exit code 7" in faults["crashed"]["detail"]


@pytest.mark.long
def test_a_bot_starts_afresh_after_a_crash_and_is_sent_the_whole_board():
    options = "--bot=bots:Fragile", "--games=1", "--max-turns=10"
    (fault,) = simulate("dynablaster", *options, code=1)[0]["faults"]
    assert (fault["cause"], fault["count"], fault["tick"]) == ("crashed", 2, 3)
    assert "in __call__" in fault["traceback"]


@pytest.mark.long
@pytest.mark.parametrize(("ticks", "late"), [(300, 12), (1, 4)])
def test_a_bot_that_always_hangs_ends_the_run(ticks, late):
    bots = "--bot=me=bots:asleep", "--bot=builtin", f"--set=ticks={ticks}"
    report, printed = simulate("arena", *bots, "--games=100000", "--deadline-ms=50", code=1)
    assert "me stopped answering in 4 games in a row" in printed
    assert {one["cause"]: one["count"] for one in report["faults"]}["late"] == late


@pytest.mark.long
def test_a_call_that_is_stuck_in_c_is_ended():
    options = "--bot=bots:stuck_in_c", "--games=1", "--set=ticks=1", "--deadline-ms=100"
    (fault,) = simulate("arena", *options, code=1)[0]["faults"]
    assert (fault["cause"], "in stuck_in_c" in fault["traceback"]) == ("late", True)


@pytest.mark.long
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command_and_ctrl_c_reports(tmp_path, stop):
    options = (
        "--bot=bots:Tires",
        "--bot=builtin",
        "--set=ticks=5",
        "--deadline-ms=60000",
        "--jobs=1",
    )
    command = [*TICKHALL, "simulate", "arena", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: list(tmp_path.glob("stuck-*")))
            (worker,) = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(stop)
        printed = process.communicate()[0]
    try:
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    except AssertionError:
        worker.kill()
        raise
    if stop == signal.SIGINT:
        assert (process.returncode, printed[:21]) == (130, "Played 4 of 200 games")


@pytest.mark.long
def test_a_url_is_polled_as_by_a_server_and_a_dead_one_is_refused():
    options = "--bot=builtin", "--games=2", "--set=ticks=4", "--deadline-ms=9000", "--jobs=1"
    with HttpBot(lambda _: "?") as bot:
        report, _ = simulate("arena", f"--bot={bot.url}hush", *options, code=1)
    assert [(one["bot"], one["count"]) for one in report["faults"]] == [("bot 1", 8)]
    assert "hush" not in json.dumps(report)
    seen = [(one["path"], one["headers"]["X-Tickhall-Letter"]) for one in bot.requests]
    assert seen == [("/hush", "A")] * 4 + [("/hush", "B")] * 4
    _, printed = simulate("arena", f"--bot=http://127.0.0.1:{free_port()}/", *options, code=1)
    assert "cannot be reached" in printed


@pytest.mark.long
def test_a_new_game_plays_with_a_progress_bar_and_its_loss_opens(tmp_path, plugins):
    source = write_package("trails", tmp_path) / "src" / "trails"
    source.rename(plugins.folder / "trails")
    plugins.install({"trails": "trails:plugin"})
    (tmp_path / "up.py").write_text("def move(request): return 'up'")
    with Terminal(
        "simulate", "trails", "--bot=me=up:move", "--bot=builtin", "--games=999999"
    ) as one:
        eventually(lambda: int(one.shows("/1000000 games").split("/")[0].split()[-1]) > 40)
        one.press("C-c")
        screen = one.ended(130)
    assert "builtin is better than me" in screen
    with Terminal(*screen.split("tickhall ")[1].splitlines()[0].split()) as viewer:
        viewer.shows("builtin")
        viewer.press("q")
        viewer.ended(0)


@pytest.mark.long
def test_a_class_plays_the_same_when_it_is_served_over_http(tmp_path):
    (tmp_path / "counting.py").write_text(
        "class Bot:\n"
        "    moves = 0\n"
        "    def __call__(self, x, y, headers, **rest):\n"
        "        self.moves += 1\n"
        "        return 'LRUD2'[(self.moves + x + int(headers['X-Tickhall-Tick']) // 3) % 5]\n"
    )
    command = [*TICKHALL, "bot", "--function=counting:Bot", "--port=0"]
    options = "--bot=builtin", "--games=4", "--seed=1", "--set=ticks=40", "--deadline-ms=9000"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            served, _ = simulate("arena", f"--bot=me={url}", *options, "--jobs=1")
        finally:
            server.terminate()
    assert served == simulate("arena", "--bot=me=counting:Bot", *options, "--jobs=1")[0]
