"""Follows one Nuggets player's datagrams, and objects to any that break the rules. No I/O.

Datagrams may be lost, doubled or reordered, so no check here depends on which others came, or when.
"""

import re
from bisect import bisect_left

from tickhall.games.nuggets.sightlines import is_hidden
from tickhall.load.player import Violation

_LETTERS = bytes(range(ord("A"), ord("Z") + 1))
_SIGNS = b" -|+.#*@\n" + _LETTERS
_LARGEST_PILE = 9  # In the original dialect.
_LARGEST_GRID = 1 << 17  # Twice what a datagram holds, for a server that trims its rows.
_SUMMARY_LINE = re.compile(rb"([A-Z]) +(\d+) .+")
_LIKELY_SUMMARY_LINE = re.compile(rb"\s*([A-Z])\s+(\d{1,9})\s+\S.*")
_AS_OCCUPANTS = bytes.maketrans(_LETTERS, b"*" * len(_LETTERS))
_DIALECTS = {b" ": "original", b"\n": "cs50"}  # By what follows the word DISPLAY.


def _numbers(datagram: bytes, count: int) -> list[int]:
    words = datagram.split()[1:]
    if len(words) != count or not all(word.isdigit() and len(word) < 10 for word in words):
        raise Violation(f"a malformed message: {datagram[:60]!r}")
    return [int(word) for word in words]


def shows_another_player(display: bytes) -> bool:
    return bool(display.translate(None, b" -|+.#*@\n"))


