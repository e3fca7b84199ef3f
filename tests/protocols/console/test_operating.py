import re

from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, PHONE, REFUSALS
from tests.support.clients import Miner


def test_the_token_is_asked_for_and_is_in_no_cookie_or_address(server, visit):
    operator = visit(server, "operate", expects=REFUSALS)
    addresses = []
    operator.page.on("request", lambda request: addresses.append(request.url))
    operator.fill({"Admin token": "guess"})
    operator.button("Sign in").click()
    operator.sees("That is not the admin token")
    operator.sign_in()
    operator.page.reload()
    operator.sees("No errors")
    assert not any(server.token in one for one in (*addresses, operator.page.url))
    assert operator.page.context.storage_state() == {"cookies": [], "origins": []}
    operator.button("Sign out").click()
    operator.page.reload()
    expect(operator.button("Sign in")).to_be_visible()


def test_every_section_has_a_tab_and_fits_a_phone(server, visit):
    operator = visit(server, "operate/nowhere", PHONE)
    operator.sign_in()
    operator.link("Go to the overview").click()
    operator.sees("No errors")
    for tab in operator.page.get_by_role("navigation", name="Operate").get_by_role("link").all():
        tab.click()
        expect(tab).to_have_attribute("aria-current", "page")
        expect(operator.page.locator(".spinner")).to_have_count(0)
        assert operator.fits_the_screen(), tab.inner_text()


def test_an_operator_creates_pauses_empties_and_ends_a_game(server, visit):
    operator = visit(server, "operate", expects=REFUSALS)
    operator.sign_in()
    operator.button("New game").click()
    dialog, row = operator.page.get_by_role("dialog"), operator.page.locator(".game").first
    dialog.get_by_label(re.compile("^Game")).select_option("Nuggets")
    operator.fill({"Gold pieces": 17, r"Map\s*The map": "castle"}, dialog)
    dialog.get_by_label("Status line").select_option("true")
    operator.button("Create").click()
    expect(dialog.get_by_role("alert")).to_contain_text("settings.map")
    expect(dialog.locator("textarea")).to_be_focused()
    operator.fill({r"Map\s*The map": "cellar"}, dialog)
    operator.button("Create").click()
    operator.sees("is ready")
    game = server.games("order=newest")[0]
    with Miner(game) as miner, Miner(game) as other:
        assert miner.join("PLAY Grace")[2] == "GOLD 0 0 17"
        assert "left 17" in miner.rows[-1]
        other.join()
        expect(row).to_contain_text("tester")
        operator.button("Pause", row).click()
        server.wait_for(game, "paused")
        operator.button("Resume", row).click()
        server.wait_for(game, "running")
        operator.button("Players", row).click()
        operator.button("Remove Grace").click()
        operator.button("Remove the player").click()
        miner.until("QUIT")
        operator.button("End", row).click()
        operator.button("End the game").click()
        other.until("GAMEOVER")
    server.wait_for(game, "finished")
    expect(operator.page.locator(".game")).to_have_count(2)


def test_charts_and_errors_follow_the_server_until_it_drains(server, visit):
    operator = visit(server, "operate", PHONE)
    operator.sign_in()
    figures = operator.page.get_by_role("figure")
    expect(figures.first).to_contain_text("2 nuggets")
    server.create("arena", bots=["builtin"], tick_ms=50, ticks=100_000)
    fault = {"event": "fault", "part": "world", "exception": f"Traceback\nValueError: {MARKUP}"}
    server.call(server.lobby.metrics.latest_errors.append, fault)
    expect(figures.first).to_contain_text("1 arena")
    expect(figures.locator("strong")).to_have_text(
        ["3", *map(re.compile, (r"^[1-9]", r"^[1-9][\d,]* ms", r"^\d+%", r"^[1-9][\d,]* MiB"))]
    )
    operator.sees(f"fault: ValueError: {MARKUP}")
    assert operator.fits_the_screen()
    operator.button("Drain").click()
    operator.button("Drain and stop").click()
    operator.sees("The server is draining")
    assert server.request("GET", "/readyz").status == 503
