import json
import os

import pytest
from typer.testing import CliRunner

from tickhall.cli.app import build_app
from tickhall.config.changes import RELOADABLE, is_reloadable, with_some
from tickhall.config.effective import values_of
from tickhall.config.fields import ServerSettings
from tickhall.config.settings import SettingsSource
from tickhall.system.errors import CommandError

SECRETS = """
admin_token = "hush-1"
store = "redis://ada:hush-2@127.0.0.1:1/0?password=hush-3"
[competition]
invitation = "hush-4"
[players]
token_key = "hush-5-and-long-enough-for-the-algorithm"
token_issuer = "us"
token_audience = "them"
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tickhall.toml"


def config(*arguments, **environ):
    command = ["config", *map(str, arguments)]
    return CliRunner().invoke(build_app("config"), command, env=environ, catch_exceptions=False)


def test_each_value_comes_with_its_source(file):
    file.write_text("port = 1\nno-demo = true\nmap = 'cellar'\n[limits]\ngames = 5\n")
    shown = config(file, "--json", TICKHALL_PORT="2", TICKHALL_ARENA_TICKS="3").stdout
    found = {one.pop("name"): tuple(one.values()) for one in json.loads(shown)}
    assert found["port"] == (2, "TICKHALL_PORT", False)
    assert found["demo"] == (False, str(file), False)
    assert found["limits.games"] == (5, str(file), True)
    assert found["nuggets.map"] == ("cellar", str(file), True)
    assert found["arena.ticks"] == (3, "TICKHALL_ARENA_TICKS", True)
    assert found["arena.tick_ms"] == (500, "default", True)
    rows = [line.split() for line in config("--config", file, "--changed").stdout.splitlines()]
    assert [row[0] for row in rows[1:]] == ["port", "map", "demo", "limits.games", "nuggets.map"]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_secrets_are_hidden(file, flags):
    file.write_text(SECRETS)
    shown = config(file, *flags).output
    assert "hush" not in shown
    assert "redis://(hidden)@127.0.0.1:1/0" in shown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("port = ", "not valid TOML"),
        ("[limits]\ngame = 1", "did you mean games"),
        ("map = 'nowhere.txt'", "cannot read the map"),
        ("[players]\ntoken_issuer = 'us'", "players.token_"),
        ("admin_token = 123456", r"admin_token: expected text, but got a number$"),
    ],
)
def test_a_file_that_would_stop_a_start_is_refused(file, text, cause):
    file.write_text(text)
    with pytest.raises(CommandError, match=cause):
        config(file)


def test_a_pipe_is_not_read_again_as_an_empty_file(file):
    os.mkfifo(file)
    with pytest.raises(CommandError, match="is a pipe"):
        SettingsSource({}, {}, file).read_again()


def test_only_reloadable_values_and_their_sources_are_taken():
    flags = {"port": 1, "trace": True, "players.token_issuer": "a"}
    old = SettingsSource(flags, {}).read()
    new = SettingsSource({"port": 2, "players.sign_up": False, "arena.ticks": 3}, {}).read()
    wanted = {"port": 1, "players.token_issuer": "a", "players.sign_up": False, "arena.ticks": 3}
    assert with_some(old, new) == SettingsSource(wanted, {}).read()


def test_every_reloadable_name_is_a_setting():
    names = values_of(ServerSettings(), {})
    assert {*names, *(f"{name.partition('.')[0]}.*" for name in names)} >= RELOADABLE
    assert is_reloadable("matchmaking.players")
    assert not is_reloadable("matchmaking.enabled")
