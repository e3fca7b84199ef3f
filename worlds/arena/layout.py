"""The part of an arena that never changes: walls and starting cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase

from worlds.contract.cells import Cell, Cells, blast, cells_of
from worlds.contract.maptext import BadMap, read_rows, split_rows

MAX_SIDE = 64
_FLOOR_FOR_EACH_PLAYER = 10


@dataclass(frozen=True, slots=True)
class Layout:
    stride: int
    terrain: bytes  # A cell is an index here; newlines fill the spare column.
    floor: Cells
    starts: Mapping[str, Cell]

    def xy(self, cell: Cell) -> tuple[int, int]:
        return cell % self.stride, cell // self.stride

    def step(self, action: str) -> int:
        """How far an action moves a player, in cell numbers."""
        if action in "LR":
            return -1 if action == "L" else 1
        if action in "UD":
            return -self.stride if action == "U" else self.stride
        return 0

    def blast(self, cell: Cell, power: int) -> Cells:
        return blast(cell, power, self.stride, self.floor)


def without_margins(text: str) -> str:
    """Blanks that an editor left below or to the right of a closed wall are not floor."""
    rows = [row.rstrip(" ") for row in split_rows(text.rstrip("\r\n "))]
    is_walled = (
        any(row.strip("#") for row in rows)
        and set(rows[0] + rows[-1]) == {"#"}
        and all(len(row) == len(rows[0]) and row[:1] == row[-1:] == "#" for row in rows)
    )
    return "\n".join(rows) + "\n" if is_walled and rows != split_rows(text) else text


@lru_cache(maxsize=64)
def read_layout(text: str) -> Layout:
    rows = read_rows(text, "# " + ascii_uppercase)
    width = max(map(len, rows))
    if max(width, len(rows)) > MAX_SIDE:
        raise BadMap(f"the map is {width} by {len(rows)}; the most is {MAX_SIDE} each way")
    flat = "".join(row.ljust(width) + "\n" for row in rows)
    starts: dict[str, Cell] = {}
    for cell, character in enumerate(flat):
        if character.isalpha() and starts.setdefault(character, cell) != cell:
            raise BadMap(f"{character} has two starting cells", *divmod(cell, width + 1))
    terrain = "".join(" " if character.isalpha() else character for character in flat)
    floor = cells_of(cell for cell, character in enumerate(terrain) if character == " ")
    if not floor:
        raise BadMap("the map is all wall")
    return Layout(width + 1, terrain.encode(), floor, starts)


@lru_cache(maxsize=len(ascii_uppercase))
def pillars(players: int) -> str:
    """A walled square of pillars with room for `players`, who start as far apart as they can."""
    side = 9
    while (side - 2) ** 2 - ((side - 3) // 2) ** 2 < players * _FLOOR_FOR_EACH_PLAYER:
        side += 2
    last = side - 2
    rows = [
        [" " if 0 < x <= last and 0 < y <= last and (x % 2 or y % 2) else "#" for x in range(side)]
        for y in range(side)
    ]
    crossings = [(x, y) for y in range(1, side, 2) for x in range(1, side, 2)]
    starts = [(1, 1), (last, last), (last, 1), (1, last)]
    while len(starts) < players:
        starts.append(
            max(crossings, key=lambda at: min(abs(at[0] - x) + abs(at[1] - y) for x, y in starts))
        )
    for letter, (x, y) in zip(ascii_uppercase, starts, strict=False):
        rows[y][x] = letter
    return "".join("".join(row) + "\n" for row in rows)
