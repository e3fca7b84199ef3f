"""Follows one Nuggets player's datagrams, and objects to any that break the rules. No I/O.

Only what no loss of datagrams could explain is a violation.
"""

import re

from tickhall.load.player import Violation

_SIGNS = b" -|+.#*@\n" + bytes(range(ord("A"), ord("Z") + 1))
_LARGEST_PILE = 9
_SUMMARY_LINE = re.compile(rb"([A-Z]) +(\d+) .+")


def _numbers(datagram: bytes, count: int) -> list[int]:
    words = datagram.split(b" ")[1:]
    if len(words) != count or not all(word.isdigit() and len(word) < 10 for word in words):
        raise Violation(f"a malformed message: {datagram[:60]!r}")
    return [int(word) for word in words]


class CheckedView:
    def __init__(self) -> None:
        self.letter = b""
        self.stride = 0
        self.display = b""
        self.cell = -1
        self.purse = 0
        self.remaining: int | None = None
        self._line_ends = b""
        self._gold = 0  # All that was left when we joined.

    def ok(self, datagram: bytes) -> None:
        if not re.fullmatch(rb"OK [A-Z]", datagram) or self.letter not in (b"", datagram[3:]):
            raise Violation(f"a malformed or second letter: {datagram[:60]!r}")
        self.letter = datagram[3:]

    def grid(self, datagram: bytes) -> None:
        rows, columns = _numbers(datagram, 2)
        self.stride, self._line_ends = columns + 1, b"\n" * min(rows, 65_536)

    def show(self, display: bytes) -> None:
        stride = self.stride
        size = stride * len(self._line_ends)
        if len(display) != size or display[stride - 1 :: stride] != self._line_ends:
            raise Violation("a DISPLAY is not the size that GRID gave")
        if strange := display.translate(None, _SIGNS):
            raise Violation(f"a DISPLAY holds {strange[:10]!r}")
        cell = display.find(b"@")
        if cell < 0 or display.find(b"@", cell + 1) >= 0:
            raise Violation("a DISPLAY does not show the player exactly once")
        if self.display and self.display[cell] in b"-|+":
            raise Violation(f"the player is in a boundary at {divmod(cell, stride)}")
        self.display, self.cell = display, cell

    def gold(self, datagram: bytes) -> None:
        found, purse, remaining = _numbers(datagram, 3)
        if self.remaining is None:
            self._gold = purse + remaining
        elif found > _LARGEST_PILE or not found <= purse - self.purse <= self.remaining - remaining:
            before = f"a purse of {self.purse} and {self.remaining} left"
            raise Violation(f"gold does not add up: {datagram.decode()} after {before}")
        self.purse, self.remaining = purse, remaining

    def summary(self, datagram: bytes, total: int | None) -> None:
        lines = [_SUMMARY_LINE.fullmatch(line) for line in datagram.splitlines()[1:]]
        if not lines or not all(lines):
            raise Violation(f"a malformed summary: {datagram[:60]!r}")
        purses = [(line[1], int(line[2])) for line in lines if line]
        collected, left = sum(purse for _, purse in purses), self.remaining or 0
        least, most = (total or self._gold) - left, total or collected
        if self.remaining is not None and not least <= collected <= most:
            raise Violation(f"gold does not add up: the summary has {collected}, with {left} left")
        own = [purse for letter, purse in purses if letter == self.letter]
        if self.letter and not any(self.purse <= purse <= self.purse + left for purse in own):
            raise Violation(f"gold does not add up: the summary lacks our purse of {self.purse}")
