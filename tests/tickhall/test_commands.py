import json
import re
import socket
import subprocess

import pytest

from tests.support.clients import HttpBot, Miner
from tests.support.servers import TICKHALL, TOKEN, run_tickhall
from tickhall.client.api import is_loopback


@pytest.fixture
def example_bot():
    process = subprocess.Popen([*TICKHALL, "bot", "--port=0"], stdout=subprocess.PIPE, text=True)
    yield re.search(r"http\S+", process.stdout.readline())[0]
    process.terminate()
    process.communicate()
    assert process.returncode == 0


@pytest.mark.long
def test_the_example_bot_wins_a_match_that_is_drawn_and_scored(example_bot):
    with HttpBot(lambda _: " ") as statue, HttpBot(lambda _: "what") as fool:
        entrants = [f"example={example_bot}", f"[red]statue={statue.url}", f"fool={fool.url}"]
        done = run_tickhall("match", *entrants, "--pace=fast", "--ticks=150", "--tick-ms=5000")
    assert "# # # # # # # # #   tick 150 of 150" in done.stdout
    table = done.stdout.partition("Missed")[2].split("\n")[1:4]
    rows = {name: (int(score), int(missed)) for _, name, score, missed in map(str.split, table)}
    assert rows["example"][0] >= 5
    assert (rows["example"][1], rows["[red]statue"]) == (0, (0, 0))
    assert "C's last miss: invalid: the body is not an action (b'what')" in done.stdout
    assert done.returncode == 0


@pytest.mark.long
def test_a_seed_repeats_a_match():
    arguments = ("match", "builtin", "builtin", "--pace=fast", "--seed=5", "--set", "power=3")
    assert run_tickhall(*arguments).stdout == run_tickhall(*arguments).stdout != ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["match", "localhost:80"], "localhost:80: a bot's URL must start with http://"),
        (["match", "builtin", "--pace=slow"], "pace: expected 'clock' or 'fast'"),
        (["match", "builtin", "--set=min_players=2"], "min_players is more than"),
        (["match", "builtin", "--set=power"], "expected NAME=VALUE"),
        (["play", "nuggets", "127.0.0.1", "1"], "needs a terminal"),
    ],
)
def test_a_mistake_is_one_clear_line(arguments, cause):
    done = run_tickhall(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


@pytest.mark.long
def test_games_are_created_listed_and_ended_with_the_token_in_the_data_folder(launch, tmp_path):
    server = launch("--no-demo")

    def games(*arguments):
        done = run_tickhall("games", *arguments, env={"TICKHALL_URL": server.url}, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    made = json.loads(games("create", "nuggets", "--set", "map=cellar", "--json"))
    with Miner(made) as miner:
        assert miner.join("PLAY Ada")[1] == "GRID 14 48"
        assert re.search(rf"{made['id']} +nuggets +running +0 +1 +127.0.0.1:\d+ ws:", games())
        assert re.search(r"finished.*\nA +0 +Ada\n", games("end", made["id"]), re.DOTALL)
    assert "Bo?[2J" in games("create", "arena", "--bot", "Bo\x1b[2J=builtin")
    assert len(json.loads(games("list", "--state=finished", "--json"))) == 1


@pytest.mark.long
def test_games_passes_on_the_servers_refusal_or_says_that_there_is_none(server, tmp_path):
    def error(*arguments, url=server.url):
        done = run_tickhall("games", "--url", url, *arguments, cwd=tmp_path)
        assert done.returncode == 1
        return done.stderr

    assert "set TICKHALL_ADMIN_TOKEN" in error("create", "arena")
    assert "not the admin token" in error("create", "arena", "--token=x")
    assert "did you mean arena?" in error("create", "arina", f"--token={TOKEN}")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot reach" in error("list", url=f"127.0.0.1:{unused.getsockname()[1]}")


def test_only_loopback_counts_as_the_server_that_owns_the_data_folder():
    hosts = ["localhost", "127.0.0.1", "::1", "127.0.0.1.example", "192.0.2.1"]
    assert [is_loopback(host) for host in hosts] == [True, True, True, False, False]
