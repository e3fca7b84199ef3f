"""Compares players' and the spectator's displays with the model. No I/O."""

from collections import defaultdict
from collections.abc import Iterable

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Cells
from tickhall.games.nuggets.check_server.model import Model
from tickhall.games.nuggets.sightlines import Point

Faults = dict[Rule, Cells]  # For each rule that is broken, what those cells should show.


class View:
    """What one player has seen so far."""

    def __init__(self, letter: str, model: Model, plays_cs50: bool) -> None:
        self._letter, self._model, self._map = letter, model, model.map
        self._keeps_floor = plays_cs50
        self._floor_rule = rules.FLOOR_STAYS if plays_cs50 else rules.FLOOR_GOES
        self._visited: dict[Point, None] = {}  # In order, since the latest explain the most.
        self._known: set[Point] = set()
        self._areas_seen: set[frozenset[Point]] = set()

    def visit(self, places: Iterable[Point]) -> None:
        self._visited.update(dict.fromkeys(places))

    def faults(self, cells: Cells) -> Faults:
        eye = self._model.places[self._letter]
        self.visit([eye])
        truth = self._map.signs | self._model.occupants() | {eye: "@"}
        faults: Faults = defaultdict(dict)
        if (selves := [point for point, sign in cells.items() if sign == "@"]) != [eye]:
            return {rules.SELF: {point: truth.get(point, " ") for point in (*selves, eye)}}
        plain = self._map.plain_view(eye)
        for point in plain:
            if cells.get(point) != truth[point] and not self._was_under_gold(point, cells):
                is_missing = cells.get(point, " ") in (" ", self._map.signs.get(point))
                faults[rules.VISIBLE if is_missing else rules.TRUTH][point] = truth[point]
        for point in cells.keys() - plain:
            if fault := self._fault_in(point, cells[point], truth.get(point, " "), eye):
                faults[fault[0]][point] = fault[1]
        for point in self._known - cells.keys() - plain:
            if point not in self._map.floor:
                faults[rules.MEMORY][point] = self._map.signs[point]
            elif self._keeps_floor:
                faults[rules.FLOOR_STAYS][point] = "."
        return dict(faults)

    def _was_under_gold(self, point: Point, cells: Cells) -> bool:
        """Whether a passage has come out from under a pile, which is a fault of another kind."""
        return point in self._model.first_piles and cells.get(point) == "#"

    def _fault_in(self, point: Point, sign: str, truth: str, eye: Point) -> tuple[Rule, str] | None:
        """Of a cell that is shown, and is not in plain view."""
        terrain, is_known = self._map.signs.get(point, " "), point in self._known
        if sign == "*" or sign.isupper():
            if self._map.is_hidden(eye, point):
                is_kept = is_known and (terrain != "." or self._keeps_floor)
                return rules.HIDDEN, terrain if is_kept else " "
            return None if sign == truth else (rules.TRUTH, truth)
        if sign != terrain:  # What lies under a pile is only a guess.
            return None if point in self._model.first_piles else (rules.TRUTH, truth)
        if not (is_known or self._may_have_seen(point)):
            return rules.UNSEEN, " "
        if sign == "." and not self._keeps_floor and self._map.is_hidden(eye, point):
            return rules.FLOOR_GOES, " "
        return None

    def _may_have_seen(self, point: Point) -> bool:
        if self._was_in_sight(point):
            return True
        # Seeing part of a room or a passage may be read as learning the whole of its outline.
        for area in () if point in self._map.floor else self._map.areas_beside(point):
            if area in self._areas_seen or any(map(self._was_in_sight, area)):
                self._areas_seen.add(area)
                return True
        return False

    def _was_in_sight(self, point: Point) -> bool:
        return not all(self._map.is_hidden(eye, point) for eye in reversed(self._visited))

    def remember(self, cells: Cells, faults: Faults) -> list[Rule]:
        """Returns the rules that this display could have broken."""
        if rules.SELF in faults:
            return [rules.SELF]
        eye, tried = self._model.places[self._letter], [rules.SELF, rules.TRUTH, rules.VISIBLE]
        occupants = self._model.occupants().keys() - self._map.plain_view(eye)
        past = self._known - self._map.plain_view(eye)
        for rule, points in (
            (rules.HIDDEN, occupants),
            (rules.UNSEEN, self._map.floor - self._known),
            (rules.MEMORY, past - self._map.floor),
            (self._floor_rule, past & self._map.floor),
        ):
            if rule in faults or any(self._map.is_hidden(eye, point) for point in points):
                tried.append(rule)
        self._known |= {point for point, _ in cells.items() & self._map.signs.items()}
        return tried


def spectator_faults(cells: Cells, model: Model, departed: Iterable[str]) -> Faults:
    truth, faults = model.map.signs | model.occupants(), defaultdict[Rule, Cells](dict)
    for point, _ in truth.items() ^ cells.items():
        rule, sign = rules.OVERVIEW, cells.get(point, " ")
        if sign in departed:
            rule = rules.LEAVE
        elif point in model.first_piles and truth[point] == ".":
            rule = {"*": rules.COLLECT, "#": rules.PLACED}.get(sign, rule)
        faults[rule][point] = truth.get(point, " ")
    return dict(faults)
