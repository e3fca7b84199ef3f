import re

from worlds.contract.rng import Rng
from worlds.contract.world import Role
from worlds.nuggets.bot import NuggetsBot
from worlds.nuggets.news import Display
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.state import NuggetsState, Player
from worlds.nuggets.world import Nuggets

TREASURES = ["ruby", "crown", "sapphire", "emerald", "goblet", "urn"]


def game_from(*rows, **values):
    """Capitals are players, digits piles, `:` food, `^` a teleport and two `=` a pair of them.

    All stand on room spots. Each `$` is one of `TREASURES`, in order.
    """
    flat = "".join(row.ljust(max(map(len, rows))) + "\n" for row in rows)
    settings = NuggetsSettings(**values)

    def cells(pattern):
        return [found.start() for found in re.finditer(pattern, flat)]

    players = {
        flat[cell]: Player(flat[cell].lower(), cell, life=settings.lifetime_moves)
        for cell in cells("[A-Z]")
    }
    pair = cells("=")
    state = NuggetsState(
        rng=Rng(0),
        settings=settings,
        map=re.sub(r"[\w:^=$]", ".", flat),
        piles={cell: int(flat[cell].replace("$", "1")) for cell in cells(r"[\d$]")},
        treasures=dict(zip(cells(r"\$"), TREASURES, strict=False)),
        food=cells(":"),
        teleports=dict(zip(pair, pair[::-1], strict=True)) | dict.fromkeys(cells(r"\^")),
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


def status_of(game, seat="A"):
    return seen_by(game, seat)[-1]


def play_out(game, most_steps=6000):
    """Lets the built-in player's mind play every seat. Returns the steps that it took."""
    minds = {}
    for steps in range(most_steps):
        if game.state.over:
            return steps
        seats = [seat for seat, role in game.seats().items() if role is not Role.SPECTATOR]
        minds = {seat: minds.get(seat) or NuggetsBot(seat, steps) for seat in seats}
        game.step([(seat, key) for seat in seats for key in minds[seat].decide(game.observe(seat))])
        while game.busy:
            game.step([])
    raise AssertionError("the game did not end:\n" + game.view(None).display.text.decode())
