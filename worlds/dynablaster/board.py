"""The fixed geometry of every Dynablaster board."""

from functools import lru_cache

from worlds.contract.cells import Cell, Cells, blast, cells_of, members
from worlds.contract.rng import Rng

WIDTH, HEIGHT = 13, 11
STRIDE = WIDTH + 1


def cell_at(x: int, y: int) -> Cell:
    return y * STRIDE + x


BOARD = cells_of(cell_at(x, y) for y in range(HEIGHT) for x in range(WIDTH))
WALLS = cells_of(cell_at(x, y) for y in range(1, HEIGHT, 2) for x in range(1, WIDTH, 2))
FLOOR = BOARD & ~WALLS


def _in_each_corner(x: int, y: int) -> tuple[Cell, ...]:
    right, bottom = WIDTH - 1 - x, HEIGHT - 1 - y
    return cell_at(x, y), cell_at(right, bottom), cell_at(right, y), cell_at(x, bottom)


CORNERS = _in_each_corner(0, 0)
# Far enough to step round a wall, even from a bomb set in the corner itself.
_KEPT_CLEAR = cells_of(
    cell for x, y in ((0, 0), (0, 1), (1, 0), (2, 0), (2, 1)) for cell in _in_each_corner(x, y)
)
_BARRIER_SITES = members(FLOOR & ~_KEPT_CLEAR)


def scatter_barriers(rng: Rng, percent: int) -> Cells:
    return cells_of(rng.sample(_BARRIER_SITES, (len(_BARRIER_SITES) * percent + 50) // 100))


def fire_from(cell: Cell, reach: int, barriers: Cells) -> Cells:
    # Only the barriers in line matter, so all games share a small set of answers.
    return _fire(cell, reach, barriers & _fire(cell, reach, 0))


@lru_cache(maxsize=1 << 14)
def _fire(cell: Cell, reach: int, barriers: Cells) -> Cells:
    return blast(cell, reach, STRIDE, FLOOR, barriers)
