"""Whatever a file holds, it is read, or refused with a message."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.storage import formats
from actors.storage.replay import BadReplay, Playback, read_replay, write_replay
from protocols.limits.settings import Limits
from tests.support.fuzzing import damaged, pieced_from
from tickhall.config.fields import ServerSettings
from tickhall.config.plugins import find_plugin
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_map
from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role
from worlds.nuggets.settings import NuggetsSettings

SAMPLES = Path(__file__).parents[1] / "samples/1"
MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\r\n", b"\n", b"\0")
MAPS = pieced_from(*MARKS, b"....", b"#", b"+--+", b"|", b"   ", b"A", b"@*") | damaged(
    b"+--------+\n|........|\n|........#\n+--------+\n"
)
TOML = b'port = 1\nmap = "~/a"\n[limits]\ntrusted_proxies = ["::1"]\n[arena]\ntick_ms = 100\n'
TABLES = {"": ServerSettings, "limits.": Limits, "nuggets.": NuggetsSettings}
KEYS = [prefix + name for prefix, table in TABLES.items() for name in table.__struct_fields__]
VALUES = [
    *('"~nobody-at-all/a"', "9" * 5000),
    *('""', '"\\u0000"', '"é"', '"http://["', "nan", "inf", "-1", "1e400"),
    *("9" * 30, "true", "[]", "[[1]]", "{}", "{a = 1}", "1979-05-27", "07:32:00"),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "file"


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("arena", ArenaSettings), ("nuggets", lambda map: NuggetsSettings(map=map, gold_pieces=9))],
)
@given(data=MAPS)
def test_a_map_can_be_played_or_is_refused(path, kind, settings, data):
    path.write_bytes(data)
    try:
        world = find_plugin(kind).versions.newest.create(settings(map=read_map(path)), seed=0)
    except (CommandError, BadSetting):
        return
    seat, _ = world.join("tester", Role.PLAYER)
    world.step([])
    assert [one.id for one in world.standings()] == [seat]


@given(data=damaged(TOML) | pieced_from(*MARKS, b"port", b" = ", b"[limits]", b'"', b"[", b"1"))
def test_a_settings_file_of_any_bytes(path, data):
    path.write_bytes(data)
    try:
        load_settings({}, {}, path)
    except CommandError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("value", VALUES, ids=lambda value: value[:20])
def test_any_setting_with_an_odd_value(path, value):
    for key in KEYS:
        path.write_text(f"{key} = {value}", "utf-8")
        variable = "TICKHALL_" + key.replace(".", "_").upper()
        for source in (({}, path), ({variable: value.strip('"')},)):
            with suppress(CommandError):
                assert load_settings({}, *source).data_folder


@pytest.mark.parametrize("kind", ["arena", "dynablaster", "nuggets"])
@given(data=st.data())
def test_a_replay_verifies_or_is_refused(kind, data):
    sound = (SAMPLES / f"{kind}.replay").read_bytes()
    original = read_replay(sound)
    first, *rest = map(formats.encode, original.chunks)
    with_a_true_checksum = damaged(first).map(
        lambda one: write_replay(original.result, [one, *rest])
    )
    with suppress(BadReplay):
        replay = read_replay(data.draw(st.binary() | damaged(sound) | with_a_true_checksum))
        playback = Playback(replay, find_plugin(kind).versions.newest)
        list(playback.ticks())
        assert playback.world.standings() == original.result.players
