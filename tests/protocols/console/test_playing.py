import re

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import ANIMATED, OUTAGES, PHONE, REFUSALS
from tests.support.clients import Bomber, Miner
from tests.support.three_games import free_ports
from tests.support.waiting import eventually

CORRIDOR = "+------+\n|......|\n+------+\n"
TWO_ROOMS = """\
+----+    +----+
|....|    |....|
|....#### |....|
+----+  # |....|
        ###....|
          +----+
"""
ME = r"You: column (\d+), row (\d+)"


def quiet_dynablaster(server, **settings):
    return server.create("dynablaster", max_bots=0, tick_ms=50, **settings)["id"]


def walk(player, *steps):
    for key, column, row in steps:
        player.page.keyboard.press(key)
        player.sees_on_the_board(f"You: column {column}, row {row}\\.")


def test_a_player_moves_sets_a_bomb_and_sees_a_barrier_go(server, visit):
    game = quiet_dynablaster(server, barrier_percent=100, fuse_ms=2500)
    player = visit(server, f"play/dynablaster/{game}", ANIMATED)
    barriers = int(player.sees_on_the_board(r"(\d+) barriers")[1])
    box = player.board.bounding_box()
    cell = box["height"] / 11.9

    def is_grass():  # At (3, 0), the first barrier along the top.
        red, green, _ = player.colour_at(0.5 - 3 * cell / box["width"], 0.5 - 5 / 11.9)
        return green > red

    eventually(lambda: any(player.colour_at(0.5, 0.5)))
    assert not is_grass()
    walk(player, ("ArrowRight", 2, 1), ("d", 3, 1))
    player.button("Copy: Invite up to three friends").click()  # It must not keep the space bar.
    player.page.keyboard.press("Space")
    expect(player.page.locator(".stat").last).to_have_text("Bombs in hand0")
    player.sees_on_the_board(f"0 cells on fire, {barriers - 2} barriers")
    eventually(is_grass)
    expect(player.page.locator(".stat").first).to_have_text("Score2")


def test_the_dead_are_told_when_they_will_be_back(server, visit):
    game = quiet_dynablaster(server, fuse_ms=50, detonation_ms=50, respawn_ms=60_000)
    player = visit(server, f"play/dynablaster/{game}", PHONE)
    player.sees_on_the_board("You: column 1, row 1")
    player.button("Down").tap()
    player.sees_on_the_board(r"You: column 1, row 2\.")
    player.button("Bomb").tap()
    player.sees(re.compile(r"^Back in 5\d$"))
    assert player.fits_the_screen()


@pytest.mark.long
def test_a_held_key_keeps_the_player_walking(server, visit):
    player = visit(server, f"play/dynablaster/{quiet_dynablaster(server, barrier_percent=0)}")
    player.sees_on_the_board("You: column 1, row 1")
    player.page.keyboard.down("ArrowRight")
    player.sees_on_the_board(r"You: column 13, row 1\.")


def test_one_click_plays_against_the_bots_and_leaving_ends_the_game(server, visit):
    player = visit(server)
    player.fill({"Playing as": "Ada"})
    player.link("Play Dynablaster").click()
    game = player.game_id()
    expect(player.scores).to_have_count(4)
    expect(player.scores.filter(has_text="Ada")).to_contain_text("you")
    player.link("Lobby").click()
    player.button("Leave").click()
    server.wait_for(game, "finished")


