"""Finds the board on a client's screen and reads it back, whatever signs and colours it uses.

The thirty walls look alike and stand at even distances, which gives away where the board is and
how large a cell is. The first map then shows how barriers and empty cells look. No I/O.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from tickhall.games.dynablaster.check_client.board import POINTS, WALLS, Board, Point
from worlds.dynablaster.board import HEIGHT, WIDTH

Looks = Sequence[str]
_WIDEST_CELL, _TALLEST_CELL = 10, 4
_ROWS_OF_WALLS = {
    width: re.compile(rf"(?=(.{{{width}}})(?!\1)(?:.{{{width}}}\1){{4}})")
    for width in range(1, _WIDEST_CELL + 1)
}
_MOST_TRIED, _MOST_FOUND = 2000, 50  # A screen full of some pattern must not hold up the run.
_MOST_LOOKS = 2  # Of one kind of cell, as on a chessboard.
_MOST_LOOKS_IN_ALL = 10  # Enough for misplaced players. With more, it may be no board at all.
_FREE_EVEN_IF_MIRRORED = (WIDTH - 2, HEIGHT - 1)
_TERRAIN = "#%."


@dataclass(frozen=True)
class Grid:
    left: int
    top: int
    width: int
    height: int
    is_transposed: bool = False

    def look(self, screen: Looks, point: Point) -> str:
        x, y = point[::-1] if self.is_transposed else point
        left, top = self.left + x * self.width, self.top + y * self.height
        return "".join(row[left : left + self.width] for row in screen[top : top + self.height])

    def has_walls(self, screen: Looks) -> bool:
        wall = self.look(screen, WALLS[0])
        if not wall.strip() or any(self.look(screen, one) != wall for one in WALLS):
            return False
        return wall not in (self.look(screen, (2, 1)), self.look(screen, (1, 2)))  # Both are free.


@dataclass(frozen=True)
class Reading:
    """A board in our signs, with `?` for a cell that looks like no wall, barrier or empty one."""

    signs: dict[Point, str]
    wrong: list[Point]


@dataclass(frozen=True)
class Reader:
    grid: Grid
    looks: dict[str, set[str]]  # By our sign.

    @classmethod
    def learn(cls, grid: Grid, screen: Looks, board: Board) -> "Reader":
        return cls(grid, {s: {grid.look(screen, at) for at in board.where(s)} for s in _TERRAIN})

    @property
    def is_right(self) -> bool:
        return self.is_consistent and all(len(one) <= _MOST_LOOKS for one in self.looks.values())

    @property
    def is_consistent(self) -> bool:
        is_distinct = self.looks["."].isdisjoint(self.looks["%"] | self.looks["#"])
        return is_distinct and not self.grid.is_transposed

    @property
    def is_plain(self) -> bool:
        return len(set().union(*self.looks.values())) <= _MOST_LOOKS_IN_ALL

    def read(self, screen: Looks, board: Board, judged: set[Point]) -> Reading:
        """At the height that fits best, since a client may print each board under the last."""
        grids = (replace(self.grid, top=top) for top in range(len(screen)))
        found = [grid for grid in grids if self._has_outer_walls(grid, screen)] or [self.grid]
        readings = (self._read(grid, screen, board, judged) for grid in reversed(found))
        return min(readings, key=lambda one: len(one.wrong))

    def _has_outer_walls(self, grid: Grid, screen: Looks) -> bool:
        return all(grid.look(screen, one) in self.looks["#"] for one in (WALLS[0], WALLS[-1]))

    def _read(self, grid: Grid, screen: Looks, board: Board, judged: set[Point]) -> Reading:
        signs, wrong = {}, []
        for point in POINTS:
            look, sign = grid.look(screen, point), board.sign(point)
            alike = [one for one in _TERRAIN if look in self.looks[one]]
            if sign not in _TERRAIN:
                is_right = "." not in alike
            else:
                is_right = sign in alike or (not alike and board.is_threatened(point))
            signs[point] = sign if is_right else "".join(alike[-1:]) or "?"
            wrong += [point] * (not is_right and point in judged)
        return Reading(signs, wrong)


def find_readers(screen: Looks, board: Board) -> list[Reader]:
    """Where signs have gaps between them, several grids fit."""
    grids = (grid for grid in islice(_grids(screen), _MOST_TRIED) if grid.has_walls(screen))
    return [Reader.learn(grid, screen, board) for grid in islice(grids, _MOST_FOUND)]


def first_reading(reader: Reader, screen: Looks, board: Board) -> Reading:
    """For a map that is not right, each look is taken for what it most often stands for."""
    upright = replace(reader.grid, is_transposed=False)
    meanings: dict[str, list[str]] = {}
    for point in POINTS:
        meanings.setdefault(reader.grid.look(screen, point), []).append(board.sign(point))
    signs, floor = {}, reader.grid.look(screen, _FREE_EVEN_IF_MIRRORED)
    for point in POINTS:
        seen = meanings.get(look := upright.look(screen, point), ["?"])
        signs[point] = "." if look == floor else max(seen, key=seen.count)
    return Reading(signs, [point for point in POINTS if signs[point] != board.sign(point)])


def picture(signs: dict[Point, str]) -> str:
    return "\n".join("".join(signs[x, y] for x in range(WIDTH)) for y in range(HEIGHT))


def _grids(screen: Looks) -> Iterator[Grid]:
    """Those in which a row has five walls, as both an upright and a transposed board do."""
    for (y, row), (width, walls) in product(enumerate(screen), _ROWS_OF_WALLS.items()):
        for found in walls.finditer(row, width):
            x, wall = found.start(), found[1]
            for height in range(1, min(_TALLEST_CELL, y, (len(screen) - y - 1) // 8) + 1):
                if all(screen[y + step * height].startswith(wall, x) for step in (2, 4, 6, 8)):
                    grid = Grid(x - width, y - height, width, height)
                    yield from (grid, replace(grid, is_transposed=True))
