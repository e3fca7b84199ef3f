"""The steps that scripts are made of. Each gives up quietly if a bot gets in its way."""

from tickhall.conformance.check import Rule
from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import MOVES, beside
from tickhall.games.dynablaster.check_server.game import Game

_TRIES = 2
_ROUNDS_BETWEEN_MOVES = 3  # A server may drop a move that comes within 250 ms of the last.


def free_moves(game: Game) -> list[str]:
    moves = [move for move in MOVES if game.board.is_free(beside(game.at, move))]
    game.judge.check.random.shuffle(moves)
    return moves


async def step(game: Game, move: str, rule: Rule = rules.STEP) -> bool:
    """Whether the player took the step. If it could have and did not, that fails the rule."""
    start, deaths, target = game.at, game.deaths, beside(game.at, move)

    def has_changed() -> bool:
        return game.at != start or not game.player.is_live or not game.board.is_free(target)

    for _ in range(_TRIES):
        if has_changed():
            break
        await game.command(move)
        if await game.until(has_changed):
            await game.wait(_ROUNDS_BETWEEN_MOVES)
            if game.at == start:
                return False
            break
    if game.deaths != deaths or not game.player.is_live or (game.at == start and has_changed()):
        return False
    if game.at != target:
        outcome = "did nothing" if game.at == start else f"led to {game.at}"
        expected = game.board.picture({game.at: ".", target: "P"})
        problem = f"{move} at {start} {outcome}."
        game.judge.fail(rule, problem, expected=expected, got=game.board.picture())
    return game.at == target


async def set_bomb(game: Game, rule: Rule = rules.SET) -> bool:
    """For a player who has one to spare."""
    at, deaths, earlier = game.at, game.deaths, set(game.board.live_bombs(game.me))

    def has_changed() -> bool:
        is_crowded = len(game.board.cells.get(at, ())) != 1
        is_new = set(game.board.live_bombs(game.me)) - earlier
        return bool(is_new) or is_crowded or game.at != at or not game.player.is_live

    if has_changed():
        return False
    await game.command("ACT_BOMB")
    is_disturbed = await game.until(has_changed)
    board = game.board
    if at in board.live_bombs(game.me):
        game.judge.passed(rule)
        return True
    is_elsewhere = bool(set(board.live_bombs(game.me)) - earlier)
    is_nobodys = at in board.bombs and board.bombs[at].who not in board.players
    if (is_elsewhere and game.deaths == deaths) or is_nobodys or not is_disturbed:
        problem = f"ACT_BOMB at {at} set no LIVE bomb there whose owner is {game.me}."
        game.judge.suspect(rule, problem, expected=board.picture({at: "O"}), got=board.picture())
    return False
