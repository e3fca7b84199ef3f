"""Lists all that is wrong with a map. An error stops it from being played; a warning does not."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_uppercase

from msgspec import Struct

from worlds.contract.cells import Cell
from worlds.contract.maptext import BadMap, split_rows, strange_characters
from worlds.nuggets.drawing import SIGNS, STRAYS, square_off, to_legend
from worlds.nuggets.piles import fewest_piles, shortage
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import DIRECTIONS, MAX_DISPLAY_BYTES, parts_of

_Finding = tuple[Cell, str]


class MapFinding(Struct, frozen=True):
    is_error: bool
    row: int
    column: int
    reason: str


@lru_cache(maxsize=4)  # With `strict_map`, each new game asks again.
def check_map(text: str, settings: NuggetsSettings) -> Sequence[MapFinding]:
    """Errors first, and each kind in reading order."""
    return sorted(
        _problems(text, settings), key=lambda one: (not one.is_error, one.row, one.column)
    )


def _problems(text: str, settings: NuggetsSettings) -> Iterator[MapFinding]:
    rows = split_rows(text)
    if not any(rows):
        yield MapFinding(True, 0, 0, "the map is empty")
        return
    yield from map(_error, strange_characters(rows, SIGNS))
    for number, row in enumerate(rows):
        for found in re.finditer(f"[{STRAYS}]+", row):
            reason = f"{found[0]!r} is ignored: the game places players and gold itself"
            yield MapFinding(False, number, found.start(), reason)
    try:
        # An unknown character counts as a boundary, so that the other checks can go on.
        rows = square_off(
            [re.sub(f"[^{re.escape(SIGNS)}]", "+", row) for row in rows], MAX_DISPLAY_BYTES
        )
    except BadMap as fault:
        yield _error(fault)
        return
    survey = _Survey(to_legend(rows), settings)
    for is_error, findings in ((True, survey.errors()), (False, survey.warnings())):
        for cell, reason in findings:
            yield MapFinding(is_error, *divmod(cell, survey.stride), reason)


def _error(fault: BadMap) -> MapFinding:
    return MapFinding(True, fault.row, fault.column, fault.fault)


class _Survey:
    def __init__(self, rows: list[str], settings: NuggetsSettings) -> None:
        self._settings = settings
        self.stride = stride = len(rows[0]) + 1
        self._at = {cell: sign for cell, sign in enumerate("\n".join(rows)) if sign not in " \n"}
        self._floor = {cell for cell, sign in self._at.items() if sign == "."}
        self._passages = {cell for cell, sign in self._at.items() if sign == "#"}
        self._spots = self._floor | self._passages
        self._straight = (-1, 1, -stride, stride)
        self._steps = [down * stride + right for down, right in DIRECTIONS.values()]
        self._parts = parts_of(self._spots, self._steps)

    def errors(self) -> Iterator[_Finding]:
        if not self._floor:
            yield 0, "the map has no room"
        elif reason := shortage(self._settings, len(self._floor)):
            yield 0, reason
        for part in self._parts[1:]:
            yield min(part), f"this spot cannot be reached from the rest ({len(part)} such here)"

    def warnings(self) -> Iterator[_Finding]:
        if 0 < (seats := len(self._floor) - fewest_piles(self._settings)) < len(ascii_uppercase):
            yield 0, f"there are room spots for only {seats} of {len(ascii_uppercase)} players"
        for whole in self._parts:
            for part in parts_of(whole, self._straight)[1:]:
                yield min(part), "this part is joined to the rest only diagonally"
        unwalled = (
            cell
            for cell in self._floor
            if any(cell + step not in self._at for step in self._straight)
        )
        for stretch in parts_of(unwalled, self._steps):
            yield min(stretch), f"this floor has no wall beside it ({len(stretch)} such here)"
        for cell in self._passages:
            near = [cell + step for step in self._steps if cell + step in self._spots]
            if len(parts_of(near, self._straight)) == 1 and self._count_beside(cell) == 1:
                yield cell, "this passage leads nowhere"
        wide = (
            cell
            for cell in self._passages
            if {cell + 1, cell + self.stride, cell + self.stride + 1} <= self._passages
        )
        for stretch in parts_of(wide, self._steps):
            yield min(stretch), "this passage is more than one spot wide"

    def _count_beside(self, cell: Cell) -> int:
        return sum(cell + step in self._spots for step in self._straight)
