import os
import signal

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import OUTAGES, PHONE
from tests.support.waiting import PATIENCE_S


def test_settings_are_shown_and_reloaded(start_server, visit, tmp_path):
    (file := tmp_path / "tickhall.toml").write_text("")
    operator = visit(start_server(config=file), "operate/settings", PHONE)
    operator.sign_in()
    outcomes, settings = (
        operator.page.get_by_role("table", name=name) for name in ("Outcomes", "Settings")
    )
    file.write_text("log_format = 'json'\n[limits]\ngames = 12345\n")
    operator.button("Reload every node").click()
    expect(outcomes).to_contain_text("Changed: limits.games.Needs a restart: log_format.")
    expect(settings).to_contain_text("limits.games12345")
    file.write_text("[limits]\ngames = 0\n")
    operator.button("Reload every node").click()
    expect(outcomes).to_contain_text("Kept its old settings")
    assert operator.fits_the_screen()
    expect(settings).not_to_contain_text("limits.idle_s")
    operator.page.get_by_label("Show the defaults too").check()
    expect(settings).to_contain_text("limits.idle_s")


@pytest.mark.long
def test_a_workers_death_shows_and_a_drain_is_followed_to_its_end(launch, visit):
    server = launch("--workers=2", "--no-demo")
    os.kill(server.events("worker started")[0]["pid"], signal.SIGKILL)
    operator = visit(server, "operate", expects=OUTAGES)
    operator.sign_in()
    operator.sees("a worker has died: signal 9")
    server.create("dynablaster")
    matches = [server.create("arena", bots=["builtin"], ticks=100_000) for _ in range(2)]

    operator.link("Nodes").click()
    rows = operator.page.get_by_role("table", name="Nodes").get_by_role("link")
    expect(rows).to_have_count(2)
    rows.first.click()
    operator.sees("Games on")
    expect(operator.page.locator(".game").first).to_be_visible()

    operator.link("Overview").click()
    operator.button("Drain").click()
    operator.button("Drain and stop").click()
    for left, game in zip(("2 games", "1 game"), matches, strict=True):
        operator.sees(f"It waits for {left}, for 9:")
        server.api("DELETE", f"/{game['id']}")
    assert server.process.wait(PATIENCE_S) == 0
    operator.sees("The server has drained and stopped")
    expect(operator.page.get_by_role("alert")).to_have_count(0)
