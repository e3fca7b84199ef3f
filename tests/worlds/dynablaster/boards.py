from worlds.contract.world import Role
from worlds.dynablaster.board import cell_at
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.state import Action
from worlds.dynablaster.world import Dynablaster

ACTIONS = dict(zip("*<>^v", Action, strict=True))


def game_from(*rows, **settings):
    """The top left of a board: `:` is a barrier, `#` a wall and a digit that human."""
    game = Dynablaster.create(DynablasterSettings(barrier_percent=0, max_bots=0, **settings), 0)
    signs = {sign: (x, y) for y, row in enumerate(rows) for x, sign in enumerate(row)}
    for seat in sorted(filter(str.isdigit, signs)):
        game.join("", Role.PLAYER)
        game.state.players[seat].cell = cell_at(*signs[seat])
    for y, row in enumerate(rows):
        game.state.barriers |= sum(1 << cell_at(x, y) for x, sign in enumerate(row) if sign == ":")
    game.step([])
    game.state.tick = 0
    return game


def play(game, *ticks, seat="1"):
    """Each argument is one tick's commands, or a number of idle ticks. Returns the last updates."""
    for tick in ticks:
        for commands in [""] * tick if isinstance(tick, int) else [tick]:
            updates = game.step([(seat, ACTIONS[sign]) for sign in commands])
    return updates


def cells(frame):
    return {(square.point.x, square.point.y): list(square.objects) for square in frame.squares}


def row(game, y=0):
    """`o` is a LIVE bomb, `!` a DEAD one, `*` fire and `x` a dead player. The last object shows."""

    def sign(thing):
        if thing.id:
            return thing.id if thing.state == "LIVE" else "x"
        bomb = "o" if thing.state == "LIVE" else "!"
        return {"Wall": "#", "Barrier": ":", "Fire": "*", "Bomb": bomb}[thing.type]

    board = cells(game.view(None))
    return "".join(sign(board[x, y][-1]) if board[x, y] else " " for x in range(13)).rstrip()


def player(game, seat="1"):
    return next(
        one for things in cells(game.view(None)).values() for one in things if one.id == seat
    )
