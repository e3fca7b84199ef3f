"""Games that bring no scripts, in the lobby and on the operator's page, played and watched."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import ANIMATED, MARKUP, OUTAGES, PHONE, REFUSALS
from tests.support.plugins import HUNTS
from tests.support.three_games import free_ports
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("plugins")
SLIDES = {"slides": "tests.plugins.slides:plugin"}


@pytest.fixture
def server_with(plugins, start_server):
    def start(entry_points):
        plugins.install(entry_points)
        return start_server()

    return start


def control(key, label, points):
    return {"key": key, "label": label, "action": points}


def score_is(player, points):
    expect(player.page.locator(".mine .score")).to_have_text(f"{points:,}")


def test_one_click_plays_a_game_by_keys_and_buttons_and_its_replay_follows(server, visit):
    player = visit(server, device=ANIMATED, name=MARKUP)
    player.sees(f"ws://127.0.0.1:{server.port}/ws/hunt-turns")
    player.link("Play Hunt turns").click()
    server.wait_for(game := player.game_id(), "running")
    expect(player.scores).to_have_count(2)
    expect(player.page.locator(".mine")).to_contain_text(MARKUP)
    player.sees(re.compile(r"^Your goal is cell \d$"))
    player.sees_on_the_board(r"^The hunt <b>is on .*You: column 1, row 2")
    player.button("Walk right").click()
    player.sees_on_the_board("You: column 2, row 2")
    player.page.keyboard.press("ArrowRight")
    player.sees_on_the_board("You: column 3, row 2")
    player.button("Walk left").press("Enter")
    player.sees_on_the_board("You: column 2, row 2")
    player.page.reload()
    player.sees_on_the_board("You: column 2, row 2")
    player.page.keyboard.down("ArrowRight")
    player.sees_on_the_board("You: column 8, row 2")
    player.page.keyboard.up("ArrowRight")
    player.button("Leave the game").click()
    player.sees("You left the game")
    expect(player.button("Walk left")).to_have_count(0)
    server.wait_for(game, "finished")
    player.button("Play again").click()
    expect(player.page).not_to_have_url(re.compile(game))
    expect(player.scores).to_have_count(2)
    player.link("Start a game with friends").click()
    player.button("Leave").click()
    player.sees("Waiting room")
    player.go(f"replay/{game}?tick=0")
    player.sees(re.compile("^Watching$"))
    player.page.get_by_role("slider", name="Tick").fill("1")
    assert "$" not in player.sees_on_the_board("^The hunt.*")[0]
    assert player.page.locator("main img, main b").count() == 0


def test_friends_join_by_the_link_and_a_watcher_never_gets_a_goal(start_server, visit):
    server = start_server(hunt={"goal_points": 5, "tick_ms": 300})
    host = visit(server, name="Ada")
    host.link("With friends", host.page.get_by_role("article", name="Hunt", exact=True)).click()
    host.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    host.button("Copy: Send or scan this link").click()
    host.sees("Copied")
    link, game = host.page.evaluate("navigator.clipboard.readText()"), host.game_id()
    address, _, invitation = link.partition("?")
    assert address == f"{server.url}/#/play/hunt/{game}"

    watcher, received = visit(server, "replays"), []
    watcher.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    watcher.go(f"watch/{game}?{invitation}")
    expect(watcher.link("Join this game")).to_have_attribute("href", f"#/play/hunt/{game}")
    friend = visit(server, link.partition("#/")[2], PHONE, name="Grace")
    host.sees("Grace")
    host.button("Start the game").click()
    server.wait_for(game, "running")
    friend.sees_on_the_board(r"\$: column \d")
    assert friend.fits_the_screen()
    assert "$" not in watcher.sees_on_the_board(".*Player A.*Player B.*")[0]
    watcher.sees(re.compile("^Watching$"))

    server.api("POST", f"/{game}/pause")
    friend.sees("The operator has stopped the clock")
    expect(friend.button("Claim five points")).to_be_disabled()
    server.api("POST", f"/{game}/resume")
    friend.button("Claim five points").tap()
    for visitor in (host, friend, watcher):
        visitor.sees("Grace wins with 5")
    scenes = [json.loads(text)["scene"] for text in received[1:]]
    assert scenes and not re.search(r"goal|\$|controls", "".join(received))
    host.link("Watch the replay").click()
    host.sees(re.compile("^Watching$"))


def test_a_player_is_told_why_there_is_no_seat(server, visit):
    full = server.create("hunt-turns", bots=["builtin:asleep"] * 3)["id"]
    visitor = visit(server, f"play/hunt-turns/{full}", expects=REFUSALS)
    visitor.sees("The hunt is full")
    visitor.go(f"play/hunt/{server.create('hunt', broken='draw')['id']}")
    visitor.sees("The server cannot show you this game")
    visitor.go("play/hunt/0123")
    visitor.sees("There is no live Hunt game")
    visitor.go(f"play/hunt/{server.create('hunt')['id']}")
    visitor.button("Copy the invitation").click()
    server.api("DELETE", f"/{visitor.game_id()}/players/A")
    visitor.sees("The operator removed you")
    visitor.button("Play again").click()
    visitor.sees("Waiting for players")


def test_controls_win_over_shortcuts_and_a_refused_action_is_explained(server_with, visit):
    keys = ["up", "left", "down", "right", "space", "enter", "f"]
    controls = [control(key, f"<i>{key}", 2**index) for index, key in enumerate(keys)]
    controls += [control("f", "Same key", 1000), control("x", "Nonsense", "ten")]
    server = server_with(SLIDES)
    game = server.create("slides", scenes=[{"controls": controls}])["id"]
    player = visit(server, f"play/slides/{game}")
    player.sees_on_the_board("Nothing is on the board")
    for key in ("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight", "Space", "Enter", "f"):
        player.page.keyboard.press(key)
    score_is(player, 127)
    assert player.page.evaluate("document.fullscreenElement") is None
    player.button("Nonsense").click()
    expect(player.page.get_by_role("alert")).to_contain_text("int")
    for label in (*(f"<i>{key}" for key in keys), "Same key"):
        player.button(label).click()
    score_is(player, 1254)
    expect(player.page.get_by_role("alert")).to_have_count(0)


def test_scenes_of_any_size_and_with_odd_values_are_drawn(server_with, visit):
    odd = [None, 7, "x", {"x": -1, "y": 0}, {"x": 10**9, "y": 0}, {"x": "1", "y": None}]
    scenes = {
        "Nothing is on the board": {},
        "^A♠ 🂡$": {"labels": [{"x": 20, "y": 3, "text": "A♠ 🂡", "colour": "constructor"}]},
        r"^42 ab: column 1\.5, row 1\. Player 7: column 3, row 1\. 5: column 1, row 1\.$": {
            "rows": ["#?", None, [], 3],
            "tiles": {"#": {"colour": "mauve", "text": 5}, "?": None},
            "sprites": [*odd, {"x": 0.5, "y": 0, "text": "abc"}, {"x": 2, "y": 0, "seat": 7}],
            "labels": [*odd, {"x": 0, "y": 1, "text": 42, "colour": ["red"]}],
            "status": {"odd": MARKUP},
        },
        "Nothing is on": {"rows": "##", "tiles": None, "sprites": 3, "labels": {}, "status": None},
        r"^You: column 1, row 1\.$": {
            "rows": ["rrr"] * 3,
            "tiles": {"r": {"colour": "red"}},
            "sprites": [{"x": 0, "y": 0, "seat": "player1"}],
        },
    }
    controls = [None, {}, control("n", "Next", 0)]
    server = server_with(SLIDES)
    game = server.create(
        "slides", scenes=[{**one, "controls": controls} for one in scenes.values()]
    )
    player = visit(server, f"play/slides/{game['id']}")
    for index, description in enumerate(scenes):
        if index:
            player.button("Next").click()
        player.sees_on_the_board(description)
    eventually(lambda: player.colour_at(0.5, 0.5) == [0xB2, 0x3A, 0x48])


def test_an_operator_creates_games_with_every_kind_of_setting(server_with, visit):
    server = server_with({**HUNTS, **SLIDES})
    assert "slides.Player" in server.request("GET", "/api/v1/openapi.json").text
    operator = visit(server, "operate")
    operator.sign_in()
    dialog = operator.page.get_by_role("dialog")
    operator.button("New game").click()
    dialog.get_by_label(re.compile("^Game")).select_option("Slides")
    expect(dialog.get_by_label(re.compile("^Bots"))).to_have_count(0)
    operator.fill({"Gravity": 0.25, "Scenes": '[{"status": "Hello"}]', "Limit": 0}, dialog)
    dialog.get_by_label("Decks").select_option("2")
    dialog.get_by_label("Mood").select_option("wild")
    with operator.page.expect_request(lambda request: request.method == "POST") as sent:
        operator.button("Create").click()
    operator.sees(re.compile("Slides .* is ready"))
    assert sent.value.post_data_json["settings"] == {
        "scenes": [{"status": "Hello"}], "gravity": 0.25, "decks": 2, "mood": "wild", "limit": 0
    }  # fmt: skip
    operator.button("New game").click()
    dialog.get_by_label(re.compile("^Game")).select_option("Hunt turns")
    operator.fill({"Bots": "Rip=builtin:asleep"}, dialog)
    operator.button("Create").click()
    operator.page.get_by_label("Kind of game").select_option("Hunt turns")
    expect(operator.page.locator(".game")).to_have_text([re.compile("Hunt turns.*Rip")])


def test_a_game_with_no_wire_and_a_broken_script_harms_no_page(server_with, visit):
    visitor = visit(server_with({"unwired": "tests.plugins.slides:unwired"}), device=PHONE)
    visitor.sees("See <b>what</b> you are shown.")
    visitor.sees("No client can connect to this game")
    visitor.button("How to connect").tap()
    expect(visitor.page.locator("#connect-unwired")).to_be_in_viewport()
    assert "this artwork is broken" in visitor.errors.pop()


def test_a_game_whose_plug_in_has_gone_is_still_listed(plugins, start_server, visit, tmp_path):
    server = start_server(data_dir=str(tmp_path))
    game = server.create("hunt-turns", bots=["builtin:asleep"])["id"]
    server.api("DELETE", f"/{game}")
    server.stop()
    plugins.install({})
    visitor = visit(start_server(data_dir=str(tmp_path)), "replays", expects=OUTAGES)
    visitor.link("Replay", visitor.page.locator(".game", has_text="Hunt turns")).click()
    visitor.sees("The plug-in for hunt-turns is not installed")


def test_the_console_starts_once_it_can_have_the_list_of_games(server, visit):
    visitor = visit(server, "nowhere", expects=OUTAGES)
    visitor.page.route("**/console/games", lambda route: route.abort(), times=1)
    visitor.go("")
    visitor.sees("Trying again")
    expect(visitor.link("Play Hunt")).to_be_visible()


@pytest.mark.long
def test_a_restart_keeps_the_seat(launch, visit):
    server = launch(*(flags := (*free_ports(), "--no-demo")))
    player = visit(server, "play/hunt", expects=OUTAGES)
    server.wait_for(player.game_id(), "running")
    expect(player.scores).to_have_count(2)
    player.button("Walk right").click()
    player.sees_on_the_board("You: column 2")
    server.process.terminate()
    player.sees("Your seat is being kept")
    expect(player.button("Walk right")).to_be_disabled()
    server.process.wait()
    launch(*flags)
    expect(player.page.locator(".notice")).to_be_empty()
    player.button("Walk right").click()
    player.sees_on_the_board("You: column 3")
    expect(player.scores).to_have_count(2)