class CheckedView:
    """Unless `is_strict`, it allows whatever the spec leaves open, such as ragged rows."""

    def __init__(self, dialect: str | None = None, *, is_strict: bool = True) -> None:
        self.dialect = dialect  # None: that of the first display.
        self.letter = b""
        self.stride = 0
        self.display = b""
        self.cell = -1
        self.purse = 0
        self.remaining: int | None = None
        self._is_strict, self._boundaries = is_strict, b"-|+" if is_strict else b"-|"
        self._line_ends = b""
        self._grid: list[int] = []
        self._reports: list[tuple[int, int, int]] = []  # (-remaining, purse, found), as played.

    def ok(self, datagram: bytes) -> bool:
        """False for a second letter, which another server may give to a PLAY that came twice."""
        if not (found := re.fullmatch(rb"OK ([A-Z])\s*", datagram)):
            raise Violation(f"a malformed letter: {datagram[:60]!r}")
        self.letter = self.letter or found[1]
        if self._is_strict and found[1] != self.letter:
            raise Violation(f"a second letter: {datagram!r}")
        return found[1] == self.letter

    def grid(self, datagram: bytes) -> None:
        rows, columns = size = _numbers(datagram, 2)
        if not 0 < rows * columns <= _LARGEST_GRID:
            raise Violation(f"a GRID that no DISPLAY can have: {datagram[:60]!r}")
        if self._grid not in ([], size):
            raise Violation("the size of the GRID has changed")
        self._grid = size
        if self._is_strict or not self.stride:
            self.stride, self._line_ends = columns + 1, b"\n" * rows

    def guess_grid(self, datagram: bytes) -> None:
        """For when GRID was lost. A DISPLAY whose rows are all as long tells the same."""
        rows = datagram[8:].splitlines()
        if len(set(map(len, rows))) == 1:
            self.stride, self._line_ends = len(rows[0]) + 1, b"\n" * len(rows)

    def read_display(self, datagram: bytes) -> tuple[bytes, int]:
        """Returns the picture, and the player's cell in it."""
        if (dialect := _DIALECTS.get(datagram[7:8])) != self.dialect or dialect is None:
            self._learn(dialect, datagram)
        display = datagram[8:]
        if not self._fits(display) and (
            self._is_strict or not self._fits(display := self._pad(display))
        ):
            raise Violation("a DISPLAY is not the size that GRID gave")
        if strange := display.translate(None, _SIGNS):
            raise Violation(f"a DISPLAY holds {strange[:10]!r}")
        cell = display.find(b"@")
        if cell < 0 or display.find(b"@", cell + 1) >= 0:
            raise Violation("a DISPLAY does not show the player exactly once")
        if len(self.display) == len(display) and self.display[cell] in self._boundaries:
            raise Violation(f"the player is in a boundary at {divmod(cell, self.stride)}")
        return display, cell

    def _learn(self, dialect: str | None, datagram: bytes) -> None:
        if dialect is None:
            raise Violation(f"a malformed message: {datagram[:60]!r}")
        if self.dialect is not None:
            raise Violation(f"a DISPLAY is in the {dialect} dialect, not {self.dialect}")
        self.dialect = dialect

    def _fits(self, display: bytes) -> bool:
        stride, ends = self.stride, self._line_ends
        return len(display) == stride * len(ends) and display[stride - 1 :: stride] == ends

    def _pad(self, display: bytes) -> bytes:
        rows = [row.rstrip() for row in display.rstrip(b"\n \0").split(b"\n")]
        rows += [b""] * (len(self._line_ends) - len(rows))
        return b"".join(row.ljust(self.stride - 1) + b"\n" for row in rows)

    def check_sight(self, display: bytes, cell: int) -> None:
        """Gold and players show only while in sight, by the walls that the display itself has."""
        occupants, stride, at, rows = display.translate(_AS_OCCUPANTS), self.stride, -1, None
        while (at := occupants.find(b"*", at + 1)) >= 0:
            rows = rows or display.decode().split("\n")
            eye, target = (cell % stride, cell // stride), (at % stride, at // stride)
            if is_hidden(rows, eye, target):
                what = "gold" if display[at] == ord("*") else f"player {chr(display[at])}"
                raise Violation(f"{what} at {target} shows through a wall to the player at {eye}")

    def gold(self, datagram: bytes) -> None:
        """Less remains after each find, so the reports can be put back in order."""
        found, purse, remaining = _numbers(datagram, 3)
        reports, report = self._reports, (-remaining, purse, found)
        if found > purse or (found > _LARGEST_PILE and self.dialect == "original"):
            raise Violation(f"gold does not add up: {datagram.decode()} is too large a find")
        index = bisect_left(reports, report)
        if reports[index : index + 1] != [report]:
            reports.insert(index, report)
            for later in range(max(1, index), min(index + 2, len(reports))):
                _check_gold(reports[later - 1], reports[later])
        self.remaining, self.purse = -reports[-1][0], reports[-1][1]

    def summary(self, text: bytes, total: int | None) -> None:
        form = _SUMMARY_LINE if self._is_strict else _LIKELY_SUMMARY_LINE
        lines = [form.fullmatch(line) for line in text.splitlines()]
        if self._is_strict and not (lines and all(lines)):
            raise Violation(f"a malformed summary: {text[:60]!r}")
        if self.remaining is None:
            return
        purses = [(line[1], int(line[2])) for line in lines if line]
        collected, left = sum(purse for _, purse in purses), self.remaining
        known = total or self._reports[0][1] - self._reports[0][0]
        if self._is_strict and not known - left <= collected <= (total or collected):
            raise Violation(f"gold does not add up: the summary has {collected}, with {left} left")
        own = [purse for letter, purse in purses if letter == self.letter]
        is_listed = own or (self._is_strict and self.letter)
        if is_listed and not any(self.purse <= purse <= self.purse + left for purse in own):
            raise Violation(f"gold does not add up: the summary lacks our purse of {self.purse}")


def _check_gold(earlier: tuple[int, int, int], later: tuple[int, int, int]) -> None:
    taken, gained, found = later[0] - earlier[0], later[1] - earlier[1], later[2]
    if not (found if taken else 0) <= gained <= taken:
        raise Violation(
            f"gold does not add up: GOLD {found} {later[1]} {-later[0]} "
            f"after a purse of {earlier[1]} and {-earlier[0]} left"
        )
