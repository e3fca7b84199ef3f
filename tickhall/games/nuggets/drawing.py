"""A Nuggets display as a scene."""

from string import ascii_uppercase

from worlds.contract.scene import Colour, Scene, Tile
from worlds.nuggets.news import Briefing

_COLOURS: dict[Colour, str] = {
    "grey": "-|+",
    "black": ".",
    "brown": "#",
    "yellow": "*$",
    "green": ":",
    "purple": "^123456789",
    "cyan": "@" + ascii_uppercase,
}
_TILES = {
    sign: Tile(colour, "" if sign in "-#" else sign)
    for colour, signs in _COLOURS.items()
    for sign in signs
}


def draw(briefing: Briefing) -> Scene:
    rows = briefing.display.text.decode().splitlines()
    # Only a status line has small letters, and it may wrap.
    end = next((y for y, row in enumerate(rows) if row != row.upper()), len(rows))
    return Scene(rows[:end], _TILES, status="".join(rows[end:]).rstrip())
