"""The built-in arena player: it stays out of fire, closes in, and bombs whom it can trap."""

from collections.abc import Sequence

from worlds.arena.board import Board, SeenBomb
from worlds.arena.forecast import havens_from, nearest, steps_from
from worlds.arena.world import STAND, Action
from worlds.contract.cells import Cell, beside, cells_of, holds
from worlds.contract.rng import Rng
from worlds.contract.world import Seat

_ESCAPABLE_COUNTDOWNS = (2, 3, 4)


class ArenaBot:
    def __init__(self, seat: Seat, seed: int, power: int = 2) -> None:
        self._seat = seat
        self._rng = Rng(seed)
        self._power = power  # A board shows the match's power only while it has a bomb.

    def decide(self, board: Board | None, /) -> Sequence[Action]:
        if board is None:
            return ()
        if board.bombs:
            self._power = board.bombs[0].power
        here = board.players[self._seat]
        rivals = [cell for letter, cell in board.players.items() if letter != self._seat]
        return (self._attack(board, here, rivals) or self._move(board, here, rivals),)

    def _attack(self, board: Board, here: Cell, rivals: list[Cell]) -> Action | None:
        layout = board.layout
        reach = layout.blast(here, self._power)
        near = [cell for cell in rivals if holds(reach | beside(reach, layout.stride), cell)]
        if not near or any(bomb.cell == here for bomb in board.bombs):
            return None
        for countdown in _ESCAPABLE_COUNTDOWNS:
            # A bomb planted now skips this tick's countdown.
            bombs = (*board.bombs, SeenBomb(here, countdown + 1, self._power))
            havens = havens_from(layout, bombs)
            if not holds(havens, here):
                continue
            traps = any(not steps_from(board, cell) & havens for cell in near)
            return str(countdown) if traps or self._rng.below(3) == 0 else None
        return None

    def _move(self, board: Board, here: Cell, rivals: list[Cell]) -> Action:
        layout = board.layout
        possible = steps_from(board, here)
        safe = possible & havens_from(layout, board.bombs) or possible
        unthreatened = safe
        for cell in rivals:
            if holds(layout.blast(cell, self._power + 1), here):
                unthreatened &= havens_from(layout, (*board.bombs, SeenBomb(cell, 2, self._power)))
        options = unthreatened or safe
        # The odd aimless step breaks the stand-off between two bots that mirror each other.
        if self._rng.below(5):
            options = nearest(layout, options, cells_of(rivals))
        return self._rng.choice(
            [move for move in (STAND, *"LRUD") if holds(options, here + layout.step(move))]
        )
