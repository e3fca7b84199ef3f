"""Where the gold and the players should be, and what a key should do to them. No I/O."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Cells
from tickhall.games.nuggets.check_server.game_map import GameMap, drawn_over, moved
from tickhall.games.nuggets.sightlines import Point


@dataclass(frozen=True)
class Move:
    rule: Rule  # The one that decides where it ends.
    path: list[Point]  # From the start to the farthest end.
    ends: list[Point]  # More than one where a run may or may not take a passage for a door.


class Model:
    def __init__(self, rows: Sequence[str], cells: Cells, plays_cs50: bool) -> None:
        self.map, self._plays_cs50 = GameMap(rows), plays_cs50
        self.piles = {point for point, sign in cells.items() if sign == "*"}
        self.first_piles = frozenset(self.piles)
        self.places: dict[str, Point] = {}  # By letter.

    def occupants(self) -> Cells:
        return dict.fromkeys(self.piles, "*") | {at: letter for letter, at in self.places.items()}

    def board(self) -> str:
        return drawn_over(self.map.rows, self.occupants())

    def predict(self, letter: str, key: str, start: Point | None = None) -> Move:
        start = start or self.places[letter]
        others = {place for one, place in self.places.items() if one != letter}
        if key.isupper():
            return self._predict_run(start, key, others)
        if (target := moved(start, key)) not in self.map.spots:
            return Move(rules.BLOCKED, [start], [start])
        if target in others and not self._plays_cs50:
            return Move(rules.BUMP, [start], [start])
        return Move(rules.SWAP if target in others else rules.STEP, [start, target], [target])

    def _predict_run(self, start: Point, key: str, others: set[Point]) -> Move:
        path, rule, free = [start], rules.RUN, self.map.spots - others
        while (ahead := moved(path[-1], key)) in free:
            if path[-1] != start and (path[-1] in self.piles or path[-1] in self.map.doors):
                rule = rules.RUN_GOES_ON if self._plays_cs50 else rules.RUN_STOPS
                if not self._plays_cs50:
                    break
            path.append(ahead)
        passages = [] if self._plays_cs50 else [p for p in path[1:-1] if p in self.map.passages]
        return Move(rule, path, [*passages, path[-1]])

    def apply(self, letter: str, path: Sequence[Point]) -> int:
        """Returns the number of piles taken."""
        for other, place in self.places.items():
            if place == path[-1]:
                self.places[other] = path[0]
        self.places[letter] = path[-1]
        self.piles -= (taken := self.piles.intersection(path[1:]))
        return len(taken)

    def adopt(self, cells: Cells) -> int:
        """Takes the server's word after a wrong move. Returns the number of piles that went."""
        self.places |= {sign: point for point, sign in cells.items() if sign in self.places}
        self.piles -= (taken := {pile for pile in self.piles if cells.get(pile) != "*"})
        return len(taken)

    def routes(self, letter: str, keys: str, *, over_gold: bool) -> Iterator[tuple[Point, str]]:
        """Each place that the player can walk to with these keys, and how, nearest first."""
        free = self.map.spots - set(self.places.values()) - (set() if over_gold else self.piles)
        reached = deque([(self.places[letter], "")])
        while reached:
            place, route = reached.popleft()
            yield place, route
            for key in keys:
                if (ahead := moved(place, key)) in free:
                    free.remove(ahead)
                    reached.append((ahead, route + key))
