import pytest

from protocols.limits.address_guard import REFUSAL
from tests.support.clients import HttpBot
from tests.support.competing import (
    CLASSROOM,
    CODE,
    call,
    finished,
    get,
    open_tournament,
    refusal,
    sign_up,
)
from tests.support.waiting import eventually


@pytest.fixture
def server(start_server):
    return start_server(competition=CLASSROOM)


@pytest.fixture
def bot():
    with HttpBot(lambda _: "R") as bot:
        yield bot


def test_a_key_changes_and_withdraws_its_own_bot_only(server, bot):
    path, key = sign_up(server, "  Ada   L ", bot.url)
    _, other_key = sign_up(server, "Bob", bot.url)
    assert (get(server, path)["name"], get(server, path)["url"]) == ("Ada L", None)
    assert call(server, "GET", path, key=key).json["url"] == bot.url
    for method, tail in [("GET", ""), ("PATCH", ""), ("DELETE", ""), ("POST", "/key")]:
        for wrong in (other_key, key[:-1], "builtin-easy.", "é", *[None] * (method != "GET")):
            assert refusal(call(server, method, path + tail, key=wrong)) == (401, "Authorization")
    assert refusal(call(server, "PATCH", path, {"name": "BOB"}, key=key)) == (409, "name")
    changed = call(server, "PATCH", path, {"name": "Eve", "url": bot.url + "v2"}, key=key).json
    assert (changed["name"], changed["url"]) == ("Eve", bot.url + "v2")
    assert call(server, "POST", "/tournaments", {"name": "mine"}, key=key).status == 401
    assert call(server, "DELETE", path, key=key).json["state"] == "withdrawn"
    assert call(server, "GET", path).status == 404
    assert [one["name"] for one in get(server, "/bots")["bots"] if not one["built_in"]] == ["Bob"]


def test_the_admin_replaces_a_lost_key(server, bot):
    path, lost = sign_up(server, "Ada", bot.url)
    new = call(server, "POST", f"{path}/key", key=server.token).json["key"]
    assert [call(server, "GET", path, key=key).status for key in (lost, new)] == [401, 200]
    assert call(server, "DELETE", "/bots/builtin-hard", key=server.token).status == 409


def test_sign_up_is_closed_until_there_is_a_code_and_fills_up(start_server, bot):
    server = start_server(competition={"max_bots": 1, "ladder": False})
    for path in ("/bots", "/bot-checks"):
        for code in ("", None, "x"):
            body = {"url": bot.url, "invitation": code} | ({"name": "a"} if path == "/bots" else {})
            assert refusal(answer := call(server, "POST", path, body)) == (403, "invitation")
            assert "competition.invitation" in answer.json["detail"]
    assert get(server, "/bots")["sign_up"] == "closed"
    bodies = [{"name": name, "url": bot.url} for name in "ab"]
    statuses = [call(server, "POST", "/bots", body, key=server.token).status for body in bodies]
    assert (statuses, bot.requests) == ([201, 409], [])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"invitation": "sesame"}, (403, "invitation")),
        ({"invitation": "é"}, (403, "invitation")),
        ({"name": " "}, (400, "name")),
        ({"name": "a\x1b[2J"}, (400, "name")),
        ({"name": "a\u202eb"}, (400, "name")),
        ({"name": "Builtin:Hard"}, (409, "name")),
        ({"url": "builtin:hard"}, (400, "url")),
        ({"url": "ftp://127.0.0.1/"}, (400, "url")),
        ({"url": "http://127.0.0.1:99999/"}, (400, "url")),
        ({"url": "http://127.0.0.1/\r\nX: y"}, (400, "url")),
        ({"uri": "x"}, (400, "uri")),
    ],
)
def test_a_bad_sign_up_names_its_field(server, bot, changes, expected):
    body = {"name": "Ada", "url": bot.url, "invitation": CODE, **changes}
    assert refusal(call(server, "POST", "/bots", body)) == expected
    assert all(one["built_in"] for one in get(server, "/bots")["bots"])


