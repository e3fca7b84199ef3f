"""The bounds that every reasonable reading of "line of sight" keeps to.

The protocol does not say what a line that grazes a corner sees. So a cell counts as hidden only
if all of it is, and as in plain view only across open floor. All else is left open.
"""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

Point = tuple[int, int]  # (x, y)
BOUNDARIES = frozenset("-|+")
_MIDDLE_AND_CORNERS = ((0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))  # In half cells.


def is_hidden(rows: Sequence[str], eye: Point, target: Point) -> bool:
    """Whether a boundary crosses the lines to the target's middle and to all its corners.

    `rows` may be a player's own display: a blank or a missing cell blocks nothing.
    """
    return all(
        _crosses_a_column(rows, eye, target, aim, False)
        or _crosses_a_column(rows, eye[::-1], target[::-1], aim[::-1], True)
        for aim in _MIDDLE_AND_CORNERS
    )


def _crosses_a_column(
    rows: Sequence[str], eye: Point, target: Point, aim: Point, is_turned: bool
) -> bool:
    """Whether the line meets a boundary, or passes between two, in a column on its way."""
    (eye_x, eye_y), (target_x, target_y) = eye, target
    run, rise = 2 * (target_x - eye_x) + aim[0], 2 * (target_y - eye_y) + aim[1]
    for x in range(min(eye_x, target_x) + 1, max(eye_x, target_x)):
        steps, rest = divmod((x - eye_x) * rise, run)
        above, below = eye_y + steps, eye_y + steps + bool(rest)
        first, second = ((above, x), (below, x)) if is_turned else ((x, above), (x, below))
        if _at(rows, *first) in BOUNDARIES and _at(rows, *second) in BOUNDARIES:
            return True
    return False


def plain_view(rows: Sequence[str], eye: Point) -> set[Point]:
    """The floor with only floor in the rectangle up to the eye, and what lies straight ahead."""
    (eye_x, eye_y), seen = eye, {eye}
    for step_x, step_y in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        x, y = eye_x + step_x, eye_y + step_y
        while _at(rows, *eye) == _at(rows, x, y) == ".":
            x, y = x + step_x, y + step_y
        if _at(rows, x, y) in ".#" or (_at(rows, *eye) == "." and _at(rows, x, y) != " "):
            seen.add((x, y))
    for step_x, step_y in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        y, reach = eye_y, max(map(len, rows))
        while reach:
            floor = (eye_x + step_x * n for n in range(reach))
            line = [(x, y) for x in takewhile(partial(_is_floor, rows, y), floor)]
            seen.update(line)
            y, reach = y + step_y, len(line)
    return seen


def _is_floor(rows: Sequence[str], y: int, x: int) -> bool:
    return _at(rows, x, y) == "."


def _at(rows: Sequence[str], x: int, y: int) -> str:
    return rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else " "
