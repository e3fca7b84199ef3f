"""An arena as everyone sees it between two ticks."""

from collections.abc import Mapping

from msgspec import Struct

from worlds.arena.layout import Layout
from worlds.contract.cells import Cell, Cells, members

_FIRE, _ZERO = b"*0"


class SeenBomb(Struct, frozen=True, gc=False):
    cell: Cell
    countdown: int
    power: int


class Board(Struct, frozen=True, gc=False):
    layout: Layout
    tick: int
    players: Mapping[str, Cell]  # The living, by letter.
    bombs: tuple[SeenBomb, ...]
    fire: Cells
    scores: Mapping[str, int]

    def signs(self) -> dict[Cell, int]:
        """What covers the terrain. A shared cell shows the bomb's digit, else the lowest letter."""
        signs = dict.fromkeys(members(self.fire), _FIRE) if self.fire else {}
        for letter in sorted(self.players, reverse=True):
            signs[self.players[letter]] = ord(letter)
        for bomb in self.bombs:
            signs[bomb.cell] = _ZERO + bomb.countdown
        return signs

    def rows(self) -> list[str]:
        picture = bytearray(self.layout.terrain)
        for cell, sign in self.signs().items():
            picture[cell] = sign
        return picture.decode().splitlines()
