"""The bounds that every reasonable reading of "line of sight" keeps to.

The protocol does not say what a line that grazes a corner sees. So a cell counts as hidden only
behind an unbroken boundary, and as in plain view only across open floor. All else is left open.
"""

from collections.abc import Sequence

Point = tuple[int, int]  # (x, y)
BOUNDARIES = frozenset("-|+")


def is_hidden(rows: Sequence[str], eye: Point, target: Point) -> bool:
    """`rows` may be a player's own display: a blank or a missing cell blocks nothing."""
    return _is_behind_a_wall(rows, eye, target, False) or _is_behind_a_wall(
        rows, eye[::-1], target[::-1], True
    )


def _is_behind_a_wall(rows: Sequence[str], eye: Point, target: Point, is_turned: bool) -> bool:
    """Whether the line crosses a column where a boundary extends a whole cell to either side."""
    (eye_x, eye_y), (target_x, target_y) = eye, target
    run, rise = target_x - eye_x, target_y - eye_y
    for x in range(min(eye_x, target_x) + 1, max(eye_x, target_x)):
        steps, rest = divmod((x - eye_x) * rise, run)
        y = eye_y + steps
        wall = range(y - 1, y + 3) if rest else range(y - 1, y + 2) if rise else (y,)
        if all(_at(rows, *((one, x) if is_turned else (x, one))) in BOUNDARIES for one in wall):
            return True
    return False


def is_in_plain_view(rows: Sequence[str], eye: Point, target: Point) -> bool:
    """Whether nothing but room floor lies in the rectangle between the two. `rows` is the map."""
    (left, right), (top, bottom) = (sorted(pair) for pair in zip(eye, target, strict=True))
    return all(
        _at(rows, x, y) == "." or (x, y) == target
        for y in range(top, bottom + 1)
        for x in range(left, right + 1)
    )


def _at(rows: Sequence[str], x: int, y: int) -> str:
    return rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else " "
