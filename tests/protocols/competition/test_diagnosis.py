import gzip
import json
import socket
import threading
import time
from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor

import pytest
import trio

from protocols.arena.examiner import ArenaExaminer
from protocols.arena.positions import POSITIONS
from protocols.competition.checking import check_bot
from protocols.competition.diagnosis import CHECKS_AT_ONCE
from protocols.wires.polling.bot_url import read_bot_url
from tests.protocols.arena.test_polling import play
from tests.support.clients import HttpBot, SocketBot
from tests.support.competing import CLASSROOM, CODE, call, command, get, refusal, sign_up
from tests.support.waiting import PATIENCE_S, eventually


def check(url, deadline_ms=10_000):
    examiner = ArenaExaminer()
    return trio.run(check_bot, read_bot_url(url), examiner, examiner.positions(None), deadline_ms)


def answering(status, body=b""):
    raw = b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body)
    return SocketBot(lambda connection: connection.sendall(raw))


def test_a_check_polls_as_a_match_does_and_bad_play_only_earns_a_hint():
    with HttpBot(lambda _: "˂") as bot:
        report = check(bot.url + "move")
    assert report.passed and len(bot.requests) == len(POSITIONS)
    assert {tuple(sorted(one["body"])) for one in bot.requests} == {
        ("bombs", "map", "players", "x", "y")
    }
    assert [one["headers"]["X-Tickhall-Last-Reply"] for one in bot.requests[:2]] == ["none", "ok"]
    start, _, bomb, *_ = report.positions
    assert (start.action, start.verdict) == ("L", "Cannot move left: a wall is in the way.")
    assert "there was a safe move" in bomb.advice


