"""What a page says when its connection or its seat has gone, or is about to."""

import pytest
from playwright.sync_api import expect

from tests.protocols.console.games import SLIDES, buttons, hall, open_field, place_of
from tests.protocols.console.visitor import OUTAGES, PHONE
from tests.support.clients import Bomber
from tests.support.proxies import Proxy


@pytest.fixture
def server(plugins, start_server):
    plugins.install(SLIDES)
    return start_server()


def pill(visitor):
    return visitor.page.locator(".game-panel > header .pill, .featured .pill")


def seats(server, address):
    return [one["id"] for one in server.show(address.rpartition("/")[2])["players"]]


@pytest.mark.long
def test_no_page_says_live_while_no_packet_arrives(server, visit):
    games = [open_field(server, tick_ms=2000), hall(server), buttons(server, "x")]
    with Proxy(server) as proxy:
        addresses = [*games, games[0].replace("play/dynablaster", "watch"), ""]
        visitors = [visit(proxy, address, PHONE, expects=OUTAGES) for address in addresses]
        for visitor in visitors:
            expect(pill(visitor)).to_have_text("Live")
        before = [seats(server, game) for game in games]
        proxy.passing.clear()
        for visitor in visitors:
            expect(pill(visitor)).to_have_text("Offline")
            visitor.sees("Reconnecting")
        proxy.passing.set()
        for visitor in visitors:
            expect(pill(visitor)).to_have_text("Live")
            expect(visitor.page.locator(".notice")).to_be_empty()
        assert [seats(server, game) for game in games] == before


@pytest.mark.long
def test_a_quiet_game_keeps_its_connection(server, visit):
    player, sockets = visit(server, "replays"), []
    player.page.on("websocket", sockets.append)
    player.go(hall(server))
    place_of(player)
    player.page.wait_for_timeout(8000)  # Longer than the page bears silence.
    assert len(sockets) == 1
    expect(player.page.locator(".status-line")).to_be_empty()


@pytest.mark.long
def test_a_seat_that_has_gone_is_neither_promised_nor_quietly_replaced(server, visit):
    game = open_field(server, seat_hold_ms=100)
    with Proxy(server) as proxy, Bomber(server, f"/?game={game.rpartition('/')[2]}") as other:
        other.start()
        player = visit(proxy, "replays", expects=OUTAGES)
        player.page.clock.install()
        player.go(game)
        expect(player.scores).to_have_count(2)
        proxy.passing.clear()
        proxy.hang_up_on_the_server()
        player.sees("Trying to get your seat back")
        player.page.clock.fast_forward(30_000)
        player.sees("may have been given up")
        proxy.passing.set()
        player.sees("You were away too long")
        expect(pill(player)).to_have_count(0)
        player.button("Join again").click()
        expect(player.page.locator(".mine")).to_have_count(1)


@pytest.mark.long
def test_a_player_who_is_removed_for_silence_is_told_so(start_server, visit):
    server = start_server(limits={"idle_s": 3})  # Longer than the page waits before it pings.
    miner = visit(server, hall(server, silence_limit_ms=3000))
    bomber = visit(server, open_field(server))
    for player in (miner, bomber):
        player.sees("You were removed for making no move")


@pytest.mark.long
def test_leaving_by_a_link_or_by_going_back_asks_first(server, visit):
    player, game = visit(server, "replays"), open_field(server)
    player.go(game)
    place_of(player)
    for leave in (player.page.go_back, player.link("Lobby").click):
        leave()
        player.sees("You will lose your seat")
        player.button("Cancel").click()
        assert player.page.url.endswith(game)
    player.page.keyboard.press("ArrowRight")
    player.sees_on_the_board("You: column 2, row 1")
    player.link("Lobby").click()
    player.button("Leave").click()
    player.sees("Live games")
    server.wait_for(game.rpartition("/")[2], "finished")


@pytest.mark.long
def test_a_small_phone_has_a_way_out_and_a_player_who_left_can_come_back(server, visit):
    player = visit(server, hall(server), {**PHONE, "viewport": {"width": 667, "height": 331}})
    game = player.game_id()
    place_of(visit(server, f"play/nuggets/{game}"))
    player.link("Lobby").tap()
    player.button("Leave").tap()
    player.sees("Live games")
    player.go(f"play/nuggets/{game}")
    expect(player.page.locator(".mine .chip")).to_have_text("C")
    server.api("DELETE", f"/{game}")
    player.sees("Game over")
    player.link("Lobby").tap()
    player.sees("Live games")
