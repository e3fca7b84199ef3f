"""A stretch of ordinary play, long enough for a second bomb. The watchers judge most of it."""

import trio

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.actions import free_moves, set_bomb, step
from tickhall.games.dynablaster.check_server.board import CORNERS, MOVES, Point, beside, in_reach
from tickhall.games.dynablaster.check_server.game import Game
from tickhall.games.dynablaster.check_server.players import GROWTH
from tickhall.games.dynablaster.check_server.session import LONGEST_PLAY_S, Session

_DIGGERS, _HIDERS = 2, 3  # Those who hide are likelier to last the 30 s.
_STOP_DIGGING_S = 24
_LATEST_GROWTH_S = 42
_LONGEST_ESCAPE = 4
_LIFE_ROUNDS = 30


async def play_a_stretch(session: Session) -> None:
    layouts: list[frozenset[Point]] = []
    for rule in (rules.GROWTH, rules.SECOND):
        session.check.not_reached(rule, "too few players lived to get a second bomb")

    async def play(digs: bool) -> None:
        async with session.game() as game:
            layouts.append(frozenset(game.board.barriers))
            if len(layouts) == _DIGGERS + _HIDERS and all(layouts):
                problem = f"{len(layouts)} games began with the same barriers."
                are_random = len(set(layouts)) > 1
                game.judge.expect(rules.BARRIERS, are_random, problem, got=game.board.picture())
            with trio.move_on_at(began + LONGEST_PLAY_S):
                await _play(game, digs, began)

    began = trio.current_time()
    async with trio.open_nursery() as nursery:
        for number in range(_DIGGERS + _HIDERS):
            nursery.start_soon(play, number < _DIGGERS)


async def _play(game: Game, digs: bool, began: float) -> None:
    while (age_s := trio.current_time() - began) < _LATEST_GROWTH_S:
        is_ready = game.board.has_nothing_out(game.me) and not _is_threatened(game, game.at)
        if is_ready and game.has_grown and game.player.is_live and age_s > _STOP_DIGGING_S:
            await _spend_both_bombs(game)
            return
        if game.age.is_over(GROWTH.longest_s):
            break
        await _take_a_turn(game, digs and age_s < _STOP_DIGGING_S)
    await game.wait(2)


def _is_threatened(game: Game, point: Point) -> bool:
    return point in game.board.burning or any(in_reach(at, point) for at in game.board.bombs)


async def _take_a_turn(game: Game, digs: bool) -> None:
    board, route = game.board, None
    if game.player.is_live and _is_threatened(game, game.at):
        ways = (way for at, way in board.routes(game.at) if not _is_threatened(game, at))
        route = next(ways, None)
    elif game.player.is_live and digs and board.has_nothing_out(game.me):
        safe = board.routes(game.at, lambda at: not _is_threatened(game, at))
        route = next((way for at, way in safe if _is_worth_a_bomb(game, at)), None)
    if route == [] and await set_bomb(game):
        return
    if route:  # Among bots and fire, a move that fails proves nothing.
        start = game.at
        await game.command(route[0])
        await game.until(lambda: game.at != start)
    await game.wait(2)


def _is_worth_a_bomb(game: Game, point: Point) -> bool:
    board = game.board
    return any(beside(point, move) in board.barriers for move in MOVES) and any(
        len(way) <= _LONGEST_ESCAPE and not in_reach(point, at) for at, way in board.routes(point)
    )


async def _spend_both_bombs(game: Game) -> None:
    """Then it dies away from a corner, so that its return shows what is reset."""
    deaths = game.deaths
    moves = sorted(free_moves(game), key=lambda move: beside(game.at, move) in CORNERS)
    if moves and await set_bomb(game) and await step(game, moves[0]):
        await set_bomb(game, rules.SECOND)
    if await game.until(lambda: game.deaths > deaths, _LIFE_ROUNDS):
        await game.until(lambda: game.player.is_live, _LIFE_ROUNDS)
