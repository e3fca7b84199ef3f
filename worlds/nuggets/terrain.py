"""A Nuggets map, checked and ready to play. Games on the same map share one.

A cell is an index into `text`, which is the map as displayed: rows at full width, each ending in a
newline. The newlines stop a step off the side from landing on the next row.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from importlib import resources
from weakref import WeakValueDictionary

from worlds.contract.cells import Cell
from worlds.contract.maptext import BadMap
from worlds.contract.settings import BadSetting, unknown_name
from worlds.nuggets.drawing import flood, read_drawing, to_legend
from worlds.nuggets.sight import MOST_BYTES_BESIDE_MASK, Sightlines

# The most that UDP carries over IPv4, less "DISPLAY" and a separator.
MAX_DISPLAY_BYTES = 65_507 - 8
ROOM, PASSAGE = b".#"
DIRECTIONS = {
    "y": (-1, -1), "k": (-1, 0), "u": (-1, 1),
    "h": (0, -1),                "l": (0, 1),
    "b": (1, -1),  "j": (1, 0),  "n": (1, 1),
}  # fmt: skip
RANDOM = "random"
_SIGHT_CACHE_BYTES = 16 << 20
# Beyond either, looking from every spot of a run would hold up the server's other games.
_LARGE_BYTES, _LARGE_ROOM_SPOTS = 8192, 2000


class Terrain:
    def __init__(self, rows: list[str]) -> None:
        self.rows, self.columns = len(rows), len(rows[0])
        self.stride = stride = self.columns + 1
        self.text = text = "".join(row + "\n" for row in rows).encode()
        self.room_spots = [cell for cell, point in enumerate(text) if point == ROOM]
        passages = [cell for cell, point in enumerate(text) if point == PASSAGE]
        self.spots = frozenset(self.room_spots + passages)
        self.doors = frozenset(
            cell
            for cell in passages
            for other in (cell - 1, cell + 1, cell - stride, cell + stride)
            if other in self.spots and text[other] == ROOM
        )
        self.steps = {key: down * stride + right for key, (down, right) in DIRECTIONS.items()}
        self.is_large = len(text) > _LARGE_BYTES or len(self.room_spots) > _LARGE_ROOM_SPOTS
        self.clearings = self._find_clearings()
        self._check_connected()
        self.without_floor = text.replace(b".", b" ")
        self.blank = (b" " * self.columns + b"\n") * self.rows
        most_sights = _SIGHT_CACHE_BYTES // (len(text) + MOST_BYTES_BESIDE_MASK)
        self.sight_from = lru_cache(most_sights)(Sightlines(text, stride).look)

    def _find_clearings(self) -> list[Cell]:
        """Spots that one can walk round even if all of them are barred."""
        text, stride = self.text, self.stride
        found: dict[Cell, None] = {}
        for cell in self.room_spots:
            rows = (cell - stride - 1, cell - 1, cell + stride - 1)
            is_open = cell > stride and all(text.startswith(b"...", start) for start in rows)
            if is_open and not any(cell + step in found for step in self.steps.values()):
                found[cell] = None
        return list(found)

    def _check_connected(self) -> None:
        if not self.room_spots:
            raise BadMap("the map has no room")
        if cut_off := self.spots - parts_of(self.spots, self.steps.values())[0]:
            reason = f"this spot cannot be reached from the rest ({len(cut_off)} such in all)"
            raise BadMap(reason, *divmod(min(cut_off), self.stride))


def parts_of(cells: Iterable[Cell], steps: Collection[int]) -> list[set[Cell]]:
    """The groups that these steps join, largest first."""
    parts = []
    unseen = set(cells)
    for start in sorted(unseen):
        if start in unseen:
            parts.append(flood(start, steps, unseen.__contains__))
            unseen -= parts[-1]
    return sorted(parts, key=len, reverse=True)


_in_play: WeakValueDictionary[str, Terrain] = WeakValueDictionary()


@lru_cache(maxsize=4)  # Keeps a map's sight warm between one game and the next.
def read_terrain(text: str) -> Terrain:
    if (terrain := _in_play.get(text)) is None:
        rows = read_drawing(text, MAX_DISPLAY_BYTES)
        _in_play[text] = terrain = Terrain(to_legend(rows))
    return terrain


@cache
def shipped_maps() -> Mapping[str, str]:
    folder = resources.files(__package__) / "maps"
    files = sorted(folder.iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".txt"): file.read_text("ascii") for file in files}


def map_text(name_or_text: str) -> str:
    if not name_or_text.isalpha():
        return name_or_text
    if name_or_text not in shipped_maps():
        raise BadSetting("map", unknown_name(name_or_text, [*shipped_maps(), RANDOM]))
    return shipped_maps()[name_or_text]
