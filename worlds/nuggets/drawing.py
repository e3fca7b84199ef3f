"""Turns a map as someone drew it into the legend's characters.

Maps come in two styles. The legend's has `.` floors, `#` doors and `+` corners. The picture style
has blank floors, `+` doors and `-` corners. Either may have players and gold drawn in.
"""

import re
from collections.abc import Callable, Iterable
from string import ascii_uppercase

from worlds.contract.maptext import BadMap, read_rows

STRAYS = "@*" + ascii_uppercase
_WALLS = "-|+"
SIGNS = " .#" + _WALLS + STRAYS


def read_drawing(text: str, max_bytes: int) -> list[str]:
    """The drawing's rows at equal width, if they fit `max_bytes` with a newline after each."""
    return square_off(read_rows(text, SIGNS), max_bytes)


def square_off(rows: list[str], max_bytes: int) -> list[str]:
    width = max(map(len, rows))
    if (size := len(rows) * (width + 1)) > max_bytes:
        reason = f"{len(rows)} rows of {width} need {size} bytes; a datagram holds {max_bytes}"
        raise BadMap(reason, max_bytes // (width + 1), max_bytes % (width + 1))
    return [row.ljust(width) for row in rows]


def to_legend(rows: list[str]) -> list[str]:
    sheet = _Sheet(rows)
    sheet.clear_strays()
    if sheet.is_picture():
        sheet.fill_rooms()
        sheet.mark_corners()
    return sheet.rows()


def flood(start: int, steps: Iterable[int], belongs: Callable[[int], bool]) -> set[int]:
    region, edge = {start}, [start]
    while edge:
        cell = edge.pop()
        for step in steps:
            if (other := cell + step) not in region and belongs(other):
                region.add(other)
                edge.append(other)
    return region


class _Sheet:
    """The drawing inside a frame of newlines, so that every gridpoint has neighbours."""

    def __init__(self, rows: list[str]) -> None:
        self._stride = stride = len(rows[0]) + 1
        self._steps = (-1, 1, -stride, stride)
        frame = "\n" * 2 * stride
        self._at = list(frame + "\n".join(rows) + "\n" + frame)

    def rows(self) -> list[str]:
        return "".join(self._at).strip("\n").split("\n")

    def _find(self, characters: str) -> list[int]:
        return [hit.start() for hit in re.finditer(f"[{re.escape(characters)}]", "".join(self._at))]

    def _around(self, cell: int) -> str:
        """Left, right, above, below."""
        return "".join(self._at[cell + step] for step in self._steps)

    def clear_strays(self) -> None:
        for cell in self._find(STRAYS):
            around = self._around(cell)
            in_passage = "#" in around and (around.count(".") < 2 or self._is_in_wall(cell))
            self._at[cell] = "#" if in_passage and around.count("#") >= around.count(".") else "."

    def is_picture(self) -> bool:
        if "." not in self._at:
            return True
        if any("." in self._around(cell) for cell in self._find("#")):
            return False
        corners = (self._around(cell) for cell in self._find("+"))
        return "-" in self._at and not any("-" in one[:2] and "|" in one[2:] for one in corners)

    def _is_in_wall(self, cell: int) -> bool:
        left, right, above, below = (character in _WALLS for character in self._around(cell))
        return (left and right) or (above and below)

    def fill_rooms(self) -> None:
        """A walled blank is a room if it has a door or some floor; otherwise it is a hole."""
        enclosures = self._enclosures()
        inside = set().union(*enclosures)
        doors = {
            cell + step: cell
            for cell in inside
            for step in self._steps
            if self._at[cell + step] in "+#"
            and self._is_in_wall(cell + step)
            and (self._at[cell + 2 * step] in "+#" or cell + 2 * step in inside)
        }
        marked = {udp_address + step for udp_address in doors for step in self._steps}.union(
            self._find(".")
        )
        rooms = [room for room in enclosures if room & marked]
        for room in rooms or sorted(enclosures, key=len)[-1:]:
            for cell in room:
                self._at[cell] = "."
        for cell in doors:
            self._at[cell] = "#"

    def _enclosures(self) -> list[set[int]]:
        found = []
        unseen = set(blanks := self._find(" ."))
        for start in blanks:
            if start in unseen:
                region = flood(start, self._steps, unseen.__contains__)
                unseen -= region
                rim = {cell + step for cell in region for step in self._steps} - region
                if all(self._holds_in(cell) for cell in rim):
                    found.append(region)
        return found

    def _holds_in(self, cell: int) -> bool:
        return self._at[cell] in _WALLS or (self._at[cell] == "#" and self._is_in_wall(cell))

    def mark_corners(self) -> None:
        for cell in self._find("-"):
            for other in (cell - self._stride, cell + self._stride):
                side_door = self._at[other] == "#" and "." in self._around(other)[:2]
                if self._at[other] == "|" or side_door:
                    self._at[cell] = "+"
