import json
import re

import pytest

from tests.support.clients import HttpBot
from tests.support.plugins import HUNTS
from tests.support.servers import run_tickhall
from tests.support.three_games import verify
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("plugins")
CLAIM = json.dumps({"type": "claim", "points": 1})


@pytest.mark.parametrize("kind", HUNTS)
def test_a_bot_is_sent_its_own_view_and_its_reply_is_played(server, kind):
    with HttpBot(lambda _: CLAIM) as bot:
        game = server.create(kind, bots=["builtin:asleep", bot.url], goal_points=3)
        assert server.wait_for(game, "finished")["players"][1]["score"] == 3
    first = bot.requests[0]
    assert first["body"].keys() == {"game", "seat", "tick", "view"}
    assert (first["body"]["game"], first["body"]["seat"]) == (game["id"], "B")
    assert first["body"]["view"]["goal"] in range(1, 8)
    assert first["headers"]["X-Tickhall-Last-Reply"] == "none"
    verify(server, game["id"])


def test_a_reply_that_is_no_action_passes_and_says_why_in_the_replay(server, tmp_path):
    replies = iter(["", "null", "walk", '{"type": "walk", "by": 3}', "\ufeff" + CLAIM + "\r\n"])
    with HttpBot(lambda _: next(replies)) as bot:
        settings = {"min_players": 1, "goal_points": 1, "pace": "fast", "tick_ms": 10_000}
        game = server.create("hunt-replies", bots=[bot.url], **settings)
        assert server.wait_for(game, "finished")["tick"] == 5
    replay = verify(server, game["id"])
    polls = [one for (one,) in replay.replies(server.lobby.kinds["hunt"].rules.newest).values()]
    assert [one.outcome for one in polls] == ["ok", "ok", "invalid", "invalid", "ok"]
    (file := tmp_path / "a.replay").write_bytes(server.api("GET", f"/{game['id']}/replay").data)
    explained = run_tickhall("replay", file, "--player=A").stdout.splitlines()
    assert re.fullmatch(r"Tick 4  .*3}': invalid, in \d+ ms\. .*\$\.by.*", explained[3])
    assert "choose from the polled seats, A" in run_tickhall("replay", file, "--player=B").stderr


def test_bots_and_pollers_come_back_after_a_restart(start_server, tmp_path):
    server = start_server(data_dir=tmp_path)
    with HttpBot(lambda _: CLAIM) as bot:
        game = server.create("hunt", bots=[bot.url, "builtin", "builtin:asleep"])
        eventually(lambda: bot.requests)
        server.stop()
        server = start_server(data_dir=tmp_path)
        before = [one["score"] for one in server.show(game)["players"]]

        def have_scored():
            now = [one["score"] for one in server.show(game)["players"]]
            return now[0] > before[0] and now[1] > before[1] + 1 and now

        assert eventually(have_scored)[2] == 0


@pytest.mark.parametrize(
    ("asked", "field", "words"),
    [
        ({"bots": [{"name": "x", "url": "builtin"}] * 4}, "bots[3]", "the hunt is full"),
        ({"bots": [{"name": "x", "url": "clever"}]}, "bots[0].url", "or be one of builtin, "),
        ({"settings": {"bot_step_ms": 0}}, "settings.bot_step_ms", "at least 1 (0)"),
    ],
)
def test_a_game_that_cannot_be_as_asked_is_not_made(server, asked, field, words):
    answer = server.api("POST", "", {"game": "hunt-turns", **asked})
    assert (answer.status, answer.json["field"]) == (400, field)
    assert words in answer.json["detail"]
    assert "hunt-turns" not in [game["game"] for game in server.games()]


def test_a_bot_that_is_not_offered_is_refused_with_the_choices(server):
    body = {"game": "hunt", "bots": [{"name": "x", "url": "builtin:hard"}]}
    problem = server.api("POST", "", body).json
    assert problem["field"] == "bots[0].url"
    assert "choose from builtin, builtin:asleep" in problem["detail"]
    game = server.create("hunt", bots=["builtin"] * 3)
    added = server.api("POST", f"/{game['id']}/bots", {"name": "x", "url": "builtin"})
    assert (added.status, added.json["detail"]) == (409, "the hunt is full")
