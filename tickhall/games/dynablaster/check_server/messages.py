"""Scripts about the commands themselves: their optional keys, QUIT, and what is no command."""

import trio

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.actions import free_moves, step
from tickhall.games.dynablaster.check_server.board import MOVES, beside
from tickhall.games.dynablaster.check_server.game import Game
from tickhall.games.dynablaster.check_server.patience import PATIENCE_S
from tickhall.games.dynablaster.check_server.session import LONGEST_PLAY_S, Session

_MALFORMED = (
    "",
    "not JSON",
    '{"command": "GETMAP"',
    "null",
    "[]",
    "{}",
    '{"command": null}',
    '{"command": 7}',
    '{"command": ["START"]}',
    '{"command": "ACT_JUMP"}',
    '{"command": "\u00e9\\u0000"}',
)
_TRIES_AFTER_QUIT, _PAUSE_S = 6, 0.5


async def _step_aside(game: Game) -> str | None:
    """Shows that moves work at all, and returns the one that leads back."""
    start, moves = game.at, free_moves(game)
    if not (moves and await step(game, moves[0])):
        return None
    return next(move for move in MOVES if beside(game.at, move) == start)


async def send_extras(game: Game) -> bool:
    if (back := await _step_aside(game)) is None:
        return False
    game.extras = {"gameId": game.me, "playerId": game.me, "message": "hello"}
    if await step(game, back, rules.EXTRAS):
        game.judge.passed(rules.EXTRAS)
        return True
    return not game.deaths


async def quit_and_move(game: Game) -> bool:
    """The socket may close or stay open, and the bots may play on."""
    if (back := await _step_aside(game)) is None:
        return False
    at, before, game.may_end = game.at, game.board, True
    await game.command("QUIT")
    for _ in range(_TRIES_AFTER_QUIT):
        await trio.sleep(_PAUSE_S)
        if game.is_closed:
            game.judge.note(rules.QUIT, "The server closes the socket.")
            break
        if game.at == beside(at, back) and not game.deaths:
            problem = f"The player obeyed {back} after QUIT."
            game.judge.fail(
                rules.QUIT, problem, expected=before.picture(), got=game.board.picture()
            )
            return True
        await game.command(back)
    game.judge.passed(rules.QUIT)
    return True


async def send_malformed(session: Session) -> None:
    """It goes last, since a server that it brings down could be judged no further."""
    with trio.move_on_after(LONGEST_PLAY_S):
        while True:
            await trio.sleep(_PAUSE_S)
            if session.server.scenes_playing == 1:
                break
    waiting = session.check.random.sample(_MALFORMED, len(_MALFORMED))
    async with session.game() as game:
        await game.wait(1)
        is_up = await _send_until_closed(game, waiting)
    try:
        while is_up:
            is_last = not waiting
            async with session.game(may_end=True) as game:
                problem = "After malformed messages, a new game did not start."
                is_up = not game.is_silent and await _send_until_closed(game, waiting)
                if game.is_silent or is_last:
                    session.check.expect(rules.MALFORMED, is_up, problem)
            is_up &= not is_last
    except ConnectionError as error:
        problem = f"After malformed messages, the server cannot be reached: {error}."
        session.check.fail(rules.MALFORMED, problem)


async def _send_until_closed(game: Game, waiting: list[str]) -> bool:
    """False if the game hangs. To close the sender's socket is a fair answer."""
    game.may_end = True
    while waiting and not game.is_closed:
        await game.send(message := waiting.pop())
        await game.wait(1)
        if game.is_closed:
            game.judge.note(rules.MALFORMED, "The server closes the sender's socket.")
        elif game.is_silent:
            problem = f"After {message!a}, the socket stayed open but silent for {PATIENCE_S} s."
            game.judge.fail(rules.MALFORMED, problem)
            return False
    return True
