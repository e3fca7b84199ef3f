"""Finding a Dynablaster board on a screen, whatever its cells look like."""

from random import Random

import pytest

from tickhall.games.dynablaster.check_client.board import POINTS, Board, thing
from tickhall.games.dynablaster.check_client.reading import find_readers

# The rows of a wall, a barrier, an empty cell and anything else.
STYLES = {
    "one sign": (["#"], ["+"], [" "], ["o"]),
    "gaps": ([" # "], [" + "], [" . "], ["(o)"]),
    "a table": (["|##", "+--"], ["|::", "+--"], ["|  ", "+--"], ["|oo", "+--"]),
    "hollow": (["    ", " [] "], ["    ", " <> "], ["    ", "    "], ["    ", " oo "]),
    "large": tuple([sign * 10] * 4 for sign in "#+.o"),
}


def screen_of(board, style, background):
    def rows_of(point):
        return style["#%.".find(board.sign(point))]

    rows = [
        "".join(rows_of((x, y))[line] for x in range(13))
        for y in range(11)
        for line in range(len(style[0]))
    ]
    return [f" {row}".ljust(132).replace(" ", background) for row in ["", *rows, *[""] * 50][:50]]


@pytest.mark.parametrize("background", " ~")
@pytest.mark.parametrize("style", STYLES)
def test_a_board_is_read_back_and_a_missing_bomb_is_found(style, background):
    board = Board(Random(style))
    first = screen_of(board, STYLES[style], background)
    readers = [reader for reader in find_readers(first, board) if reader.is_right]
    board.cells[bomb := board.any(".")] = [thing("Bomb")]
    second = screen_of(board, STYLES[style], background)
    assert [] in [reader.read(second, board, set(POINTS)).wrong for reader in readers]
    assert all(reader.read(first, board, set(POINTS)).wrong == [bomb] for reader in readers)
