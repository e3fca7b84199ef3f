"""A request that a bot got can be pasted into a shell, and arrives as it first did."""

import json

import pytest

from protocols.wires.polling.bot_url import Facts
from protocols.wires.polling.curl import curl_command
from tests.protocols.arena.test_polling import play
from tests.protocols.competition.test_diagnosis import check
from tests.support.clients import HttpBot
from tests.support.competing import command, get
from tests.support.shell import paste


@pytest.fixture
def bot():
    with HttpBot(lambda board: "what" if board["x"] == 1 else "R") as bot:
        yield bot


def essence(request):
    """A replay does not have how much of the tick was left."""
    return request["body"], {**request["headers"], "X-Tickhall-Deadline-Ms": None}


def test_each_tick_of_a_match(server, bot, tmp_path):
    game = play(server, bot.url + "hush", ticks=3, map="A  #\n####")
    sent, account = bot.requests.copy(), get(server, f"/games/{game['id']}/players/A/ticks")
    again = [paste(tick["command"], bot) for tick in account["ticks"]]
    assert list(map(essence, again)) == list(map(essence, sent))
    assert [one["headers"]["X-Tickhall-Last-Reply"] for one in again] == ["none", "ok", "invalid"]
    assert "hush" not in str(account) and bot.url not in str(account)
    (file := tmp_path / "replay").write_bytes(server.api("GET", f"/{game['id']}/replay").data)
    printed = command("replay", file, "--player=A").stdout.splitlines()
    commands = [line.strip() for line in printed if "curl" in line]
    assert commands == [tick["command"] for tick in account["ticks"][1:]]


def test_each_position_of_a_check(bot):
    positions, sent = check(bot.url).positions, bot.requests.copy()
    again = [paste(one.command, bot) for one in positions]
    assert list(map(essence, again)) == list(map(essence, sent))
    printed = command("check-bot", bot.url, "--tick-ms=10000").stdout.splitlines()
    commands = [line.strip() for line in printed if "curl" in line]
    assert commands == [one.command for one in positions if one.outcome != "ok"] != []


def test_text_in_a_request_stays_text(bot, tmp_path):
    text = 'it\'s "$(touch made)" `touch made`; \\ !! 👩\u200d💻'
    body, game = json.dumps({"x": text}, ensure_ascii=False).encode(), text[:-4]
    got = paste(curl_command(body, Facts(game, 0, "", 500, "none")), bot, tmp_path)
    assert (got["body"], got["headers"]["X-Tickhall-Game"]) == ({"x": text}, game)
    assert not list(tmp_path.iterdir())
