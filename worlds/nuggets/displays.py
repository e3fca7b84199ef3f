"""Draws displays, and decides who needs a new one."""

from collections.abc import Iterable

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.board import Board
from worlds.nuggets.news import Display, News
from worlds.nuggets.state import SPECTATOR, NuggetsState
from worlds.nuggets.status import StatusLine
from worlds.nuggets.terrain import Terrain


class Displays:
    def __init__(self, state: NuggetsState, terrain: Terrain, board: Board) -> None:
        self._state, self._board = state, board
        self._status = StatusLine(state, terrain.columns)
        self.rows = terrain.rows + self._status.rows
        self._lines = self._write_lines() if self._status.rows else {}

    def after(self, changed: list[Cell], movers: Iterable[Seat] = ()) -> list[tuple[Seat, News]]:
        """One for each mover, and for whoever sees a changed cell or has a new status line."""
        state = self._state
        seats = dict.fromkeys(movers)
        for cell in changed:
            for seat, eyes in self._board.eyes.items():
                if eyes.sight.sees[cell]:
                    seats[seat] = None
        if self._status.rows:
            before, self._lines = self._lines, self._write_lines()
            seats |= {
                seat: None for seat, line in self._lines.items() if line != before.get(seat, line)
            }
        displays: list[tuple[Seat, News]] = []
        for seat in seats:
            if (player := state.players.get(seat)) and not player.is_bot:
                displays.append((seat, self.of_player(seat)))
        if changed and state.has_spectator:
            displays.append((SPECTATOR, self.of_spectator()))
        return displays

    def _write_lines(self) -> dict[Seat, bytes]:
        return {
            seat: self._status.of_player(player, self._board.eyes[seat].sight.sees)
            for seat, player in self._state.players.items()
        }

    def of_player(self, seat: Seat) -> Display:
        return Display(self._board.picture_for(seat) + self._lines.get(seat, b""))

    def of_spectator(self) -> Display:
        line = self._status.of_spectator() if self._status.rows else b""
        return Display(self._board.whole_picture() + line)