def test_guessing_the_code_is_slowed_down(server, bot):
    def attempt(code):
        return call(server, "POST", "/bots", {"name": "a", "url": bot.url, "invitation": code})

    answers = [attempt("guess") for _ in range(45)]
    assert {answer.status for answer in answers[:30]} == {403}
    assert any("wrong invitation codes" in answer.text for answer in answers[30:])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_stranger_cannot_use_loopback_unless_it_is_allowed(start_server, bot, host):
    server = start_server(competition={"invitation": CODE, "ladder": False})
    url = bot.url.replace("127.0.0.1", host)
    answer = call(server, "POST", "/bots", {"name": "a", "url": url, "invitation": CODE})
    assert (refusal(answer), answer.json["detail"]) == ((400, "url"), f"url: {REFUSAL}")
    checked = call(server, "POST", "/bot-checks", {"url": url, "invitation": CODE}).json
    assert "competition.allow_networks" in checked["positions"][0]["verdict"]
    given = call(server, "POST", "/bots", {"name": "a", "url": bot.url}, key=server.token).json
    moved = call(
        server, "PATCH", f"/bots/{given['bot']['id']}", {"url": url + "x"}, key=given["key"]
    )
    assert (refusal(moved), bot.requests) == ((400, "url"), [])
    assert call(server, "POST", "/bot-checks", key=given["key"]).json["passed"]


def test_a_strangers_bot_is_still_a_strangers_after_its_game_is_recovered(start_server, tmp_path):
    server = start_server(competition=CLASSROOM, data_dir=tmp_path)
    with HttpBot(lambda _: " ") as theirs, HttpBot(lambda _: " ") as ours:
        sign_up(server, "theirs", theirs.url)
        settings = {"pace": "clock", "tick_ms": 50, "ticks": 10_000}
        open_tournament(server, {"theirs": None, "ours": ours.url}, settings=settings)
        eventually(lambda: len(theirs.requests) > 4)
        server.stop()
        server = start_server(competition={"ladder": False}, data_dir=tmp_path)
        eventually(lambda: server.metric("tickhall_bot_replies_total", outcome="refused") > 4)
        before = len(theirs.requests), len(ours.requests)
        eventually(lambda: len(ours.requests) > before[1] + 4)
        assert len(theirs.requests) == before[0]


def test_no_url_or_key_shows_in_the_open_and_a_key_outlives_a_crash(launch):
    env = {f"TICKHALL_COMPETITION_{name.upper()}": str(one) for name, one in CLASSROOM.items()}
    server = launch("--no-demo", "--trace", env=env)
    with HttpBot(lambda _: "no route /hush-path") as bot:
        path, key = sign_up(server, "Ada", bot.url + "hush-path")
        cup = open_tournament(server, {"Ada": None, "Bob": bot.url + "hush-path"})
        game = finished(server, cup)["standings"][0]["games"][0]
    paths = ["/bots", path, f"{path}/matches", "/leaderboards/arena", "/tournaments", cup]
    paths += [f"{cup}/matches", f"{cup}/standings", f"/games/{game}/players/A/ticks"]
    shown = "".join(str(get(server, one)) for one in paths) + server.log
    assert "no route /[url]" in shown
    for secret in ("hush-path", bot.url[7:-1], key.partition(".")[2], CODE):
        assert secret not in shown
    server.kill()
    again = launch("--no-demo", env=env)
    assert call(again, "GET", path, key=key).json["name"] == "Ada"


def test_a_code_that_was_pasted_with_a_no_break_space_can_be_typed(start_server):
    server = start_server(competition={**CLASSROOM, "invitation": CODE.replace(" ", "\xa0")})
    body = {"name": "Ada", "url": "http://127.0.0.1:9/", "invitation": CODE}
    assert call(server, "POST", "/bots", body).status == 201
