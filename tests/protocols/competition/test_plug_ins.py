"""A plug-in on the polling wire has competitions of its own, beside the arena's."""

import json
from dataclasses import replace

import pytest

from tests.plugins import hunt
from tests.samples import SAMPLES
from tests.samples.test_competition import write_documents
from tests.support.clients import HttpBot
from tests.support.competing import (
    CLASSROOM,
    CODE,
    call,
    command,
    finished,
    get,
    open_tournament,
    refusal,
    sign_up,
)
from tests.support.waiting import eventually

CLAIM = json.dumps({"type": "claim", "points": 1})
QUICK = {"goal_points": 3, "pace": "fast", "tick_ms": 10_000}
secretive = replace(hunt.on_replies, has_hidden_information=True)
GAMES = {"hunt-replies": f"{__name__}:secretive", "outward": "outward:plugin"}


@pytest.fixture(autouse=True)
def installed(plugins, monkeypatch):
    monkeypatch.syspath_prepend(SAMPLES.parents[1] / "examples/outward/src")
    plugins.install(GAMES)


def lay_a_card(request):
    cards = request["view"]["playable"]
    return json.dumps({"type": "lay", "card": cards[0]} if cards else {"type": "draw"})


def names(rows):
    return {row["name"] for row in rows}


def test_each_game_has_its_own_bots_ladder_and_tournaments(start_server):
    competition = {**CLASSROOM, "ladder": True, "ladder_rest_s": 0.1}
    server = start_server(competition=competition, **{"hunt-replies": QUICK})
    with HttpBot(lambda _: CLAIM) as bot:
        path, key = sign_up(server, "Ada", bot.url, game="hunt-replies")
        eventually(lambda: get(server, path)["matches"] >= 2)
        entrants = {"Ada": None, "Guest": "builtin:asleep"}
        cup = finished(server, open_tournament(server, entrants, game="hunt-replies", settings={}))
        checked = call(server, "POST", "/bot-checks", {}, key=key).json
    assert (cup["game"], cup["winner"], cup["time_limit_s"]) == ("hunt-replies", "Ada", 300)
    assert checked["passed"] and get(server, path)["game"] == "hunt-replies"
    ours = {"Ada", "builtin", "builtin:asleep"}
    assert names(get(server, "/ladders/hunt-replies")["standings"]) == ours
    assert names(get(server, "/bots?game=hunt-replies")["bots"]) == ours
    assert names(get(server, "/tournaments?game=hunt-replies")["tournaments"]) == {"Cup"}
    game = server.show(cup["standings"][0]["games"][0])
    assert (game["needs_invitation"], game["watching"]) == (True, "delayed")

    # What names no game is the arena's, and the players' leaderboard is still theirs.
    assert get(server, "/tournaments")["tournaments"] == []
    assert get(server, "/ladders/arena") == get(server, "/leaderboards/arena")
    assert not names(get(server, "/bots")["bots"]) & ours
    assert get(server, "/leaderboards/hunt-replies")["standings"] == []
    assert get(server, sign_up(server, "Ada", "http://127.0.0.1:1/")[0])["game"] == "arena"


def test_what_a_game_cannot_do_is_refused_by_its_field(start_server):
    server = start_server(competition=CLASSROOM)
    entrants = [{"name": name, "url": "builtin"} for name in "abcde"]
    for changes, field in [
        ({"game": "nuggets"}, "game"),
        ({"players_per_match": 5}, "players_per_match"),
        ({"settings": {"ticks": 5}}, "settings.ticks"),
        ({"entrants": [*entrants, {"name": "f", "url": "builtin:hard"}]}, "entrants[5].url"),
        ({"game": None, "turn_limit_s": 5}, "turn_limit_s"),
    ]:
        body = {"name": "Cup", "game": "outward", "entrants": entrants, **changes}
        assert refusal(call(server, "POST", "/tournaments", body, key=server.token)) == (400, field)
    bot = {"url": "http://127.0.0.1:1/", "invitation": CODE, "game": "outwards"}
    for answer in (
        call(server, "POST", "/bots", {**bot, "name": "a"}),
        call(server, "POST", "/bot-checks", bot),
        call(server, "GET", "/bots?game=outwards"),
        call(server, "GET", "/tournaments?game=outwards"),
    ):
        assert refusal(answer) == (400, "game") and "did you mean outward?" in answer.text
    assert call(server, "GET", "/ladders/nuggets").status == 404
    checked = command("check-bot", bot["url"], "--game=nuggets")
    assert checked.exit_code == 2 and "no game of this name has competitions" in checked.output


