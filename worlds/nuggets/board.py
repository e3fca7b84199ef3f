"""What stands on each spot, and what each player has seen. All of it follows from the state."""

from collections.abc import Iterable

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.eyes import Eyes
from worlds.nuggets.signs import FOOD, PAIRS, PILE, SELF, TELEPORT, TREASURE
from worlds.nuggets.state import NuggetsState, Player
from worlds.nuggets.terrain import ROOM, Terrain

_GUESSES = 16


class Board:
    def __init__(self, state: NuggetsState, terrain: Terrain) -> None:
        self._state, self._terrain = state, terrain
        self._teleports: dict[Cell, int] = {}
        for index, (cell, other) in enumerate(state.teleports.items()):  # Pairs come first.
            self._teleports[cell] = TELEPORT if other is None else PAIRS[index // 2]
        marks = dict.fromkeys(state.piles, TREASURE if state.treasures else PILE)
        marks |= dict.fromkeys(state.food, FOOD) | self._teleports
        marks |= {player.cell: ord(seat) for seat, player in state.players.items()}
        self.picture = bytearray(terrain.text)  # Of everything, as the spectator sees it.
        for cell, mark in marks.items():
            self.picture[cell] = mark
        self.eyes: dict[Seat, Eyes] = {}
        self.bots = 0  # How many of the players are.
        for seat, player in state.players.items():
            self.add(seat, player)

    def add(self, seat: Seat, player: Player) -> None:
        self.picture[player.cell] = ord(seat)
        self.eyes[seat] = Eyes(self._terrain, self._state.settings, seat, player, self.picture)
        self.bots += player.is_bot

    def remove(self, seat: Seat, player: Player) -> None:
        self.vacate(player.cell)
        del self.eyes[seat]
        self.bots -= player.is_bot

    def vacate(self, cell: Cell) -> None:
        self.picture[cell] = self._teleports.get(cell) or self._terrain.text[cell]

    def seat_at(self, cell: Cell) -> Seat | None:
        sign = chr(self.picture[cell])
        return sign if sign in self.eyes else None

    def has_empty_spot(self) -> bool:
        return ROOM in self.picture

    def pick_empty_spot(self) -> Cell:
        """There must be one. Guessing first saves a pass over a large map."""
        rng, spots = self._state.rng, self._terrain.room_spots
        for _ in range(_GUESSES):
            if self.picture[cell := rng.choice(spots)] == ROOM:
                return cell
        return rng.choice([cell for cell in spots if self.picture[cell] == ROOM])

    def show(self, changed: list[Cell], witnesses: dict[Seat, object]) -> None:
        """Redraws these cells for the players who see them, and adds those to `witnesses`."""
        near: Iterable[Eyes] = self.eyes.values()
        if len(changed) == 2:  # As after most keys. One pass then finds the few who see either.
            left, entered = changed
            near = [eyes for eyes in near if eyes.sees[left] or eyes.sees[entered]]
        for cell in changed:
            sign = self.picture[cell]
            for eyes in near:
                if eyes.sees[cell]:
                    eyes.picture[cell] = SELF if cell == eyes.player.cell else sign
                    witnesses[eyes.seat] = None
