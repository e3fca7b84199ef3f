"""Sets of grid cells, held as the bits of one integer.

Cell `y * stride + x` is that bit. The stride is one more than the width, so a step off the side of
a row lands on a spare column, which is in no set, and never on the next row.
"""

from collections.abc import Iterable
from itertools import compress, count

Cell = int
Cells = int

_DIGITS_TO_BITS = bytes.maketrans(b"01", b"\0\1")


def cells_of(cells: Iterable[Cell]) -> Cells:
    result = 0
    for cell in cells:
        result |= 1 << cell
    return result


def members(cells: Cells) -> list[Cell]:
    """The cells of a set, in reading order."""
    if cells.bit_count() * 8 > cells.bit_length():  # So many that reading every bit is quicker.
        return list(compress(count(), f"{cells:b}".encode()[::-1].translate(_DIGITS_TO_BITS)))
    found = []
    while cells:
        last = cells.bit_length() - 1
        found.append(last)
        cells ^= 1 << last
    found.reverse()
    return found


def holds(cells: Cells, cell: Cell) -> bool:
    return cell >= 0 and cells >> cell & 1 == 1


def beside(cells: Cells, stride: int) -> Cells:
    """All that is one step up, down, left or right. The caller masks it with the floor."""
    pairs = cells | cells << stride - 1  # So that each shift below makes two of the four steps.
    return pairs << 1 | pairs >> stride


def blast(centre: Cell, reach: int, stride: int, floor: Cells, barriers: Cells = 0) -> Cells:
    """The cross of fire from `centre`. An arm keeps to the floor and ends on the first barrier."""
    fire = 1 << centre
    for step in (-stride, -1, 1, stride):
        cell = centre
        for _ in range(reach):
            cell += step
            if cell < 0 or not floor >> cell & 1:
                break
            fire |= 1 << cell
            if barriers and barriers >> cell & 1:
                break
    return fire
