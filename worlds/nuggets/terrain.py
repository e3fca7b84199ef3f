"""A Nuggets map, checked and ready to play. Games on the same map share one.

A cell is an index into `text`, which is the map as displayed: rows at full width, each ending in a
newline. The newlines stop a step off the side from landing on the next row.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import resources
from weakref import WeakValueDictionary

from worlds.cells import Cell
from worlds.maptext import BadMap
from worlds.nuggets.drawing import flood, read_drawing, to_legend
from worlds.nuggets.sight import Sight, Sightlines
from worlds.settings import BadSetting, unknown_name

# The most that UDP carries over IPv4, less "DISPLAY ".
MAX_DISPLAY_BYTES = 65_507 - 8
ROOM, PASSAGE = b".#"
DIRECTIONS = {
    "y": (-1, -1), "k": (-1, 0), "u": (-1, 1),
    "h": (0, -1),                "l": (0, 1),
    "b": (1, -1),  "j": (1, 0),  "n": (1, 1),
}  # fmt: skip
_SIGHT_CACHE_BYTES = 16 << 20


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
        self._check_connected()
        self.sightlines = Sightlines(text, stride)
        self._sight = lru_cache(_SIGHT_CACHE_BYTES // (2 * len(text)))(self.sightlines.look)

    def sight_from(self, cell: Cell) -> Sight:
        return self._sight(cell)

    def _check_connected(self) -> None:
        if not self.room_spots:
            raise BadMap("the map has no room")
        parts = []
        unseen = set(self.spots)
        for start in sorted(self.spots):
            if start in unseen:
                parts.append(flood(start, self.steps.values(), unseen.__contains__))
                unseen -= parts[-1]
        if cut_off := self.spots - max(parts, key=len):
            reason = f"this spot cannot be reached from the rest ({len(cut_off)} such in all)"
            raise BadMap(reason, *divmod(min(cut_off), self.stride))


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
        raise BadSetting("map", unknown_name(name_or_text, shipped_maps()))
    return shipped_maps()[name_or_text]
