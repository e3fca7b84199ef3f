"""A picture of a game that both the console and the terminal can show, and play from.

Positions are in cells, from (0, 0) at the top left. A cell is square, and two characters wide.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

Colour = Literal[
    "black", "grey", "white", "red", "orange", "yellow", "green", "cyan", "blue", "purple", "brown"
]
NAMED_KEYS = ("up", "down", "left", "right", "space", "enter")
CELL_CHARACTERS = 2


class Tile(Struct, frozen=True, omit_defaults=True):
    """What fills a cell. Its `text` is two characters at most."""

    colour: Colour
    text: str = ""


class Sprite(Struct, frozen=True, omit_defaults=True):
    """A thing on a cell. With a `seat` it is that player, and the console draws a figure."""

    x: int
    y: int
    text: str = ""  # Two characters at most.
    colour: Colour = "white"
    seat: str | None = None


class Label(Struct, frozen=True, omit_defaults=True):
    """One line of text, which starts in this cell and runs on to the right."""

    x: int
    y: int
    text: str
    colour: Colour = "white"


class Control(Struct, frozen=True):
    """A key, and in the console a button, that sends an action."""

    key: str  # One character, or one of `NAMED_KEYS`.
    label: str
    action: Any


class Scene(Struct, frozen=True, omit_defaults=True):
    """Tiles are drawn first, then sprites, then labels."""

    rows: Sequence[str] = ()  # A character for each cell. One that `tiles` lacks is left empty.
    tiles: Mapping[str, Tile] = {}
    sprites: Sequence[Sprite] = ()
    labels: Sequence[Label] = ()
    status: str = ""  # One line, such as whose turn it is.
    controls: Sequence[Control] = ()  # What the player who sees this scene can do now.