@pytest.mark.parametrize(
    ("mind", "passes", "words"),
    [
        (lay_a_card, True, "Is an action."),
        (lambda _: '{"type": "draw"}', True, "which the rules ignore here"),
        (lambda _: "", True, "forfeits the match"),
        (lambda _: '{"type": "resolve"}', False, "Send one action"),
        (lambda _: "L", False, 'such as {"type":"draw"}'),
    ],
)
def test_the_command_checks_a_bot_on_positions_from_the_game(mind, passes, words):
    with HttpBot(mind) as bot:
        checked = command("check-bot", bot.url, "--game=outward", "--json")
    report = json.loads(checked.stdout)
    assert (checked.exit_code, report["passed"], report["deadline_ms"]) == (
        1 - passes,
        passes,
        5000,
    )
    assert any(words in one["verdict"] + one["advice"] for one in report["positions"])
    assert len({json.dumps(one["body"]["view"]) for one in bot.requests}) == 6


@pytest.mark.long
@pytest.mark.parametrize("good_moves", [0, 2])
def test_a_bot_that_stops_moving_forfeits_and_is_shown_the_request(
    start_server, monkeypatch, good_moves
):
    def mind(request):
        return lay_a_card(request) if request["tick"] < 2 * good_moves else "pass!"

    server = start_server()
    settings = {"bot_step_ms": 50, "rounds": 1}
    monkeypatch.setattr("actors.runtime.cadence._BOT_DEADLINE_MS", 900)
    with HttpBot(mind) as bot:
        entrants = {"Ada": bot.url, "Bob": "builtin"}
        path = open_tournament(server, entrants, game="outward", settings=settings, turn_limit_s=1)
        assert finished(server, path)["winner"] == "Bob"
    for match in get(server, f"{path}/matches")["matches"]:
        (ada,) = (one for one in match["players"] if one["name"] == "Ada")
        assert (ada["forfeited"], ada["place"]) == (True, 2) and "no move" in match["note"]
        ticks = f"/games/{match['game']}/players/{ada['seat']}/ticks"
        *counted, failed = get(server, ticks)["ticks"]
        assert [one["counted"] and bool(one["action"]) for one in counted] == [True] * good_moves
        assert get(server, f"{ticks}?only=problems")["ticks"] == [failed]
        sent = [one["body"] for one in bot.requests if one["body"]["game"] == match["game"]]
        assert (failed["request"], failed["reply"]) == (sent[-1], "pass!")
        assert "not JSON" in failed["explanation"] and match["game"] in failed["command"]


def test_the_command_runs_and_lists_a_plug_ins_tournaments(server, tmp_path):
    (file := tmp_path / "cup.toml").write_text(
        'game = "hunt-replies"\ntime_limit_s = 60\n'
        'entrants = {a = "builtin", b = "builtin:asleep"}\n'
        'settings = {goal_points = 1, pace = "fast"}\n'
    )
    where = f"--url={server.url}", f"--token={server.token}"
    assert "a wins" in command("tournament", file, *where).stdout
    assert "cup" in command("tournament", "--game=hunt-replies", *where).stdout
    assert "cup" not in command("tournament", *where).stdout
    wrong = command("tournament", file, "--game=outward", *where).exception
    assert "settings.goal_points: unknown name" in str(wrong)


@pytest.mark.long
@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_a_stored_competition_waits_whole_while_its_plug_in_is_away(
    request, plugins, tmp_path, store
):
    where = {"store": request.getfixturevalue("redis").url} if store == "redis" else {}
    start_server = request.getfixturevalue("start_server")

    def restart(server, games):
        server.stop()
        plugins.install(games)
        return start_server(data_dir=tmp_path, competition=CLASSROOM, **where)

    server = start_server(data_dir=tmp_path, competition=CLASSROOM, **where)
    with HttpBot(lambda _: answers[-1]) as bot:
        answers = [""]
        path, key = sign_up(server, "Ada", bot.url, game="hunt-replies")
        entrants, settings = {"Ada": None, "b": "builtin:asleep"}, {"goal_points": 3}
        cup = open_tournament(server, entrants, game="hunt-replies", settings=settings)
        games = eventually(
            lambda: len(ids := {r["body"]["game"] for r in bot.requests}) > 1 and ids
        )
        server = restart(server, {})
        assert [call(server, "GET", one).status for one in (path, cup)] == [404, 404]
        finished(server, open_tournament(server, dict.fromkeys("ab", "builtin")))
        answers.append(CLAIM)
        server = restart(server, GAMES)
        assert {*finished(server, cup)["standings"][0]["games"]} == games
    assert call(server, "GET", path, key=key).json["url"] == bot.url


def test_one_games_unreadable_records_stop_no_others_competition(start_server, tmp_path):
    write_documents(tmp_path, {"plug-ins/outward/competition/bots/x": b"{"})
    server = start_server(data_dir=tmp_path)
    assert call(server, "GET", "/bots?game=outward").status == 503
    finished(server, open_tournament(server, dict.fromkeys("ab", "builtin")))
