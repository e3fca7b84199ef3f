"""Draws a random map.

The grid is cut into sectors of uneven size, with a room in each. A sector's last row and column are
gutters, where passages turn, so no passage meets a wall but at its door. A random tree of passages
joins all the rooms, and a few more make loops, so that players can get round each other.
"""

from itertools import pairwise, product

from worlds.contract.rng import Rng
from worlds.nuggets.settings import NuggetsSettings

_Point = tuple[int, int]  # Row and column.
_Room = set[_Point]
_SECTOR_ROWS, _SECTOR_COLUMNS = 7, 14  # At least.
_LOOP_PERCENT = 35
_OWN_STREAM = 0x6D61_7073  # Keeps the map's numbers apart from those of a game with its seed.


def generate_map(settings: NuggetsSettings, seed: int) -> str:
    """`map_seed`, if it is set, wins over `seed`."""
    rng = Rng((seed if settings.map_seed is None else settings.map_seed) ^ _OWN_STREAM)
    bands = _cut(rng, settings.map_rows, _SECTOR_ROWS)
    lanes = _cut(rng, settings.map_columns, _SECTOR_COLUMNS)
    sheet = [[" "] * settings.map_columns for _ in range(settings.map_rows)]
    rooms = {}
    for (band, rows), (lane, columns) in product(enumerate(bands), enumerate(lanes)):
        rooms[band, lane] = room = _shape_room(rng, settings, rows, columns)
        _draw_room(sheet, room)
    for one, other in _choose_links(rng, list(rooms)):
        axis = int(one[0] == other[0])
        gutter = (bands, lanes)[axis][one[axis]][-1]
        for row, column in _passage(rng, rooms[one], rooms[other], axis, gutter):
            sheet[row][column] = "#"
    return "".join("".join(row) + "\n" for row in sheet)


def _cut(rng: Rng, length: int, least: int) -> list[range]:
    most = length // least
    sizes = [least] * rng.between(max(2, most * 2 // 3), most)
    for _ in range(length - sum(sizes)):
        sizes[rng.below(len(sizes))] += 1
    edges = [sum(sizes[:count]) for count in range(len(sizes) + 1)]
    return [range(*ends) for ends in pairwise(edges)]


def _span(rng: Rng, sector: range, least: int) -> range:
    most = len(sector) - 3  # Two walls and the gutter.
    size = rng.between(max(least, most // 2), most)
    start = sector.start + 1 + rng.below(most - size + 1)
    return range(start, start + size)


def _shape_room(rng: Rng, settings: NuggetsSettings, band: range, lane: range) -> _Room:
    is_nonconvex = rng.below(100) < settings.nonconvex_rooms_percent
    has_obstacles = rng.below(100) < settings.obstacle_rooms_percent
    rows, columns = _span(rng, band, 3 + (is_nonconvex or has_obstacles)), _span(rng, lane, 7)
    room = set(product(rows, columns))
    if is_nonconvex:
        # Under half of each side, so that any corners may go and leave an L, T, S or cross.
        for down, right in rng.sample(list(product((1, -1), repeat=2)), rng.between(1, 3)):
            height = rng.between(1, (len(rows) - 1) // 2)
            width = rng.between(2, (len(columns) - 3) // 2)
            room -= set(product(rows[::down][:height], columns[::right][:width]))
    for _ in range(1 + len(room) // 50 if has_obstacles else 0):
        _add_obstacle(rng, room)
    return room


def _add_obstacle(rng: Rng, room: _Room) -> None:
    """A hole, or a block or a pillar if that is all that fits, with floor all round it."""
    sizes = [(3, rng.between(3, 6)), (2, rng.between(2, 4)), (1, 1)]
    for height, width in sizes[rng.below(2) :]:
        ringed = list(product(range(-1, height + 1), range(-1, width + 1)))
        fits = [(r, c) for r, c in sorted(room) if all((r + y, c + x) in room for y, x in ringed)]
        if fits:
            top, left = rng.choice(fits)
            room -= set(product(range(top, top + height), range(left, left + width)))
            return


def _draw_room(sheet: list[list[str]], room: _Room) -> None:
    around = {(r + y, c + x) for r, c in room for y in (-1, 0, 1) for x in (-1, 0, 1)}
    for row, column in around:
        lies = (row - 1, column) in room or (row + 1, column) in room
        stands = (row, column - 1) in room or (row, column + 1) in room
        wall = "+" if lies == stands else "-" if lies else "|"
        sheet[row][column] = "." if (row, column) in room else wall


def _choose_links(rng: Rng, sectors: list[_Point]) -> list[tuple[_Point, _Point]]:
    group = {sector: sector for sector in sectors}
    pairs = [((r, c), to) for r, c in sectors for to in ((r + 1, c), (r, c + 1)) if to in group]
    tree, spare = [], []
    for one, other in rng.sample(pairs, len(pairs)):
        if (old := group[one]) == (new := group[other]):
            spare.append((one, other))
        else:
            tree.append((one, other))
            group = {sector: new if its == old else its for sector, its in group.items()}
    return tree + spare[:1] + [link for link in spare[1:] if rng.below(100) < _LOOP_PERCENT]


def _passage(rng: Rng, first: _Room, second: _Room, axis: int, gutter: int) -> list[_Point]:
    """Out of `first` along `axis`, sideways in the gutter, and on into `second`."""
    start, end = max(spot[axis] for spot in first), min(spot[axis] for spot in second)
    out = rng.choice(sorted(spot[1 - axis] for spot in first if spot[axis] == start))
    into = rng.choice(sorted(spot[1 - axis] for spot in second if spot[axis] == end))
    points = [(along, out) for along in range(start + 1, gutter)]
    points += [(gutter, across) for across in range(min(out, into), max(out, into) + 1)]
    points += [(along, into) for along in range(gutter + 1, end)]
    return [(across, along) for along, across in points] if axis else points
