import re

from worlds.nuggets.news import Display
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import Nuggets, NuggetsState, Player
from worlds.rng import Rng


def game_from(*rows, **settings):
    """Letters are players and digits are piles, all on room spots."""
    flat = "".join(row.ljust(max(map(len, rows))) + "\n" for row in rows)
    players = {sign: Player(sign.lower(), cell) for cell, sign in enumerate(flat) if sign.isalpha()}
    state = NuggetsState(
        rng=Rng(0),
        settings=NuggetsSettings(**settings),
        map=re.sub(r"\w", ".", flat),
        piles={cell: int(sign) for cell, sign in enumerate(flat) if sign.isdigit()},
        players=dict(sorted(players.items())),
    )
    state.free_letters = "".join(one for one in state.free_letters if one not in players)
    return Nuggets(state)


def press(game, keys, seat="A"):
    """Returns the news of the last key."""
    for key in keys:
        news = game.step([(seat, key)])
    return news


def rows_of(display: Display):
    return [row.rstrip() for row in display.text.decode().splitlines()]


def seen_by(game, seat=None):
    return rows_of(game.view(seat).display)
