"""Draws displays, and decides who needs a new one."""

from collections.abc import Iterable

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.board import Board
from worlds.nuggets.news import Display, News
from worlds.nuggets.state import SPECTATOR, Key, NuggetsState
from worlds.nuggets.status import StatusLine
from worlds.nuggets.terrain import Terrain


class Displays:
    def __init__(self, state: NuggetsState, terrain: Terrain, board: Board) -> None:
        self._state, self._board = state, board
        self._status = StatusLine(state, terrain.columns)
        self.rows = terrain.rows + self._status.rows
        self._lines = self._write_lines() if self._status.rows else {}

    def after(
        self, changed: list[Cell], keys: Iterable[tuple[Seat, Key]] = ()
    ) -> list[tuple[Seat, News]]:
        """One for whoever has played a key, sees a changed cell, or has a new status line."""
        seats: dict[Seat, object] = dict(keys)
        self._board.show(changed, seats)
        if self._status.rows:
            before, self._lines = self._lines, self._write_lines()
            seats |= {
                seat: None for seat, line in self._lines.items() if line != before.get(seat, line)
            }
        seated, lines = self._board.eyes, self._lines
        displays: list[tuple[Seat, News]] = [
            (seat, self.of_player(seat) if lines else Display(bytes(eyes.picture)))
            for seat in seats
            if (eyes := seated.get(seat)) and not eyes.player.is_bot
        ]
        if changed and self._state.has_spectator:
            displays.append((SPECTATOR, self.of_spectator()))
        return displays

    def _write_lines(self) -> dict[Seat, bytes]:
        return {
            seat: self._status.of_player(player, self._board.eyes[seat].sees)
            for seat, player in self._state.players.items()
        }

    def of_player(self, seat: Seat) -> Display:
        picture = bytes(self._board.eyes[seat].picture)
        return Display(picture + self._lines[seat] if self._lines else picture)

    def of_spectator(self) -> Display:
        line = self._status.of_spectator() if self._status.rows else b""
        return Display(bytes(self._board.picture) + line)
