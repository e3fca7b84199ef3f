"""Draws any game's scene as text, or as an image."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import numpy as np
import rich
from PIL import Image, ImageColor, ImageDraw, ImageFont
from rich.text import Text

from tickhall.env.encoder import Array
from tickhall.system.text import printable
from tickhall.terminal.scenes import Picture, lay_out, score_lines
from worlds.contract.scene import CELL_CHARACTERS, Colour, Scene
from worlds.contract.world import Standing

RENDER_MODES = ("ansi", "human", "rgb_array")
_CELL_PIXELS, _FONT_PIXELS = 16, 12
_CHARACTER_PIXELS = _CELL_PIXELS // CELL_CHARACTERS
_LEAST_COLUMNS = 56  # Room for the status and the scores.
_GROUND = "#101220"
_SHADES = (
    "#3a3f5c", "#8189ab", "#f4efe3", "#ff6b74", "#ffab66", "#ffd84d",
    "#8be36f", "#5fe8d3", "#78c4ff", "#c3adff", "#b9854f",
)  # fmt: skip
_INKS: dict[str, str] = dict(zip(get_args(Colour), _SHADES, strict=True))


class Renderer:
    def __init__(self, frames_a_second: int) -> None:
        self._frame_s = 1 / frames_a_second
        self._size: tuple[int, int] | None = None  # That of the first image.

    def render(
        self, mode: str | None, scene: Scene, standings: Sequence[Standing]
    ) -> str | Array | None:
        if mode not in RENDER_MODES:
            raise RuntimeError(f"give parallel_env a render_mode: {', '.join(RENDER_MODES)}")
        if mode == "rgb_array":
            self._size = self._size or _image_size(scene, standings)
            return _as_image(scene, standings, self._size)
        text, console = _as_text(scene, standings), rich.get_console()
        if mode == "ansi":
            return "".join(row.rstrip() + "\n" for row in text.plain.splitlines())
        with console:  # In one write, so that it does not flicker.
            console.clear()
            console.print(text, no_wrap=True, overflow="crop")
        if console.is_terminal:
            time.sleep(self._frame_s)
        return None


def _as_text(scene: Scene, standings: Sequence[Standing]) -> Text:
    """The board, then the status and the scores."""
    picture = _with_footer(scene, standings)
    lines = [Text(printable(row)) for row in picture.rows]
    for (row, column), colour in picture.colours.items():
        lines[row].stylize(_INKS[colour], column, column + 1)
    return Text("\n").join(lines)


def _image_size(scene: Scene, standings: Sequence[Standing]) -> tuple[int, int]:
    """In characters: the rows and columns that hold this scene, a status and the scores."""
    rows = lay_out(scene).rows
    widths = [*map(len, rows), *(CELL_CHARACTERS * len(row) for row in scene.rows)]
    columns = max([_LEAST_COLUMNS, *widths])
    return len(rows) + 1 + len(standings), columns + columns % CELL_CHARACTERS


def _as_image(scene: Scene, standings: Sequence[Standing], size: tuple[int, int]) -> Array:
    """It is cut or padded to `size`, since the frames of a video must all be alike."""
    picture, (rows, columns) = _with_footer(scene, standings), size
    filled = {
        (x, y): tile.colour
        for y, signs in enumerate(scene.rows)
        for x, sign in enumerate(signs)
        if (tile := scene.tiles.get(sign))
    }
    filled |= {(sprite.x, sprite.y): sprite.colour for sprite in scene.sprites}
    pixels = np.empty((rows, _CELL_PIXELS, columns, _CHARACTER_PIXELS, 3), np.uint8)
    pixels[:] = ImageColor.getrgb(_GROUND)
    has_text = {(sprite.x, sprite.y) for sprite in scene.sprites}
    for y, row in enumerate(picture.rows[:rows]):
        for column, sign in enumerate(row.ljust(columns)[:columns]):
            cell, colour = (column // CELL_CHARACTERS, y), picture.colours.get((y, column), "white")
            if filled.get(cell) == colour:
                is_plain = cell not in has_text and not scene.tiles[scene.rows[y][cell[0]]].text
                pixels[y, :, column] = _glyph(" " if is_plain else sign, _GROUND, _INKS[colour])
            elif sign != " ":
                pixels[y, :, column] = _glyph(sign, _INKS[colour], _GROUND)
    return pixels.reshape(rows * _CELL_PIXELS, columns * _CHARACTER_PIXELS, 3)


def _with_footer(scene: Scene, standings: Sequence[Standing]) -> Picture:
    picture = lay_out(scene)
    width = max(map(len, picture.rows), default=0)  # A row has lost the blanks that end its cells.
    rows = [row.ljust(width) for row in picture.rows]
    return Picture([*rows, scene.status, *score_lines(standings)], picture.colours)


@lru_cache(maxsize=1024)
def _glyph(sign: str, ink: str, ground: str) -> Array:
    image = Image.new("RGB", (_CHARACTER_PIXELS, _CELL_PIXELS), ground)
    middle = _CHARACTER_PIXELS / 2, _CELL_PIXELS / 2
    font = ImageFont.load_default(_FONT_PIXELS)
    ImageDraw.Draw(image).text(middle, printable(sign), ink, font, anchor="mm")
    return np.asarray(image)
