"""What stands on each spot, and what each player has seen. All of it follows from the state."""

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.eyes import Eyes
from worlds.nuggets.state import NuggetsState, Player
from worlds.nuggets.terrain import Terrain

PILE, TREASURE, FOOD, TELEPORT, SELF = b"*$:^@"
PAIRS = b"123456789"
_GUESSES = 16


class Board:
    def __init__(self, state: NuggetsState, terrain: Terrain) -> None:
        self._state, self._terrain = state, terrain
        self._teleports: dict[Cell, int] = {}
        for index, (cell, other) in enumerate(state.teleports.items()):  # Pairs come first.
            self._teleports[cell] = TELEPORT if other is None else PAIRS[index // 2]
        self.marks = dict.fromkeys(state.piles, TREASURE if state.treasures else PILE)
        self.marks |= dict.fromkeys(state.food, FOOD) | self._teleports
        self.eyes: dict[Seat, Eyes] = {}
        for seat, player in state.players.items():
            self.add(seat, player)

    def add(self, seat: Seat, player: Player) -> None:
        self.marks[player.cell] = ord(seat)
        self.eyes[seat] = Eyes(self._terrain, self._state.settings, player)

    def remove(self, seat: Seat, player: Player) -> None:
        self.vacate(player.cell)
        del self.eyes[seat]

    def vacate(self, cell: Cell) -> None:
        if cell in self._teleports:
            self.marks[cell] = self._teleports[cell]
        else:
            del self.marks[cell]

    def seat_at(self, cell: Cell) -> Seat | None:
        sign = chr(self.marks.get(cell, 0))
        return sign if sign in self.eyes else None

    def has_empty_spot(self) -> bool:
        return any(cell not in self.marks for cell in self._terrain.room_spots)

    def pick_empty_spot(self) -> Cell:
        """There must be one. Guessing first saves a pass over a large map."""
        rng, spots = self._state.rng, self._terrain.room_spots
        for _ in range(_GUESSES):
            if (cell := rng.choice(spots)) not in self.marks:
                return cell
        return rng.choice([cell for cell in spots if cell not in self.marks])

    def picture_for(self, seat: Seat) -> bytes:
        eyes = self.eyes[seat]
        picture, sees = bytearray(eyes.scenery()), eyes.sight.sees
        for cell, mark in self.marks.items():
            if sees[cell]:
                picture[cell] = mark
        picture[self._state.players[seat].cell] = SELF
        return bytes(picture)

    def whole_picture(self) -> bytes:
        picture = bytearray(self._terrain.text)
        for cell, mark in self.marks.items():
            picture[cell] = mark
        return bytes(picture)
