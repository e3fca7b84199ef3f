import pytest
from playwright.sync_api import expect

from tests.protocols.console.games import SLIDES, buttons, hall, open_field, place_of, presses_of
from tests.protocols.console.visitor import PHONE
from tests.support.waiting import eventually

SIZES = [(375, 553), (320, 480), (390, 844), (667, 331), (568, 320), (844, 390)]
ARROWS = "up", "left", "down", "right"
OUT_OF_REACH = """() => [...document.querySelectorAll(
  ".viewport, .under button, .stat, .scene-status, .game-panel > header :is(a, button, .pill)",
)].filter((one) => one.checkVisibility()).filter((one) => {
  const { left, top, right, bottom, width, height } = one.getBoundingClientRect();
  const isCovered = !one.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  const least = one.matches(".viewport") ? 150 : one.matches("button") ? 36 : 0;
  const isOff = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  return isOff || isCovered || Math.min(width, height) < least;
}).map((one) => one.ariaLabel || one.textContent)"""


@pytest.fixture
def server(plugins, start_server):
    plugins.install(SLIDES)
    return start_server()


def slide(player, *labels):
    """Puts a thumb on the first button and yields on each, and then lifts it."""
    session = player.page.context.new_cdp_session(player.page)
    for index, label in enumerate(labels):
        box = player.button(label).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        event = "touchMove" if index else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [point]})
        yield
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.long
@pytest.mark.parametrize(
    "game", [open_field, hall, lambda server: buttons(server, *ARROWS, "space", "x")]
)
def test_the_board_and_every_control_fit_the_screen(server, visit, game):
    player = visit(server, game(server), PHONE)
    expect(player.scores).to_have_count(1)
    faults = {}
    for is_full_screen in (False, True):
        if is_full_screen:
            player.page.keyboard.press("f")
            expect(player.page.locator(":fullscreen")).to_have_count(1)
        session = player.page.context.new_cdp_session(player.page)
        for width, height in SIZES:
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": True}
            session.send("Emulation.setDeviceMetricsOverride", size)
            eventually(lambda height=height: player.page.evaluate("innerHeight") == height)
            if found := player.page.evaluate(OUT_OF_REACH):
                faults[width, height, is_full_screen] = found
    assert faults == {}


def test_a_thumb_that_slides_from_right_to_down_turns(server, visit):
    player = visit(server, open_field(server, tick_ms=50), PHONE)
    place_of(player)
    thumb = slide(player, "Right", "Down")
    next(thumb)
    player.sees_on_the_board(r"You: column 13, row 1\.")
    next(thumb)
    player.sees_on_the_board(r"You: column 13, row 11\.")


@pytest.mark.long
def test_a_thumb_slides_on_the_other_pads_too(server, visit):
    player = visit(server, hall(server, 9, 5), PHONE)
    place_of(player)
    places = ["column 10,", "column 10, row 6", "column 2, row 6"]
    for _, place in zip(slide(player, "Right", "Down", "Left"), places, strict=True):
        player.sees_on_the_board(f"You: {place}")
    player = visit(server, buttons(server, *ARROWS), PHONE)
    expect(player.button("Right")).to_be_enabled()
    for _, index in zip(slide(player, "Right", "Down"), (3, 2), strict=True):
        eventually(lambda index=index: presses_of(player, index) >= 2)
