"""The positions that a bot is checked on. Each is one that some bots forget. The bot is A."""

from msgspec import Struct

from worlds.arena.board import Board, SeenBomb
from worlds.arena.layout import pillars, read_layout
from worlds.arena.settings import ArenaSettings
from worlds.contract.cells import cells_of

LETTER = "A"
_POWER = ArenaSettings().power


class Position(Struct, frozen=True):
    title: str
    board: Board


def _position(title: str, picture: str, **hidden: str) -> Position:
    """A bar ends a row. `hidden` puts a player on the cell that shows another sign."""
    text = picture.replace("|", "\n")
    layout = read_layout("".join(sign if sign in "#\n" else " " for sign in text))
    players = {sign: cell for cell, sign in enumerate(text) if sign.isalpha()}
    players |= {letter: text.index(sign) for letter, sign in hidden.items()}
    bombs = [SeenBomb(cell, int(sign), _POWER) for cell, sign in enumerate(text) if sign.isdigit()]
    fire = cells_of(cell for cell, sign in enumerate(text) if sign == "*")
    return Position(title, Board(layout, 0, dict(sorted(players.items())), tuple(bombs), fire, {}))


POSITIONS = [
    _position("the start of a match", pillars(4)),
    _position("no rival alive, and no bomb", "#######|#     #|# # # #|#  A  #|#######"),
    _position("a bomb about to go off", "#######|#1 A  #|# # # #|#    B#|#######"),
    _position("standing on a bomb", "#######|#3    #|# # # #|#    B#|#######", A="3"),
    _position("sharing a cell", "#######|#     #|# # # #|#  A  #|#######", B="A"),
    _position("fire on the map", "#######|#***A #|#*# # #|#*   B#|#######"),
    _position("a wide map with no wall round it", "B    #      | # #   # # #|     9     A"),
    _position("nowhere to go", "#######|#A5   #|#4# # #|#    B#|#######"),
    _position("26 players", pillars(26)),
]
