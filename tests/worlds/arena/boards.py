import re

from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena, Bomb, Player
from worlds.contract.world import Role


def arena_from(rows, seed=0, **settings):
    """An arena in the state that a picture shows. Bombs in it have no owner."""
    rows = [rows] if isinstance(rows, str) else rows
    terrain = "\n".join(re.sub(r"[^#]", " ", row) for row in rows)
    arena = Arena.create(ArenaSettings(map=terrain, **settings), seed)
    for y, row in enumerate(rows):
        for x, sign in enumerate(row):
            cell = y * arena.layout.stride + x
            if sign.isalpha():
                arena.state.players[sign] = Player(sign, Role.PLAYER, cell)
            elif sign.isdigit():
                arena.state.bombs[cell] = Bomb(int(sign), arena.state.settings.power, [])
            elif sign == "*":
                arena.state.fire |= 1 << cell
    return arena


def picture(arena):
    rows = arena.view(None).rows()
    return rows[0] if len(rows) == 1 else rows


def step(arena, **actions):
    arena.step(list(actions.items()))
    return picture(arena)


def scores(arena):
    return {one.id: one.score for one in arena.standings()}
