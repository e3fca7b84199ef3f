"""The map, as learned from a spectator's display."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from tickhall.games.nuggets.sightlines import BOUNDARIES, Point, is_hidden, plain_view

STEPS: dict[str, Point] = {
    "h": (-1, 0),
    "l": (1, 0),
    "k": (0, -1),
    "j": (0, 1),
    "y": (-1, -1),
    "u": (1, -1),
    "b": (-1, 1),
    "n": (1, 1),
}
STRAIGHT = "hlkj"


def moved(point: Point, key: str) -> Point:
    step_x, step_y = STEPS[key.lower()]
    return point[0] + step_x, point[1] + step_y


def around(point: Point, keys: Iterable[str] = STEPS) -> list[Point]:
    return [moved(point, key) for key in keys]


def groups(points: Iterable[Point], keys: Iterable[str] = STEPS) -> Iterator[frozenset[Point]]:
    """The sets of those that these moves join."""
    left = set(points)
    while left:
        group = [left.pop()]
        for point in group:
            group += (joined := left.intersection(around(point, keys)))
            left -= joined
        yield frozenset(group)


class GameMap:
    def __init__(self, display: Sequence[str]) -> None:
        self.rows = [re.sub(r"[^ \-|+#]", ".", row) for row in display]
        self.signs = {
            (x, y): sign
            for y, row in enumerate(self.rows)
            for x, sign in enumerate(row)
            if sign != " "
        }
        self.floor, self.passages = self._all("."), self._all("#")
        self.doors = set(filter(self._is_doorway, self.passages))
        # The protocol's own picture draws doors with the sign that its legend gives to corners.
        self.corner_doors = set() if self.doors else set(filter(self._is_doorway, self._all("+")))
        self.doors |= self.corner_doors
        self.passages |= self.corner_doors
        self.spots = self.floor | self.passages
        self._sight_rows = [
            "".join("#" if (x, y) in self.corner_doors else sign for x, sign in enumerate(row))
            for y, row in enumerate(self.rows)
        ]
        areas = (*groups(self.floor), *groups(self.passages))
        self._areas = {point: area for area in areas for point in area}
        self.plain_view = cache(self._plain_view)
        self.is_hidden = cache(self._is_hidden)

    def _all(self, sign: str) -> set[Point]:
        return {point for point, one in self.signs.items() if one == sign}

    def _is_doorway(self, point: Point) -> bool:
        """Whether it lies in a boundary, between a room and a passage."""
        left, right, up, down = (self.signs.get(one, " ") for one in around(point, STRAIGHT))
        return any(
            set(through) == {".", "#"} and set(sides) <= BOUNDARIES
            for through, sides in (((left, right), (up, down)), ((up, down), (left, right)))
        )

    def _plain_view(self, eye: Point) -> set[Point]:
        return plain_view(self._sight_rows, eye)

    def _is_hidden(self, eye: Point, target: Point) -> bool:
        return is_hidden(self._sight_rows, eye, target)

    def areas_beside(self, point: Point) -> set[frozenset[Point]]:
        """The rooms that a boundary or a door belongs to, and the passage that it is part of."""
        points = [point, *self.floor.intersection(around(point))]
        return {self._areas[one] for one in points if one in self._areas}

    def is_outside(self, point: Point) -> bool:
        return not (0 <= point[1] < len(self.rows) and 0 <= point[0] < max(map(len, self.rows)))


def drawn_over(rows: Sequence[str], signs: dict[Point, str]) -> str:
    """The text of a board with these signs put on it."""
    lines = list(rows)
    for (x, y), sign in signs.items():
        lines += [""] * (y + 1 - len(lines))
        lines[y] = lines[y][:x].ljust(x) + sign + lines[y][x + 1 :]
    return "".join(f"{line}\n" for line in lines)
