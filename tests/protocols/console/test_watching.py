import re

from playwright.sync_api import expect

from tests.protocols.console.visitor import ANIMATED, MARKUP, PHONE, REFUSALS
from tests.support.clients import HttpBot, Miner

LANE = "#########\n#A     B#\n#########\n"


def test_the_front_page_shows_a_live_game_at_once(start_server, visit):
    server = start_server(demo=True, arena={"tick_ms": 50, "ticks": 100_000})
    visitor = visit(server, device=PHONE)
    first = visitor.sees_on_the_board("Player A.*")[0]
    expect(visitor.board).not_to_have_accessible_name(first)
    visitor.sees(f"ws://127.0.0.1:{server.port}/ws/dynablaster")
    visitor.sees(f"tickhall play nuggets 127.0.0.1 {server.udp_port} Ada")
    assert visitor.fits_the_screen()


def test_the_lobby_pages_and_searches_and_keeps_the_focus(server, visit):
    oldest = server.create("nuggets")
    for _ in range(12):
        server.create("dynablaster")
    visitor = visit(server)
    rows = visitor.page.locator(".game")
    expect(rows).to_have_count(12)
    visitor.button("Older").click()
    expect(rows).to_have_count(3)  # With the two well-known games.
    (watch := visitor.link("Watch", rows.first)).focus()
    with Miner(oldest) as miner:
        miner.join("PLAY Grace")
        expect(rows.first).to_contain_text("Grace")
        expect(watch).to_be_focused()
        visitor.fill({"Search": "nobody"})
        visitor.sees("No game matches")
        visitor.fill({"Search": "gRaC"})
        expect(rows).to_have_count(1)
        watch.press("Enter")
        expect(visitor.scores).to_contain_text(["Grace"])


def test_an_arena_shows_moves_reply_times_and_misses_and_fills_the_screen(server, visit):
    with HttpBot(lambda _: "R") as walker, HttpBot(lambda _: "what?") as babbler:
        bots = [walker.url, babbler.url]
        game = server.create("arena", bots=bots, map=LANE, tick_ms=200, ticks=100_000)["id"]
        watcher = visit(server, f"watch/{game}", ANIMATED)
        watcher.sees_on_the_board("Player A: column 8, row 2")
        expect(watcher.scores.first).to_contain_text(re.compile(r"\d+ ms\d+ miss"))
        expect(watcher.scores.last).to_contain_text(re.compile(r"invalid[1-9]\d* miss"))
        watcher.button("Full screen").click()
        expect(watcher.page.locator(":fullscreen .scores")).to_be_visible()
        server.api("DELETE", f"/{game}")
    watcher.sees("A draw at 0")


def test_a_replay_scrubs_steps_plays_and_links_to_a_tick(server, visit):
    with HttpBot(lambda _: "R") as walker:
        settings = {"map": LANE, "pace": "fast", "tick_ms": 2000, "ticks": 6}
        game = server.wait_for(server.create("arena", bots=[walker.url], **settings), "finished")
    viewer = visit(server, "replays")
    viewer.link("Replay").click()
    viewer.page.get_by_role("slider", name="Tick").fill("4")
    viewer.sees_on_the_board("Player A: column 6")
    viewer.button("Step back").click()
    viewer.sees_on_the_board("Player A: column 5")
    expect(viewer.scores).to_contain_text([re.compile(r"\d+ ms0 misses")])
    expect(viewer.page).to_have_url(f"{server.url}/#/replay/{game['id']}?tick=3")
    viewer.page.reload()
    viewer.sees("Tick 3 of 6")
    viewer.page.keyboard.press("ArrowRight")
    viewer.sees("Tick 4 of 6")
    viewer.page.get_by_label("Speed").select_option("16")
    viewer.button("Play").click()
    viewer.sees("bot 0 wins with 0")
    viewer.sees_on_the_board("Player A: column 8")


def test_a_long_replay_is_scrubbed_from_segment_to_segment(server, visit):
    game = server.create("arena", bots=["builtin"], pace="fast", ticks=2010)
    server.wait_for(game, "finished")
    viewer = visit(server, f"replay/{game['id']}?tick=2000")
    viewer.sees("Tick 2,000 of 2,010")
    viewer.button("Step back").click()
    viewer.sees("Tick 1,999 of 2,010")


def test_a_name_made_of_html_is_text_on_every_page(server, visit):
    body = {"game": "arena", "bots": [{"name": MARKUP, "url": "builtin"}]}
    game = server.api("POST", "", body).json["id"]
    visitor = visit(server, "operate")
    visitor.sign_in()
    for address in ("operate", "", f"watch/{game}", "replays", f"replay/{game}"):
        if address == "replays":
            server.api("DELETE", f"/{game}")
        visitor.go(address)
        visitor.page.reload()
        visitor.sees(MARKUP)
        assert visitor.page.locator("main img, main b").count() == 0


def test_a_bad_link_says_what_is_wrong(server, visit):
    live = server.create("dynablaster")["id"]
    visitor = visit(server, "replays", expects=REFUSALS)
    visitor.sees("No game has ended yet")
    for address, words in {
        "watch/0123": "There is no such game",
        "replay/0123": "There is no game '0123'",
        f"replay/{live}": "This game is still on",
        f"watch/{live}": "Waiting for players",
        "watch/..%2F..%2Fdrain": "There is no such page",
        "play/chess": "This server has no such game",
        "play/arena": "Arena cannot be played in a browser",
    }.items():
        visitor.go(address)
        visitor.sees(words)
