"""An arena as everyone sees it between two ticks."""

from collections.abc import Mapping

from msgspec import Struct

from worlds.arena.layout import Layout
from worlds.contract.cells import Cell, Cells, members


class SeenBomb(Struct, frozen=True):
    cell: Cell
    countdown: int
    power: int


class Board(Struct, frozen=True):
    layout: Layout
    tick: int
    players: Mapping[str, Cell]  # The living, by letter.
    bombs: tuple[SeenBomb, ...]
    fire: Cells
    scores: Mapping[str, int]

    def rows(self) -> list[str]:
        """A shared cell shows the bomb's digit, else the lowest letter."""
        picture = bytearray(self.layout.terrain)
        for cell in members(self.fire):
            picture[cell] = ord("*")
        for letter in sorted(self.players, reverse=True):
            picture[self.players[letter]] = ord(letter)
        for bomb in self.bombs:
            picture[bomb.cell] = ord("0") + bomb.countdown
        return picture.decode().splitlines()
