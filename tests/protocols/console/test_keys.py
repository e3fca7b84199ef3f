import pytest
from playwright.sync_api import expect

from tests.protocols.console.games import SLIDES, buttons, hall, open_field, place_of, presses_of
from tests.support.waiting import eventually


@pytest.fixture
def server(plugins, start_server):
    plugins.install(SLIDES)
    return start_server()


def test_nuggets_keys_go_by_their_place_on_any_layout(server, visit):
    player = visit(server, hall(server, 60, 30))
    x, y = place_of(player)
    assert 3 < x < 60 and 3 < y < 30
    azerty = [("z", "KeyW", 0, -1), ("q", "KeyA", -1, 0), ("w", "KeyZ", -1, 1)]
    russian = [("\u0432", "KeyD", 1, 0), ("\u0443", "KeyE", 1, -1), ("\u043e", "KeyJ", 0, 1)]
    for key, code, across, down in azerty + russian:
        player.presses(key, code)
        x, y = x + across, y + down
        player.sees_on_the_board(f"You: column {x}, row {y}\\.")
    player.presses("\u0430", "KeyF")
    expect(player.page.locator(":fullscreen")).to_have_count(1)


@pytest.mark.long
def test_a_plug_ins_keys_go_by_their_letter_or_else_by_their_place(server, visit):
    player = visit(server, buttons(server, "a", "q", "1"))
    expect(player.button("A")).to_be_enabled()
    for key, code in (("a", "KeyQ"), ("\u0444", "KeyA"), ("&", "Digit1")):
        player.presses(key, code)
    expect(player.page.locator(".mine .score")).to_have_text("1,000,002")


@pytest.mark.long
def test_a_second_direction_waits_for_a_gap_between_the_pillars(server, visit):
    player = visit(server, open_field(server, tick_ms=200))
    place_of(player)
    player.page.keyboard.down("ArrowRight")
    player.sees_on_the_board(r"You: column 13, row 1\.")
    player.page.keyboard.up("ArrowRight")
    player.page.keyboard.press("ArrowLeft")
    player.sees_on_the_board(r"You: column 12, row 1\.")
    # With the clock stopped, both keys are down before the next step.
    server.api("POST", f"/{player.game_id()}/pause")
    player.page.keyboard.down("ArrowLeft")
    player.page.keyboard.down("ArrowDown")
    server.api("POST", f"/{player.game_id()}/resume")
    player.sees_on_the_board(r"You: column 1, row 11\.")


@pytest.mark.long
def test_two_held_directions_lead_along_a_wall_and_the_first_outlasts_the_second(server, visit):
    player = visit(server, hall(server, 20, 3))
    place_of(player)
    player.page.keyboard.down("ArrowLeft")
    player.page.keyboard.down("ArrowDown")
    player.sees_on_the_board(r"You: column 2, row 4\.")
    player = visit(server, buttons(server, "left", "down"))
    expect(player.button("Left")).to_be_enabled()
    player.page.keyboard.down("ArrowLeft")
    player.page.keyboard.press("ArrowDown")
    eventually(lambda: presses_of(player, 1))
    before = presses_of(player, 0)
    eventually(lambda: presses_of(player, 0) > before + 1)


@pytest.mark.long
def test_space_is_the_games_after_a_click_and_a_buttons_after_a_tab(server, visit):
    player = visit(server, open_field(server, fuse_ms=60_000))
    place_of(player)
    switch, page = player.button("Switch between light and dark"), player.page.locator("html")
    switch.click()
    player.page.keyboard.press("Space")
    expect(page).to_have_attribute("data-theme", "dark")
    player.sees_on_the_board("1 bomb,")
    switch.press("Space")
    expect(page).to_have_attribute("data-theme", "light")
