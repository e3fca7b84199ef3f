"""What can be seen from a spot.

The rule: follow the segment from the eye to the target. At each row and each column strictly
between them, a gridpoint that it meets blocks unless it is a room spot, and two that it passes
between block if neither is. On the eye's own row and column, a passage does not block.

Rows and columns block independently, so one sweep over the rows and one over the columns each
find what they leave open, and the answer is what both leave. A sweep moves away from the eye and
keeps the ranges of slopes that are still open. Slopes are exact fractions.

A mask has a byte for each cell, 0xFF or 0, so that it can be laid over the map's text.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from math import gcd

from msgspec import Struct

from worlds.cells import Cell

_Slopes = tuple[int, int, int, int]  # Above the first fraction and below the second.


class Sight(Struct, frozen=True, gc=False):
    sees: bytes  # A mask.
    ink: int  # The terrain in sight. Inks combine with `|`, and `Sightlines.draw` prints them.


class _Lines:
    """The grid as parallel lines: its rows, or its columns."""

    def __init__(self, text: bytes, count: int, length: int, across: int, along: int) -> None:
        self._size, self._count, self._length = len(text), count, length
        self._across, self._along = across, along
        self._lit = b"\xff" * length
        lines = (text[line * across :: along][:length] for line in range(count))
        # Each line's runs of opaque gridpoints, as (last, first), which `bisect` can search.
        self._runs = [
            [(run.end() - 1, run.start()) for run in re.finditer(rb"[^.]+", line)] for line in lines
        ]

    def sweep(self, eye_line: int, eye: int) -> int:
        """The mask of all that no line between it and the eye hides."""
        mask = bytearray(self._size)
        self._light(mask, eye_line, 0, self._length - 1)
        for direction, depth in ((-1, eye_line), (1, self._count - 1 - eye_line)):
            slopes: list[_Slopes] = [(-self._length, 1, self._length, 1)]
            posts: set[tuple[int, int]] = set()
            for distance in range(1, depth + 1):
                line = eye_line + direction * distance
                slopes = list(self._cross(mask, line, eye, distance, slopes, posts))
                if not slopes:
                    break
            for distance, offset in posts:
                self._shade(mask, eye_line, eye, direction * distance, offset)
        return int.from_bytes(mask)

    def _cross(
        self,
        mask: bytearray,
        line: int,
        eye: int,
        distance: int,
        slopes: list[_Slopes],
        posts: set[tuple[int, int]],
    ) -> Iterator[_Slopes]:
        """Lights what the open slopes reach on this line, and yields those that get past it."""
        runs, end = self._runs[line], self._length - 1
        for low, low_over, high, high_over in slopes:
            first = max(0, eye + low * distance // low_over + 1)
            last = min(end, eye - (-high * distance // high_over) - 1)
            if first > end or last < 0:
                continue
            self._light(mask, line, first, last)
            for index in range(bisect_left(runs, (first, 0)), len(runs)):
                run_last, run_first = runs[index]
                if run_first > last:
                    break
                if run_first == run_last:
                    # A lone post hides one ray. Splitting the range for each would be slow.
                    posts.add((distance, run_first - eye))
                    continue
                if (run_first - eye) * low_over > low * distance:
                    yield low, low_over, run_first - eye, distance
                low, low_over = run_last - eye, distance
            if low * high_over < high * low_over:
                yield low, low_over, high, high_over

    def _light(self, mask: bytearray, line: int, first: int, last: int) -> None:
        if first <= last:
            start, along = line * self._across, self._along
            lit = self._lit[: last - first + 1]
            mask[start + first * along : start + last * along + 1 : along] = lit

    def _shade(self, mask: bytearray, eye_line: int, eye: int, lines: int, offset: int) -> None:
        """Darkens the gridpoints exactly behind a post."""
        divisor = gcd(lines, offset)
        line_step, step = lines // divisor, offset // divisor
        line, place = eye_line + lines + line_step, eye + offset + step
        while 0 <= line < self._count and 0 <= place < self._length:
            mask[line * self._across + place * self._along] = 0
            line, place = line + line_step, place + step


class Sightlines:
    def __init__(self, text: bytes, stride: int) -> None:
        self._text, self._stride = text, stride
        rows, columns = len(text) // stride, stride - 1
        self._rows = _Lines(text, rows, columns, stride, 1)
        self._columns = _Lines(text, columns, rows, 1, stride)
        self._paper = int.from_bytes((b" " * columns + b"\n") * rows)
        self._ink = self.ink_of(text)
        self.lasting_ink = self.ink_of(text.replace(b".", b" "))  # Boundaries and passages.

    def look(self, eye: Cell) -> Sight:
        row, column = divmod(eye, self._stride)
        mask = self._rows.sweep(row, column) & self._columns.sweep(column, row)
        sees = bytearray(mask.to_bytes(len(self._text)))
        for step in (-1, 1, -self._stride, self._stride):
            cell = eye
            while self._text[cell] in b".#" and 0 <= cell + step < len(sees):
                cell += step
                sees[cell] = 0xFF
        return Sight(bytes(sees), int.from_bytes(sees) & self._ink)

    def ink_of(self, picture: bytes) -> int:
        return int.from_bytes(picture) ^ self._paper

    def draw(self, ink: int) -> bytes:
        return (ink ^ self._paper).to_bytes(len(self._text))
