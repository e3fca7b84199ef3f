"""Seeded matches between strategies, with no server."""

import json
import random
import runpy
from functools import cache
from pathlib import Path
from unittest.mock import patch

from protocols.arena.codec import RequestBodies, read_action, read_request
from worlds.arena.bot import ArenaBot
from worlds.arena.forecast import havens_from, nearest, steps_from
from worlds.arena.settings import ArenaSettings
from worlds.arena.strengths import decide
from worlds.arena.world import Arena
from worlds.contract.cells import cells_of, holds
from worlds.contract.world import Role


def any_of(actions):
    return lambda board, seat, settings, rng: rng.choice(actions)


always_one = any_of("1")


@cache
def _starters_decide():
    with patch("http.server.ThreadingHTTPServer"):
        return runpy.run_path(Path(__file__).parents[3] / "docs/starters/bot.py")["decide"]


def starter(board, seat, _, rng):
    """The manual's starter bot, given the request that the wire would send."""
    random.seed(rng.below(1 << 64))
    request = json.loads(RequestBodies().encode(board, seat))
    return read_action(_starters_decide()(**request).encode())


def example_bot(board, seat, settings, rng):
    """What `tickhall bot` answers to the request that the wire would send."""
    seen = read_request(RequestBodies().encode(board, seat), "@")
    (reply,) = ArenaBot("@", rng.below(1 << 64), settings.power).decide(seen)
    return read_action(reply.encode())


def fleeing(board, seat, _, rng):
    """Dodges every bomb, sets none, and keeps as far from its rivals as it can."""
    here, layout = board.players[seat], board.layout
    rivals = [layout.xy(cell) for letter, cell in board.players.items() if letter != seat]
    steps = steps_from(board, here)
    safe = steps & havens_from(layout, board.bombs) or steps

    def distance(move):
        x, y = layout.xy(here + layout.step(move))
        return min((abs(x - at_x) + abs(y - at_y) for at_x, at_y in rivals), default=0)

    moves = [move for move in " LRUD" if holds(safe, here + layout.step(move))]
    return max(rng.sample(moves, len(moves)), key=distance)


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


def matches(strategies, seeds, **changes):
    """The scores of a match for each seed, in the order given, with the seats rotating."""
    count = len(strategies)
    for seed in seeds:
        order = [(seed + seat) % count for seat in range(count)]
        scores = play([strategies[one] for one in order], seed, **changes)
        yield [scores[order.index(one)] for one in range(count)]


def totals(strategies, seeds, **changes):
    return [sum(scores) for scores in zip(*matches(strategies, seeds, **changes), strict=True)]


def wins(results):
    """How often the first has more points than any other."""
    return sum(first > max(others) for first, *others in results)
