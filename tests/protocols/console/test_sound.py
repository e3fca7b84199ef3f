import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.protocols.console.games import open_field, place_of
from tests.support.waiting import eventually

BOMB, BLAST, HURT, SCORE, WIN, START = 260, 150, 415, 1397, 1047, 659  # A pitch of each cue.
LISTEN = """
window.heard = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  heard.push(this.frequency.value);
  start.call(this, when);
};
"""


def listening(visit, server, address):
    player = visit(server, "replays")
    player.page.add_init_script(LISTEN)
    player.page.reload()
    player.link("Lobby").click()
    player.go(address)
    return player


def hears(player, *pitches):
    eventually(lambda: {*pitches} <= {*player.page.evaluate("heard")})


@pytest.mark.long
def test_a_bomb_is_heard_unless_muted_and_the_choice_is_remembered(server, visit):
    game = open_field(server, fuse_ms=1000, respawn_ms=1500)
    player = listening(visit, server, game)
    place_of(player)
    player.button("Mute").click()
    player.page.reload()
    expect(player.button("Mute")).to_have_attribute("aria-pressed", "true")
    place_of(player)
    player.page.keyboard.press("Space")
    player.sees_on_the_board("You: out")
    place_of(player)
    assert player.page.evaluate("heard") == []
    player.button("Mute").click()
    expect(player.button("Mute")).to_have_attribute("aria-pressed", "false")
    player.page.wait_for_timeout(500)  # For the audio device to open.
    player.page.keyboard.press("Space")
    hears(player, BOMB, BLAST, HURT)


@pytest.mark.long
def test_a_plug_ins_game_has_the_general_cues(plugins, server, visit):
    game = server.create("hunt", goal_points=5, tick_ms=500)["id"]
    player = listening(visit, server, f"play/hunt/{game}")
    player.sees("Waiting for players")
    with connect(server.show(game)["endpoints"]["websocket"], proxy=None, max_queue=None):
        hears(player, START)
        player.page.keyboard.press("c")
        hears(player, SCORE, WIN)
