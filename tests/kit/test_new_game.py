import errno
import json
import os
import tomllib
from pathlib import Path

import pytest

from tests.support.clients import HttpBot
from tests.support.packages import CHECKOUT, pip_install, run_module
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import eventually
from tickhall.kit.new_package import write_package
from tickhall.system.errors import CommandError


@pytest.mark.long
def test_the_command_writes_a_package_whose_tests_pass(tmp_path):
    printed = run_tickhall("new-game", "light-race", cwd=tmp_path, check=True).stdout
    assert "pip install -e ./light-race" in printed
    project = tomllib.loads((tmp_path / "light-race" / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"tickhall.games": {"light-race": "light_race:plugin"}}
    assert project["dependencies"] == []
    plain_pytest = ["pytest", "--disable-plugin-autoload", "-W", "error"]
    assert "4 passed" in run_module(tmp_path / "light-race", *plain_pytest)


def test_an_existing_folder_is_left_alone(tmp_path):
    (mine := tmp_path / "race" / "README.md").parent.mkdir()
    mine.write_text("mine")
    done = run_tickhall("new-game", "race", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "tickhall: race already exists; move it, or choose another name\n"
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["", "Race", "2fast", "../up", "a/b", "a b", "é", "race\n", "x" * 41], "small letters"),
        (["class", "import"], "a Python keyword"),
        (
            ["random", "json", "winreg", "worlds", "actors", "protocols", "tickhall"],
            "Python module",
        ),
        (["tests", "test", "trio", "trio-websocket", "msgspec"], "Python module"),
        (["limits", "udp-port", "watch"], "the server uses that name"),
        (["arena", "hunt", "hunt_turns"], "a game of that name is installed"),
    ],
)
def test_a_bad_name_writes_nothing(plugins, tmp_path, names, words):
    for name in names:
        with pytest.raises(CommandError, match=f"cannot name a game: .*{words}"):
            write_package(name, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_no_half_package(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_text", fail)
    with pytest.raises(CommandError, match=r"cannot write .*race: No space left"):
        write_package("race", tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.long
@pytest.mark.parametrize("name", ["z", "a-" * 20])
def test_the_package_passes_ruff_and_strict_mypy(tmp_path, name):
    folder = write_package(name, tmp_path)
    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["ruff"]["lint"]
    rules = "--select", ",".join(ours["select"]), "--ignore", ",".join(ours["ignore"])
    assert "All checks passed" in run_module(folder, "ruff", "check", *rules)
    assert "already formatted" in run_module(folder, "ruff", "format", "--check")
    assert "Success" in run_module(folder, "mypy", "--strict")


@pytest.mark.long
def test_once_installed_it_is_played_by_bots_and_in_a_terminal(tmp_path, monkeypatch, launch):
    installed = pip_install(write_package("light-race", tmp_path), tmp_path / "installed")
    assert [one.name for one in installed.glob("*.dist-info")] == [
        "tickhall_light_race_game-0.1.dist-info"
    ]
    monkeypatch.setenv("PYTHONPATH", str(installed))
    server = launch("--no-demo")
    alone = server.create("light-race", bots=["builtin", "builtin"], seed=1, tick_ms=10)
    assert sum(one["score"] for one in server.wait_for(alone, "finished")["players"]) > 0

    with HttpBot(lambda _: json.dumps("up")) as bot:
        game = server.create("light-race", bots=[bot.url, "builtin"], tick_ms=50, rounds=1)
        assert [one["score"] for one in server.wait_for(game, "finished")["players"]] == [0, 1]
    assert [2, 1] in [one["body"]["view"]["heads"].get("A") for one in bot.requests]

    with Terminal("play", "light-race", server.url) as terminal:
        terminal.shows("You are cyan. Get ready!")
        terminal.press("Down")
        eventually(lambda: terminal.screen.count("\n##. AA") > 2)
        terminal.press("q")
        terminal.ended(0)
