"""What the built-in players work out from a board: where they can go, and where is safe."""

from collections.abc import Sequence

from worlds.arena.board import Board, SeenBomb
from worlds.arena.layout import Layout
from worlds.contract.cells import Cell, Cells, beside, cells_of, holds


def steps_from(board: Board, cell: Cell) -> Cells:
    free = board.layout.floor & ~cells_of(bomb.cell for bomb in board.bombs)
    return 1 << cell | beside(1 << cell, board.layout.stride) & free


def havens_from(layout: Layout, bombs: Sequence[SeenBomb]) -> Cells:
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


def nearest(layout: Layout, options: Cells, targets: Cells) -> Cells:
    while not targets & options:
        wider = targets | beside(targets, layout.stride) & layout.floor
        if wider == targets:
            return options
        targets = wider
    return targets & options
