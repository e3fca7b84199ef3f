"""What can be seen from a spot.

The rule: follow the segment from the eye to the target. At each row and each column strictly
between them, a gridpoint that it meets blocks unless it is a room spot, and two that it passes
between block if neither is. On the eye's own row and column, a passage may be set not to block.

Rows and columns block independently, so one sweep over the rows and one over the columns each
find what they leave open, and the answer is what both leave. A sweep moves away from the eye and
keeps the ranges of slopes that are still open. Slopes are exact fractions. A lone post hides only
the gridpoints exactly behind it, and would split a range for nothing, so the sweeps leave posts to
`shadows.py`.

A mask has a byte for each cell, 0xFF or 0, so that it can be laid over the map's text.
"""

import re
from bisect import bisect_left
from math import isqrt
from typing import Self

from msgspec import Struct

from worlds.contract.cells import Cell
from worlds.nuggets.shadows import Shadows

_Slopes = tuple[int, int, int, int]  # Above the first fraction and below the second.
_MOST_STRETCHES = 48
MOST_BYTES_BESIDE_MASK = 128 * _MOST_STRETCHES  # In one sight.


class Sight(Struct, frozen=True, gc=False):
    sees: bytes  # A mask.
    stretches: tuple[slice, ...]  # The same cells. Empty if that would take too many.

    @classmethod
    def of(cls, sees: bytes) -> Self:
        stretches: list[slice] = []
        end = 0
        while (start := sees.find(0xFF, end)) >= 0:
            if len(stretches) == _MOST_STRETCHES:
                return cls(sees, ())
            if (end := sees.find(0, start)) < 0:
                end = len(sees)
            stretches.append(slice(start, end))
        return cls(sees, tuple(stretches))

    def copy(self, source: bytes | bytearray, picture: bytearray) -> None:
        """Copies all that is in sight from one picture of the map to another."""
        for stretch in self.stretches:
            picture[stretch] = source[stretch]
        if not self.stretches:
            old = int.from_bytes(picture)
            changes = (old ^ int.from_bytes(source)) & int.from_bytes(self.sees)
            picture[:] = (old ^ changes).to_bytes(len(picture))


def squared_reach(reach: int) -> int:
    """The largest squared distance that rounds to `reach`, so 1 takes in the diagonals."""
    return reach * reach + reach


class _Lines:
    """The grid as parallel lines: its rows, or its columns."""

    def __init__(self, text: bytes, count: int, length: int, across: int, along: int) -> None:
        self._size, self._count, self._length = len(text), count, length
        self._across, self._along = across, along
        self._lit = bytearray(b"\xff" * length)
        lines = [text[line * across :: along][:length] for line in range(count)]
        # Each line's runs of opaque gridpoints, as (last, first), which `bisect` can search.
        self._runs = [
            [(run.end() - 1, run.start()) for run in re.finditer(rb"[^.]{2,}", line)]
            for line in lines
        ]
        self.has_posts = any(re.search(rb"(?<![^.])[^.](?![^.])", line) for line in lines)

    def sweep(self, eye_line: int, eye: int) -> int:
        """The mask of all that no line between it and the eye hides."""
        mask, length = bytearray(self._size), self._length
        for direction, depth in ((-1, eye_line), (1, self._count - 1 - eye_line)):
            slopes: list[_Slopes] = [(-length, 1, length, 1)]
            for distance in range(1, depth + 1):
                line = eye_line + direction * distance
                lit, slopes = self._cross(self._runs[line], eye, distance, slopes)
                self._lay(mask, line, lit)
                if not slopes:
                    break
        self._lay(mask, eye_line, self._lit)
        return int.from_bytes(mask)

    def _cross(
        self, runs: list[tuple[int, int]], eye: int, distance: int, slopes: list[_Slopes]
    ) -> tuple[bytearray, list[_Slopes]]:
        """What the open slopes reach on a line, and those that get past it. The hottest loop."""
        length, full = self._length, self._lit
        lit, passing = bytearray(length), []
        for low, low_over, high, high_over in slopes:
            first = eye + low * distance // low_over + 1
            end = eye - (-high * distance // high_over)
            if first >= length or end <= 0:
                continue
            if first < 0:
                first = 0
            if first < end:
                lit[first:end] = full[first:end]
            for index in range(bisect_left(runs, (first, 0)), len(runs)) if runs else ():
                run_last, run_first = runs[index]
                if run_first >= end:
                    break
                if (run_first - eye) * low_over > low * distance:
                    passing.append((low, low_over, run_first - eye, distance))
                low, low_over = run_last - eye, distance
            if low * high_over < high * low_over:
                passing.append((low, low_over, high, high_over))
        return lit, passing

    def _lay(self, mask: bytearray, line: int, lit: bytearray) -> None:
        start, along = line * self._across, self._along
        mask[start : start + self._length * along : along] = lit


class Sightlines:
    def __init__(self, text: bytes, stride: int) -> None:
        self._text, self._stride = text, stride
        rows, columns = len(text) // stride, stride - 1
        self._rows = _Lines(text, rows, columns, stride, 1)
        self._columns = _Lines(text, columns, rows, 1, stride)
        has_posts = self._rows.has_posts or self._columns.has_posts
        self._shadows = Shadows(text, stride) if has_posts else None

    def look(self, eye: Cell, down_passages: bool = True, reach: int = 0) -> Sight:
        """A `reach` of 0 is no limit."""
        row, column = divmod(eye, self._stride)
        mask = self._rows.sweep(row, column) & self._columns.sweep(column, row)
        if self._shadows:
            mask &= ~self._shadows.cast_from(eye)
        sees = bytearray(mask.to_bytes(len(self._text)))
        for step in (-1, 1, -self._stride, self._stride) if down_passages else ():
            cell = eye
            while self._text[cell] in b".#" and 0 <= cell + step < len(sees):
                cell += step
                sees[cell] = 0xFF
        if reach:
            sees = self._within(sees, row, column, reach)
        return Sight.of(bytes(sees))

    def _within(self, sees: bytearray, row: int, column: int, reach: int) -> bytearray:
        near, stride = bytearray(len(sees)), self._stride
        for line in range(max(0, row - reach), min(len(sees) // stride, row + reach + 1)):
            half = isqrt(squared_reach(reach) - (line - row) ** 2)
            first = line * stride + max(0, column - half)
            end = line * stride + min(stride, column + half + 1)
            near[first:end] = sees[first:end]
        return near
