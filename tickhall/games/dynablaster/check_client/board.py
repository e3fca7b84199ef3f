"""The board that the checker makes up, and its frames. No I/O."""

from itertools import product
from random import Random
from typing import Any

from worlds.dynablaster.board import HEIGHT, WIDTH

Point = tuple[int, int]
Thing = dict[str, Any]
Changes = dict[Point, list[Thing]]
POINTS = [(x, y) for y, x in product(range(HEIGHT), range(WIDTH))]
WALLS = [(x, y) for x, y in POINTS if x % 2 and y % 2]
OWN_ID = "1"
_CORNERS = [(0, 0), (WIDTH - 1, 0), (0, HEIGHT - 1), (WIDTH - 1, HEIGHT - 1)]
_SIGNS = {"Wall": "#", "Barrier": "%", "Bomb": "o", "Fire": "*", "Player": "@", "AIPlayer": "&"}
_BARRIER_SHARE = 0.5


def thing(kind: str, state: str = "LIVE", **fields: object) -> Thing:
    return {"type": kind, "state": state, **fields}


def player(seat: str, state: str = "LIVE", score: int = 0) -> Thing:
    kind = "Player" if seat == OWN_ID else "AIPlayer"
    return thing(kind, state, id=seat, bombCount=1, score=score)


def frame(changes: Changes) -> dict[str, Any]:
    cells = ({"point": {"x": x, "y": y}, "objects": things} for (x, y), things in changes.items())
    return {"objects": list(cells)}


class Board:
    def __init__(self, random: Random) -> None:
        self._random = random
        self.cells: Changes = {}
        self.deal()

    def deal(self) -> None:
        """A new map. The player at (2, 2) could take any step, in case its client checks."""
        places = [(2, 2), *_CORNERS[1:]]
        for x, y in POINTS:
            is_open = any(abs(x - a) + abs(y - b) <= 2 for a, b in places)
            has_barrier = not is_open and self._random.random() < _BARRIER_SHARE
            self.cells[x, y] = [thing("Barrier")] * has_barrier
        self.cells |= {point: [thing("Wall")] for point in WALLS}
        self.cells |= {point: [player(str(seat))] for seat, point in enumerate(places, 1)}

    def sign(self, point: Point) -> str:
        return _SIGNS[self.cells[point][-1]["type"]] if self.cells[point] else "."

    def where(self, sign: str) -> list[Point]:
        return [point for point in POINTS if self.sign(point) == sign]

    def any(self, sign: str) -> Point:
        return self._random.choice(self.where(sign))

    def step(self, start: Point) -> Changes:
        """Moves whoever is there to a free neighbouring cell."""
        x, y = start
        free = [to for to in self.where(".") if abs(to[0] - x) + abs(to[1] - y) == 1]
        return {start: [], self._random.choice(free): self.cells[start]}

    def is_threatened(self, point: Point) -> bool:
        """A client may mark the cells that a bomb is going to burn."""
        x, y = point
        return any((x == a or y == b) and abs(x - a) + abs(y - b) <= 3 for a, b in self.where("o"))
