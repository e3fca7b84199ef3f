"""Scripts that set a game's first bomb."""

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.actions import free_moves, set_bomb
from tickhall.games.dynablaster.check_server.board import MOVES, beside
from tickhall.games.dynablaster.check_server.game import Game

_FUSE_ROUNDS = 50  # Over twice what a bomb or a death should last.
_ROUNDS_TO_REFUSE = 4


async def set_two_bombs(game: Game) -> bool:
    """`PlayerWatcher` objects if the second appears."""
    first = game.at
    if not (moves := free_moves(game)):
        game.judge.check.not_reached(rules.LIMIT, "no game began with room to move")
    if not (moves and await set_bomb(game)):
        return False
    await game.command(moves[0])  # The fuse leaves no time to judge the step.
    if not await game.until(lambda: game.at != first):
        return False
    if game.player.bomb_count:
        game.judge.note(rules.LIMIT, "bombCount includes bombs that are on the board.")
    await game.command("ACT_BOMB")
    await game.wait(_ROUNDS_TO_REFUSE)
    if (bombs := game.board.live_bombs(game.me)) == [first]:
        game.judge.passed(rules.LIMIT)
    return first in bombs


async def die(game: Game) -> bool:
    """Stays on its own bomb, and then goes on giving commands."""
    at = game.at
    if not await set_bomb(game):
        return False
    if not await game.until(lambda: at not in game.board.bombs, _FUSE_ROUNDS):
        problem = f"The bomb at {at} never went off."
        game.judge.fail(rules.FUSE, problem, expected="3 s", got=f"over {game.age.least - 1:.0f} s")
        return True
    board = game.board
    if not await game.until(lambda: game.deaths):
        problem = f"The player stood on its bomb at {at}, and lived."
        game.judge.suspect(
            rules.KILLS, problem, expected=board.picture({at: "p"}), got=board.picture()
        )
        return True
    game.judge.passed(rules.KILLS)
    for _ in range(3):  # By the last time, the fire may be out of the way.
        await _command_the_dead(game)
    await game.until(lambda: game.player.is_live, _FUSE_ROUNDS)
    return True


async def _command_the_dead(game: Game) -> None:
    at, before = game.at, game.board
    move = next((one for one in MOVES if not before.obstacle(beside(at, one))), None)
    if game.player.is_live or move is None:
        return
    for command in ("ACT_BOMB", move):
        await game.command(command)
    deeds: list[str] = []

    def has_acted_or_returned() -> bool:
        if not game.player.is_live and game.at == beside(at, move):
            deeds.append(move)
        if not game.player.is_live and game.board.live_bombs(game.me):
            deeds.append("ACT_BOMB")
        return bool(deeds) or game.player.is_live

    if not await game.until(has_acted_or_returned, _ROUNDS_TO_REFUSE):
        game.judge.passed(rules.IGNORED)
    elif deeds:
        problem = f"The player obeyed {deeds[0]} while DEAD."
        game.judge.fail(rules.IGNORED, problem, expected=before.picture(), got=game.board.picture())
