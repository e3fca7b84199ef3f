"""Finds the gridpoints that lie exactly behind an opaque one, at a cost that ignores their number.

A target `k` whole steps from the eye is hidden by whatever stands `j` such steps away, for any `j`
below `k`. For a small `k`, a few slices of the map settle every direction at once. Only short steps
fit the map more often than that, so those few directions are followed one by one.
"""

from math import gcd

from worlds.contract.cells import Cell

_OPAQUE = bytes(0 if point == ord(".") else 0xFF for point in range(256))


class Shadows:
    def __init__(self, text: bytes, stride: int) -> None:
        self._opaque, self._stride = text.translate(_OPAQUE), stride
        self._rows = len(text) // stride
        self._most_sliced = max(2, len(text).bit_length() // 2)

    def cast_from(self, eye: Cell) -> int:
        """The mask of all that is hidden."""
        dark = bytearray(len(self._opaque))
        for steps in range(2, self._most_sliced + 1):
            self._shade_all_directions(dark, eye, steps)
        row, column = divmod(eye, self._stride)
        below, beyond = self._rows - 1 - row, self._stride - 2 - column
        fewest = self._most_sliced + 1
        for down in range(-(row // fewest), below // fewest + 1):
            by_rows = (below if down > 0 else row) // abs(down) if down else len(dark)
            for right in range(-(column // fewest), beyond // fewest + 1):
                if gcd(down, right) == 1:
                    room = (beyond if right > 0 else column) // abs(right) if right else by_rows
                    self._shade_ray(dark, eye, down * self._stride + right, min(by_rows, room))
        return int.from_bytes(dark)

    def _shade_all_directions(self, dark: bytearray, eye: Cell, steps: int) -> None:
        opaque, stride = self._opaque, self._stride
        back, on = eye // steps, (len(dark) - 1 - eye) // steps
        hidden = 0
        for nearer in range(1, steps):
            if gcd(nearer, steps) == 1:
                hidden |= int.from_bytes(
                    opaque[eye - nearer * back : eye + nearer * on + 1 : nearer]
                )
        # A slice wraps round the map's side. It is whole steps from the eye only on these rows.
        band = bytearray(steps * stride)
        start = eye // stride % steps * stride
        band[start : start + stride] = b"\xff" * stride
        targets = slice(eye % steps, len(dark), steps)
        hidden &= int.from_bytes((band[targets] * (self._rows // steps + 1))[: back + on + 1])
        dark[targets] = (hidden | int.from_bytes(dark[targets])).to_bytes(back + on + 1)
        dark[eye] = 0

    def _shade_ray(self, dark: bytearray, eye: Cell, step: int, length: int) -> None:
        last = eye + step * length
        if (nearest := self._opaque[eye + step : last : step].find(0xFF) + 1) > 0:
            dark[last : eye + step * nearest : -step] = b"\xff" * (length - nearest)
