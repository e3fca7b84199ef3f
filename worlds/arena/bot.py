"""The built-in arena player: it stays out of fire, closes in, and bombs whom it can trap."""

from collections.abc import Sequence

from worlds.arena.board import Board, SeenBomb
from worlds.arena.layout import Layout
from worlds.arena.world import STAND, Action
from worlds.cells import Cell, Cells, beside, cells_of, holds
from worlds.rng import Rng
from worlds.world import Seat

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
            havens = _havens(layout, bombs)
            if not holds(havens, here):
                continue
            traps = any(not _steps_from(board, cell) & havens for cell in near)
            return str(countdown) if traps or self._rng.below(3) == 0 else None
        return None

    def _move(self, board: Board, here: Cell, rivals: list[Cell]) -> Action:
        layout = board.layout
        possible = _steps_from(board, here)
        safe = possible & _havens(layout, board.bombs) or possible
        unthreatened = safe
        for cell in rivals:
            if holds(layout.blast(cell, self._power + 1), here):
                unthreatened &= _havens(layout, (*board.bombs, SeenBomb(cell, 2, self._power)))
        options = unthreatened or safe
        # The odd aimless step breaks the stand-off between two bots that mirror each other.
        if self._rng.below(5):
            options = _nearest(layout, options, cells_of(rivals))
        return self._rng.choice(
            [move for move in (STAND, *"LRUD") if holds(options, here + layout.step(move))]
        )


def _steps_from(board: Board, cell: Cell) -> Cells:
    free = board.layout.floor & ~cells_of(bomb.cell for bomb in board.bombs)
    return 1 << cell | beside(1 << cell, board.layout.stride) & free


def _havens(layout: Layout, bombs: Sequence[SeenBomb]) -> Cells:
    """Where a player may stand after the coming tick and still outlive all these bombs."""
    ticks: list[tuple[Cells, Cells]] = []
    waiting = list(bombs)
    while waiting:
        blocked = cells_of(bomb.cell for bomb in waiting)
        now, fire = len(ticks) + 1, 0
        while lit := [one for one in waiting if one.countdown <= now or holds(fire, one.cell)]:
            for bomb in lit:
                fire |= layout.blast(bomb.cell, bomb.power)
                waiting.remove(bomb)
        ticks.append((fire, blocked))
    havens = able = layout.floor
    for fire, blocked in reversed(ticks):
        havens = able & ~fire
        able = (havens | beside(havens & ~blocked, layout.stride)) & layout.floor
    return havens


def _nearest(layout: Layout, options: Cells, targets: Cells) -> Cells:
    while not targets & options:
        wider = targets | beside(targets, layout.stride) & layout.floor
        if wider == targets:
            return options
        targets = wider
    return targets & options