@pytest.mark.parametrize(
    ("status", "body", "outcome", "advice"),
    [
        (200, b"left", "invalid", "Actions are not words"),
        (200, b'{"action": "L"}', "invalid", "not wrapped in a JSON object"),
        (200, b"10", "invalid", "one digit"),
        (200, b"None", "invalid", "found no action"),
        (200, b"<!doctype html>", "invalid", "web page"),
        (200, b"\x1f\x8bnot gzip", "invalid", "one character"),
        (200, b"L" * 5000, "too_long", "one character"),
        (200, gzip.compress(b" " * 10**6), "too_long", "one character"),
        (200, b"<br />\n<b>Warning</b>:  Undefined variable $a<br />\nL", "invalid", "PHP"),
        (200, b"\nDeprecated: Old in /bot.php on line 3\nL", "invalid", "PHP"),
        (200, b"<br />\n<b>Notice</b>: A<br />\n" * 200, "too_long", "PHP"),
        (200, b"[debug] at 1, 2\nL\n", "invalid", "before the action"),
        (200, BOM_UTF8 * 2 + b"L", "invalid", "byte order mark"),
        (200, BOM_UTF8 + b"left", "invalid", "Actions are not words"),
        (308, b"", "redirected", "final slash"),
        (302, b"<html>" * 1000, "redirected", "not followed"),
        (500, b"<html>" * 1000, "bad_status", "raised an error"),
        (404, b"", "bad_status", "no route"),
        (405, b"", "bad_status", "take POST"),
        (500, b"", "bad_status", "raised an error"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_each_kind_of_wrong_reply_gets_its_own_advice(status, body, outcome, advice):
    with answering(status, body) as bot:
        report = check(bot.url)
    assert not report.passed and report.positions[0].outcome == outcome
    assert advice in report.advice[0]


def test_a_check_says_where_a_redirect_leads_and_a_replay_does_not(server):
    raw = b"HTTP/1.1 301 X\r\nlocation: /sesame/\x1b[2J\r\nContent-Length: 0\r\n\r\n"
    with SocketBot(lambda connection: connection.sendall(raw)) as bot:
        report = check(bot.url + "sesame")
        game = play(server, bot.url + "sesame", ticks=1)
    assert "leads to /sesame/%1B[2J" in report.advice[0]
    (tick,) = get(server, f"/games/{game['id']}/players/A/ticks")["ticks"]
    assert tick["outcome"] == "redirected" and "sesame" not in str(tick)


def test_a_compressed_reply_counts():
    with answering(200, gzip.compress(b"R")) as bot:
        assert check(bot.url).positions[0].action == "R"


def test_a_bot_that_forgets_it_may_be_alone_fails_on_just_that_position():
    with HttpBot(lambda board: board["players"][0] and " ") as bot:
        report = check(bot.url)
    failed = [one.position for one in report.positions if one.outcome != "ok"]
    assert failed == ["no rival alive, and no bomb"] and "raised an error" in report.advice[0]


def test_a_slow_bot_is_told_by_how_much_and_a_silent_one_ends_the_check():
    with HttpBot(lambda _: time.sleep(0.03) or "L") as slow, SocketBot(lambda _: None) as silent:
        late, unanswered = check(slow.url, 10).positions[0], check(silent.url, 10)
    assert (late.outcome, late.reply) == ("late", "L")
    assert f"{late.ms - 10} ms after the deadline" in late.verdict
    assert [one.outcome for one in unanswered.positions] == ["late"] and not unanswered.passed


def test_the_commands_exit_code_says_whether_all_replies_count():
    with HttpBot(lambda _: "\x1b[2J") as fool, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        wrong = command("check-bot", fool.url)
        down = command("check-bot", f"http://127.0.0.1:{unused.getsockname()[1]}", "--json")
    assert (wrong.exit_code, down.exit_code, command("check-bot", "x").exit_code) == (
        1,
        1,
        2,
    )
    assert "Failed: 0 passed, 9 failed" in wrong.stdout and "\x1b" not in wrong.stdout
    assert "Start the bot" in json.loads(down.stdout)["advice"][0]
    outcomes = [one["outcome"] for one in json.loads(down.stdout)["checks"]]
    assert outcomes == ["failed"] + ["not reached"] * 8


def test_the_command_writes_junit_that_keeps_the_url_secret(tmp_path):
    with HttpBot(lambda _: "jump") as fool:
        done = command("check-bot", f"{fool.url}?key=hush", f"--junit={tmp_path / 'bot.xml'}")
    written = (tmp_path / "bot.xml").read_text()
    assert written.count("<failure ") == 9 and "jump" in written
    assert "hush" not in written + done.stdout


def test_a_check_through_the_api_needs_a_credential_and_is_rationed(start_server):
    server = start_server(competition=CLASSROOM, arena={"tick_ms": 2000})
    with HttpBot(lambda _: "R") as bot:
        order = {"url": bot.url}
        assert refusal(call(server, "POST", "/bot-checks", order)) == (403, "invitation")
        assert refusal(call(server, "POST", "/bot-checks", order, key="a.b"))[0] == 401
        assert refusal(call(server, "POST", "/bot-checks", {"invitation": CODE})) == (400, "url")
        assert not bot.requests
        assert call(server, "POST", "/bot-checks", {**order, "invitation": CODE}).json["passed"]
        _, key = sign_up(server, "Ada", bot.url)
        statuses = [call(server, "POST", "/bot-checks", key=key).status for _ in range(15)]
    assert statuses[:10] == [200] * 10 and 429 in statuses
    refusals = server.metric("tickhall_limit_refusals_total", limit="competition")
    assert refusals == statuses.count(429)


def test_only_so_many_checks_run_at_once(start_server):
    server, go = start_server(competition=CLASSROOM, arena={"tick_ms": 2000}), threading.Event()
    with HttpBot(lambda _: go.wait(PATIENCE_S) and "R") as bot, ThreadPoolExecutor(16) as pool:
        order = server, "POST", "/bot-checks", {"url": bot.url, "invitation": CODE}
        running = [pool.submit(call, *order) for _ in range(CHECKS_AT_ONCE)]
        eventually(lambda: len(bot.requests) == CHECKS_AT_ONCE)
        assert call(*order).status == 429
        go.set()
        assert {one.result().status for one in running} == {200} == {call(*order).status}


def test_an_account_has_what_was_sent_and_answered_and_why_it_did_not_count(server, tmp_path):
    answers = iter(["L", "R", "what", "3", "3", "R", "L", " "])
    with HttpBot(lambda _: next(answers)) as bot:
        game = play(server, bot.url, ticks=9, map="A  #\n####", suicide_penalty=1)
    path = f"/games/{game['id']}/players/A/ticks"
    account = get(server, path)
    ticks = account["ticks"]
    assert [one["request"] for one in ticks if one["request"]] == [r["body"] for r in bot.requests]
    assert [
        (one["reply"], one["counted"], one["explanation"]) for one in ticks[:2] + ticks[3:]
    ] == [
        ("L", False, "Cannot move left: the map ends."),
        ("R", True, "Moves right, to (1, 0)."),
        ("3", True, "Sets a bomb with countdown 3."),
        ("3", False, "Sets no bomb, since there is one on this cell already."),
        ("R", True, "Moves right, to (2, 0)."),
        ("L", False, "Cannot move left: a bomb is in the way. Dies in fire. Score -1."),
        (None, True, "Dead, and so not asked."),
        (" ", True, "Stands still."),
    ]
    assert (ticks[2]["reply"], ticks[2]["outcome"], ticks[2]["action"]) == ("what", "invalid", None)
    assert "not an action. Send one character" in ticks[2]["explanation"]
    assert (account["outcomes"], account["next"]) == ({"ok": 7, "invalid": 1}, None)

    page = get(server, f"{path}?only=problems&limit=3")
    rest = get(server, f"{path}?only=problems&limit=3&cursor={page['next']}")
    assert page["ticks"] + rest["ticks"] == [one for one in ticks if not one["counted"]]

    (file := tmp_path / "replay").write_bytes(server.api("GET", f"/{game['id']}/replay").data)
    printed = command("replay", file, "--player=a").stdout
    assert all(one["explanation"] in printed for one in ticks) and "7 ok, 1 invalid" in printed


def test_an_account_names_the_status(server):
    with answering(405) as bot:
        game = play(server, bot.url, ticks=1)
    (tick,) = get(server, f"/games/{game['id']}/players/A/ticks")["ticks"]
    assert tick["explanation"].startswith("Stands still: the status was 405. Let the bot take POST")


def test_only_an_ended_arena_has_an_account(server):
    live, other = server.create("arena", bots=["builtin:easy"])["id"], server.games()[0]["id"]
    assert call(server, "GET", f"/games/{live}/players/A/ticks").status == 409
    server.api("DELETE", f"/{live}")
    paths = [f"{live}/players/A", f"{live}/players/B", f"{other}/players/A", "none/players/A"]
    assert [call(server, "GET", f"/games/{one}/ticks").status for one in paths] == [
        200,
        404,
        404,
        404,
    ]
