"""A board as the checker sees it. It shares nothing with our own rules, which it may judge."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

WIDTH, HEIGHT, REACH = 13, 11, 3
Point = tuple[int, int]
POINTS = frozenset((x, y) for x in range(WIDTH) for y in range(HEIGHT))
WALLS = frozenset((x, y) for x, y in POINTS if x % 2 and y % 2)
CORNERS = ((0, 0), (WIDTH - 1, 0), (0, HEIGHT - 1), (WIDTH - 1, HEIGHT - 1))
MOVES = {"ACT_LEFT": (-1, 0), "ACT_RIGHT": (1, 0), "ACT_UP": (0, -1), "ACT_DOWN": (0, 1)}
# By type, how it is drawn when LIVE and when DEAD. A cell shows the first that it has.
SIGNS = {"Player": "Pp", "AIPlayer": "Aa", "Bomb": "Oo", "Fire": "*", "Barrier": "+", "Wall": "#"}


class Thing(Struct, frozen=True, rename="camel", omit_defaults=True, gc=False):
    type: str
    state: str
    id: str | int | None = None
    owner: str | int | None = None
    score: int | float | None = None
    bomb_count: int | float | None = None

    @property
    def is_live(self) -> bool:
        return self.state == "LIVE"

    @property
    def is_player(self) -> bool:
        return self.type in ("Player", "AIPlayer")

    @property
    def who(self) -> str:
        """A player's id, or the owner of a bomb or a fire."""
        return str(self.id if self.is_player else self.owner)


Cells = Mapping[Point, frozenset[Thing]]
EMPTY: frozenset[Thing] = frozenset()


def beside(point: Point, move: str, cells: int = 1) -> Point:
    return point[0] + MOVES[move][0] * cells, point[1] + MOVES[move][1] * cells


def distance(a: Point, b: Point) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def in_reach(bomb: Point, point: Point) -> bool:
    """Whatever stands between them."""
    return (bomb[0] == point[0] or bomb[1] == point[1]) and distance(bomb, point) <= REACH


class Board:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.walls: set[Point] = set()
        self.barriers: set[Point] = set()
        self.bombs: dict[Point, Thing] = {}
        self.fire: set[tuple[Point, str]] = set()  # With its owner.
        self.players: dict[str, tuple[Point, Thing]] = {}
        for point, things in cells.items():
            for thing in things:
                match thing.type:
                    case "Wall":
                        self.walls.add(point)
                    case "Barrier":
                        self.barriers.add(point)
                    case "Bomb":
                        self.bombs[point] = thing
                    case "Fire":
                        self.fire.add((point, thing.who))
                    case _:
                        self.players[thing.who] = point, thing
        self.burning = {point for point, _ in self.fire}

    def is_free(self, point: Point) -> bool:
        return point in POINTS and not self.cells.get(point)

    def obstacle(self, point: Point) -> str | None:
        if point not in POINTS:
            return "the edge"
        return "a wall" if point in self.walls else "a barrier" if point in self.barriers else None

    def live_bombs(self, who: str) -> list[Point]:
        return [at for at, bomb in self.bombs.items() if bomb.who == who and bomb.is_live]

    def has_nothing_out(self, who: str) -> bool:
        """If so, its bombs are all back, on any reading of when they return."""
        owners = [bomb.who for bomb in self.bombs.values()] + [owner for _, owner in self.fire]
        return who not in owners

    def routes(
        self, start: Point, may_enter: Callable[[Point], bool] = lambda _: True
    ) -> Iterator[tuple[Point, list[str]]]:
        """Each cell that can be walked to, nearest first, with the moves to it."""
        waiting, seen = deque[tuple[Point, list[str]]]([(start, [])]), {start}
        while waiting:
            yield (found := waiting.popleft())
            for move in MOVES:
                point = beside(found[0], move)
                if point not in seen and self.is_free(point) and may_enter(point):
                    seen.add(point)
                    waiting.append((point, [*found[1], move]))

    def picture(self, changes: Mapping[Point, str] | None = None) -> str:
        """`changes` are signs to draw in place of some cells' own."""
        signs = {point: _sign(things) for point, things in self.cells.items()} | {**(changes or {})}
        rows = ("".join(signs.get((x, y), ".") for x in range(WIDTH)) for y in range(HEIGHT))
        return "\n".join(rows)


def _sign(things: frozenset[Thing]) -> str:
    for kind, signs in SIGNS.items():
        if states := [thing.is_live for thing in things if thing.type == kind]:
            return signs[0 if any(states) else -1]
    return "."
