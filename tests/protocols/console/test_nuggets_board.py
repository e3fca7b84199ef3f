import re

import pytest

from tests.protocols.console.games import ME, hall, place_of
from tests.protocols.console.visitor import PHONE
from tests.support.waiting import eventually

CELL = 26
TWO_ROOMS = """\
+---+   +---+
|...|   |...|
|...#####...|
|...|   |...|
+---+   +---+
"""
GOLDEN_PIXELS = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const found = [];
  for (let at = 0; at < data.length; at += 4) {
    const [x, y] = [(at / 4) % canvas.width, Math.floor(at / 4 / canvas.width)];
    const isGolden = data[at] > 235 && data[at + 1] > 170 && data[at + 2] < 110;
    if (isGolden && Math.abs(x - canvas.width / 2) > 60 && y < canvas.height * 0.7) {
      found.push({ x, y });
    }
  }
  return found;
}"""


@pytest.mark.long
def test_gold_beyond_the_boards_edge_is_marked_there_and_a_tap_fetches_it(server, visit):
    player = visit(server, hall(server, 70, 1, gold_pieces=1), PHONE)
    mine, _, gold = map(int, player.sees_on_the_board(ME + r".*first at column (\d+)").groups())
    width = player.board.bounding_box()["width"]
    assert abs(gold - mine) * CELL > width
    pixels = eventually(lambda: player.board.evaluate(GOLDEN_PIXELS))
    point = pixels[len(pixels) // 2]
    assert point["x"] < 2 * CELL if gold < mine else point["x"] > width - 2 * CELL
    player.board.tap(position=point)
    player.sees(re.compile("wins with 1"))


@pytest.mark.long
def test_a_reload_keeps_the_explored_floor(server, visit):
    game = server.create("nuggets", map=TWO_ROOMS, gold_pieces=60, seed=1)
    player = visit(server, f"play/nuggets/{game['id']}", PHONE)
    x, y = place_of(player)
    for _ in range(abs(y - 3)):
        player.page.keyboard.press("j" if y < 3 else "k")
    key, goal, behind = ("l", 8, 2) if x < 7 else ("h", 6, 12)
    for _ in range(abs(goal - x)):
        player.page.keyboard.press(key)
    box = player.board.bounding_box()
    corner = 0.5 + (behind - goal) * CELL / box["width"], 0.5 - CELL / box["height"]

    def sees_remembered_floor():
        player.sees_on_the_board(f"You: column {goal}, row 3\\.")
        red, _, blue = player.colour_at(*corner)
        return 0 < red < 80 and red - blue < 15

    eventually(sees_remembered_floor)
    player.page.reload()
    eventually(sees_remembered_floor)
