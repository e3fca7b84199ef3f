"""A whole Dynablaster map as a scene."""

from worlds.contract.scene import Scene, Sprite, Tile
from worlds.dynablaster.board import HEIGHT, WIDTH
from worlds.dynablaster.view import Frame

_SIGNS = {"Wall": "#", "Barrier": ":", "Fire": "*"}
_TILES = {
    "#": Tile("grey"),
    ":": Tile("brown"),
    "*": Tile("orange"),
    "o": Tile("purple", "()"),
    "!": Tile("red"),
}


def draw(frame: Frame) -> Scene:
    rows, sprites = [[" "] * WIDTH for _ in range(HEIGHT)], []
    for square in frame.squares:
        x, y = square.point.x, square.point.y
        for thing in square.objects:
            is_live = thing.state == "LIVE"
            if thing.id:
                sprites.append(Sprite(x, y, "" if is_live else "X", "cyan", thing.id))
            else:
                rows[y][x] = _SIGNS.get(thing.type, "o" if is_live else "!")
    return Scene(["".join(row) for row in rows], _TILES, sprites)
