"""The fixed geometry of every Dynablaster board."""

from functools import cache

from worlds.contract.cells import Cell, Cells, beside, blast, cells_of, members
from worlds.contract.rng import Rng

WIDTH, HEIGHT = 13, 11
STRIDE = WIDTH + 1


def cell_at(x: int, y: int) -> Cell:
    return y * STRIDE + x


BOARD = cells_of(cell_at(x, y) for y in range(HEIGHT) for x in range(WIDTH))
WALLS = cells_of(cell_at(x, y) for y in range(1, HEIGHT, 2) for x in range(1, WIDTH, 2))
FLOOR = BOARD & ~WALLS
FLOOR_CELLS = frozenset(members(FLOOR))

# By cell, as looking a set up is quicker than making it.
ONLY = tuple(1 << cell for cell in range(STRIDE * HEIGHT))
BESIDE = tuple(beside(only, STRIDE) & FLOOR for only in ONLY)
WITHIN_A_STEP = tuple(members(only | around) for only, around in zip(ONLY, BESIDE, strict=True))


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
    """The same as `blast`, but it cuts each arm short at once."""
    fire, up, left, right, down = _crosses(reach)[cell]
    if barriers := barriers & fire:
        if met := barriers & up:
            fire ^= up & _BEFORE[met.bit_length() - 1]
        if met := barriers & left:
            fire ^= left & _BEFORE[met.bit_length() - 1]
        if met := barriers & right:
            fire ^= right & (met ^ -met)  # That is all after the first.
        if met := barriers & down:
            fire ^= down & (met ^ -met)
    return fire


_BEFORE = tuple(only - 1 for only in ONLY)


@cache
def _crosses(reach: int) -> list[tuple[Cells, Cells, Cells, Cells, Cells]]:
    """By cell, its fire on a board with no barriers: the whole, and each arm."""
    crosses = []
    for cell, only in enumerate(ONLY):
        fire = blast(cell, reach, STRIDE, FLOOR)
        row = (1 << WIDTH) - 1 << cell - cell % STRIDE
        before, after = fire & only - 1, fire & -2 * only
        crosses.append((fire, before & ~row, before & row, after & row, after & ~row))
    return crosses
