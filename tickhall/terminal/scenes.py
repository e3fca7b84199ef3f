"""Lays a game's scene out as rows of text, with a colour for each character. No I/O."""

from collections.abc import Sequence

from msgspec import Struct

from worlds.contract.scene import CELL_CHARACTERS, Scene
from worlds.contract.world import Seat, Standing

_LARGEST_CELLS = 1000  # Each way. What lies beyond is left out.


class Picture(Struct, frozen=True):
    rows: list[str]
    colours: dict[tuple[int, int], str] = {}  # By row and column.


def lay_out(picture: Scene | list[str]) -> Picture:
    """Rows of text, from a game's own artwork, stay as they are."""
    if not isinstance(scene := picture, Scene):
        return Picture(scene)
    grid: list[list[str]] = [[] for _ in scene.rows]
    colours = {}

    def put(x: int, y: int, text: str, colour: str) -> None:
        if 0 <= x < _LARGEST_CELLS and 0 <= y < _LARGEST_CELLS:
            grid.extend([] for _ in range(y + 1 - len(grid)))
            row, start = grid[y], x * CELL_CHARACTERS
            row += " " * (start + len(text) - len(row))
            row[start : start + len(text)] = text
            colours.update({(y, start + index): colour for index in range(len(text))})

    for y, signs in enumerate(scene.rows):
        for x, sign in enumerate(signs):
            if tile := scene.tiles.get(sign):
                put(x, y, _one_cell(tile.text or (sign if sign in ". " else sign * 2)), tile.colour)
    for sprite in scene.sprites:
        put(sprite.x, sprite.y, _one_cell(sprite.text or sprite.seat or "()"), sprite.colour)
    for label in scene.labels:
        put(label.x, label.y, label.text, label.colour)
    return Picture(["".join(row).rstrip() for row in grid], colours)


def _one_cell(text: str) -> str:
    return text[:CELL_CHARACTERS].ljust(CELL_CHARACTERS)


def score_lines(players: Sequence[Standing], me: Seat = "") -> list[str]:
    return [f"{one.id} {one.score:>4}  {one.name}{' (you)' * (one.id == me)}" for one in players]
