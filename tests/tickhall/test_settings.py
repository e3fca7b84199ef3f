import pytest

from tickhall.config.admin_token import read_token
from tickhall.config.fields import ServerSettings
from tickhall.config.settings import load_settings, stray_variables
from tickhall.system.errors import CommandError

TOML = """\
port = 1
udp-port = 2
host = "::1"
no_demo = true
map = "maps/mine.txt"

[dynablaster]
tick_ms = 100
"""


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        (path := tmp_path / "tickhall.toml").write_bytes(text.encode(encoding))
        return path

    return write


def test_the_defaults():
    settings = load_settings({"port": None}, {"PATH": "/", "TICKHALL_PORT": ""})
    assert settings == ServerSettings()
    assert (settings.port, settings.udp_port) == (8080, 5050)
    assert settings.udp_ports == range(20000, 30000)


def test_flags_win_over_variables_which_win_over_the_file(config, tmp_path):
    environ = {
        "TICKHALL_CONFIG": str(config(TOML)),
        "TICKHALL_PORT": "10",
        "TICKHALL_UDP_PORT": "20",
        "TICKHALL_NO_RATE_LIMITS": "1",
        "TICKHALL_DYNABLASTER_FIRE_CELLS": "5",
    }
    settings = load_settings({"port": 100}, environ)
    assert (settings.port, settings.udp_port, settings.host) == (100, 20, "::1")
    assert (settings.demo, settings.rate_limits) == (False, False)
    assert settings.games == {"dynablaster": {"tick_ms": 100, "fire_cells": 5}}
    assert settings.map == str(tmp_path / "maps/mine.txt")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_from_windows_means_the_same(config, encoding):
    assert read_token(config("sesame\r\n", encoding)) == "sesame"
    clean = load_settings({}, {}, config(TOML))
    assert load_settings({}, {}, config(TOML.replace("\n", "\r\n"), encoding)) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot = 1", "toml: prot: unknown name; did you mean port?"),
        ("port =\u00a01", "column 7); that is a no-break space"),
        ('data_dir = "~nobody-at-all/a"', "data_dir: there is no home folder '~nobody-at-all'"),
        (
            'port = "high"',
            "toml: port: expected a whole number from 0 to 65535, but got the text 'high'",
        ),
        ("port = 70000", "toml: port: expected a whole number from 0 to 65535"),
        ("tick_ms = 100", "tick_ms: put it under [arena] or [dynablaster]"),
        ("[arena]\ntick = 1", "toml: arena.tick: unknown name; did you mean ticks?"),
        ("[arena]\nticks = 0", "toml: arena.ticks: expected a whole number from 1 "),
        ("[server]\nport = 1", "toml: server: unknown name"),
        ("arena = 5", "toml: arena: expected a table"),
        ('udp_port_range = "9-1"', "udp_port_range: expected FIRST-LAST"),
        ('public_url = "example.org"', "public_url: expected a URL"),
        ('public_udp_host = "example.org:5050"', "public_udp_host: expected a host"),
        ("\nport = ", "line 2"),
    ],
)
def test_a_wrong_key_or_value_in_the_file_is_named(config, text, message):
    with pytest.raises(CommandError) as raised:
        load_settings({}, {}, config(text + "\n"))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("flags", "environ", "message"),
    [
        ({}, {"TICKHALL_PORT": "x"}, "TICKHALL_PORT: expected a whole number"),
        ({}, {"TICKHALL_ADMIN_TOKN": "x"}, "did you mean TICKHALL_ADMIN_TOKEN?"),
        (
            {},
            {"TICKHALL_ARENA_PACE": "x"},
            "TICKHALL_ARENA_PACE: expected 'clock' or 'fast', but got",
        ),
        ({}, {"TICKHALL_CONFIG": "absent.toml"}, "absent.toml: No such file"),
        ({"udp_port": -1}, {}, "--udp-port: expected a whole number from 0 "),
    ],
)
def test_a_wrong_variable_or_flag_is_named(flags, environ, message):
    with pytest.raises(CommandError) as raised:
        load_settings(flags, environ)
    assert message in str(raised.value)


def test_variables_that_are_nothing_like_ours_only_earn_a_warning():
    environ = {"TICKHALL_SERVICE_HOST": "x", "TICKHALL_URL": "y", "HOME": "/"}
    assert load_settings({}, environ) == ServerSettings()
    assert stray_variables(environ) == ["TICKHALL_SERVICE_HOST"]