@pytest.mark.long
def test_a_reload_and_a_restart_keep_the_seats(launch, visit):
    flags = *free_ports(), "--no-demo"
    server = launch(*flags)
    games = quiet_dynablaster(server), server.create("nuggets", map=TWO_ROOMS, gold_pieces=40)["id"]
    bomber = visit(server, f"play/dynablaster/{games[0]}", expects=OUTAGES)
    miner = visit(server, f"play/nuggets/{games[1]}", expects=OUTAGES)
    bomber.sees_on_the_board(ME)
    walk(bomber, ("ArrowRight", 2, 1))
    spot = miner.sees_on_the_board(ME)[0]
    for player, place in ((bomber, "You: column 2, row 1"), (miner, spot)):
        player.page.reload()
        player.sees_on_the_board(place)
    server.process.terminate()
    for player in (bomber, miner):
        player.sees("Your seat is being kept")
    server.process.wait()
    server = launch(*flags)
    for player in (bomber, miner):
        expect(player.page.locator(".notice")).to_be_empty()
    walk(bomber, ("ArrowRight", 3, 1))
    miner.sees_on_the_board(spot)
    assert [len(server.show(game)["players"]) for game in games] == [1, 1]


@pytest.mark.long
def test_a_player_is_told_why_there_is_no_seat_or_no_more_game(server, visit):
    game = quiet_dynablaster(server, max_humans=2)
    player = visit(server, f"play/dynablaster/{game}")
    player.sees_on_the_board(ME)
    with Bomber(server, f"/?game={game}") as other:
        other.start()
        latecomer = visit(server, f"play/dynablaster/{game}", expects=REFUSALS)
        latecomer.sees("The game is full")
        latecomer.go("play/nuggets/0123")
        latecomer.sees("There is no live Nuggets game")
        server.api("POST", f"/{game}/pause")
        player.sees("The operator has stopped the clock")
        server.api("DELETE", f"/{game}")
        player.sees("Game over")
    expect(player.link("Watch the replay")).to_be_visible()


def test_a_player_collects_the_gold_of_a_game_that_a_udp_client_is_in(server, visit):
    game = server.create("nuggets", map=CORRIDOR, gold_pieces=1, rules="cs50", seed=1)
    with Miner(game) as miner:
        miner.join("PLAY Grace")
        player = visit(server, f"play/nuggets/{game['id']}", name="Adé #1")
        mine, _, gold = player.sees_on_the_board(ME + r".*first at column (\d+)").groups()
        expect(player.scores).to_contain_text(["Grace", "Ade _1"])
        player.page.keyboard.press("Shift+Arrow" + ("Left" if gold < mine else "Right"))
        assert miner.until("GAMEOVER").splitlines()[2].split() == ["B", "1", "Ade", "_1"]
    player.sees("Ade _1 wins with 1")


def test_fog_hides_the_other_room_and_a_tap_walks_to_gold(server, visit):
    game = server.create("nuggets", map=TWO_ROOMS, gold_pieces=60, dialect="cs50", seed=1)
    player = visit(server, f"play/nuggets/{game['id']}", PHONE)
    pattern = ME + r"\. (\d+) piles? in sight, the first at column (\d+), row (\d+)"
    x, y, piles, gold_x, gold_y = map(int, player.sees_on_the_board(pattern).groups())
    watcher = visit(server, f"watch/{game['id']}")
    assert piles < int(watcher.sees_on_the_board(r"(\d+) piles")[1])
    box, cell = player.board.bounding_box(), 26
    across, down = box["width"] / 2 + (gold_x - x) * cell, box["height"] / 2 + (gold_y - y) * cell
    player.board.tap(position={"x": across, "y": down})
    player.sees_on_the_board(f"You: column {gold_x}, row {gold_y}\\.")
    purse = server.show(game)["players"][0]["score"]
    assert purse > 0
    expect(player.page.locator(".stat")).to_have_text([f"Purse{purse}", f"Gold left{60 - purse}"])
    assert player.fits_the_screen()


@pytest.mark.long
def test_the_lobby_opens_the_well_known_game_or_a_new_one_with_bots(server, visit):
    player = visit(server)
    player.link("Open game").click()
    assert server.show(player.game_id())["endpoints"]["udp"].endswith(f":{server.udp_port}")
    player.go("")
    player.link("Play Nuggets").click()
    player.button("Start the game").click()
    expect(player.scores).to_have_count(3)
