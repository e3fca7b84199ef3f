import zlib

from actors.storage.replay import read_replay
from tests.support.clients import HttpBot
from tests.support.competing import command
from tickhall.games.arena.match_command import _for_replay


def test_recording_a_match_changes_no_name_on_the_screen_and_stores_no_address(tmp_path):
    options, file = ("--ticks=1", "--pace=fast", "--tick-ms=10000", "--seed=1"), tmp_path / "m"
    with HttpBot(lambda _: " ") as bot:
        match = "match", bot.url + "hush", f"mine={bot.url}", "builtin:easy", *options
        plain, recorded = command(*match), command(*match, "--record", file)
    place = bot.url[7:-1]
    assert recorded.stdout == plain.stdout and plain.stdout.count(place) == 2
    names = [one.name for one in read_replay(file.read_bytes()).result.players]
    assert names == [f"port {place.partition(':')[2]}", "mine", "builtin:easy"]
    stored = zlib.decompress(file.read_bytes().partition(b"\n")[2])
    assert b"127.0.0.1" not in stored and b"hush" not in stored


def test_a_bot_on_another_host_is_numbered_in_the_replay_and_the_user_is_told(capsys):
    assert _for_replay("https://bot.example/hush", 2).name == "bot 2"
    assert "calls bot.example 'bot 2'; write NAME=URL" in capsys.readouterr().err
