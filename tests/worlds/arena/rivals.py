"""Seeded matches between strategies, with no server."""

from worlds.arena.forecast import nearest, steps_from
from worlds.arena.settings import ArenaSettings
from worlds.arena.strengths import decide
from worlds.arena.world import Arena
from worlds.contract.cells import cells_of, holds
from worlds.contract.world import Role


def always_one(*_):
    return "1"


def chaser(within):
    """Makes for the nearest rival, and answers 1 once one is so many cells away in a line."""

    def chase(board, seat, _, rng):
        here, layout = board.players[seat], board.layout
        rivals = cells_of(cell for letter, cell in board.players.items() if letter != seat)
        if layout.blast(here, within) & rivals:
            return "1"
        closer = nearest(layout, steps_from(board, here), rivals)
        return rng.choice([move for move in " LRUD" if holds(closer, here + layout.step(move))])

    return chase


def play(strategies, seed, **changes):
    """The scores, in the order given."""
    settings = ArenaSettings(**{"suicide_penalty": 1, **changes})
    arena = Arena.create(settings, seed, len(strategies))
    seats = {arena.join("", Role.PLAYER)[0]: strategy for strategy in strategies}
    while not arena.state.over:
        board = arena.view(None)
        arena.step([(at, decide(seats[at], board, at, settings, seed)) for at in board.players])
    return [one.score for one in arena.standings()]


def totals(strategies, seeds, **changes):
    """The scores over a match for each seed, with the seats rotating."""
    count, sums = len(strategies), [0] * len(strategies)
    for seed in seeds:
        order = [(seed + seat) % count for seat in range(count)]
        scores = play([strategies[one] for one in order], seed, **changes)
        for one, score in zip(order, scores, strict=True):
            sums[one] += score
    return sums
