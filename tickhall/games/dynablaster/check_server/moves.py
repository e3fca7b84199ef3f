"""Scripts that walk. Each returns whether it has done its work."""

from collections.abc import Iterator

import trio

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.actions import step
from tickhall.games.dynablaster.check_server.board import MOVES, Board, Point, beside, distance
from tickhall.games.dynablaster.check_server.game import Game

_OBSTACLES = ("the edge", "a wall", "a barrier")
_HURRY_S, _PRESSES_A_SECOND, _FEWEST_PRESSES = 9, 16, 4
_FEWEST_SIGHTINGS = 4
_OPPOSITES = dict(zip(MOVES, ("ACT_RIGHT", "ACT_LEFT", "ACT_DOWN", "ACT_UP"), strict=True))


class Tour:
    """Takes a step in each direction, and walks into each sort of obstacle."""

    def __init__(self) -> None:
        self._untried = {*MOVES, *_OBSTACLES}

    async def play(self, game: Game) -> bool:
        while route := next(self._routes(game), None):
            for move in route[:-1]:
                if not await step(game, move):
                    return False
            move = route[-1]
            obstacle = game.board.obstacle(beside(game.at, move))
            if not await (_walk_into(game, move, obstacle) if obstacle else step(game, move)):
                return False
            self._untried.discard(obstacle or move)
            group = _OBSTACLES if obstacle else MOVES
            if self._untried.isdisjoint(group):
                game.judge.passed(rules.BLOCKED if obstacle else rules.STEP)
        return not self._untried

    def _routes(self, game: Game) -> Iterator[list[str]]:
        """Those whose last move tries something new."""
        board, moves = game.board, game.judge.check.random.sample(list(MOVES), len(MOVES))
        for at, route in board.routes(game.at):
            for move in moves:
                target = beside(at, move)
                is_free = board.is_free(target) or target == game.at
                if (move if is_free else board.obstacle(target)) in self._untried:
                    yield [*route, move]


async def _walk_into(game: Game, move: str, obstacle: str) -> bool:
    start, deaths, before = game.at, game.deaths, game.board
    await game.command(move)
    has_moved = await game.until(lambda: game.at != start)
    if game.deaths != deaths or not game.board.obstacle(beside(start, move)):
        return False
    if has_moved:
        problem = f"{move} at {start}, towards {obstacle}, led to {game.at}."
        went_astray = distance(start, game.at) == 1 and game.at != beside(start, move)
        rule = rules.STEP if went_astray else rules.BLOCKED
        game.judge.fail(rule, problem, expected=before.picture(), got=game.board.picture())
    return True


async def hurry(game: Game) -> bool:
    """Runs up and down a corridor, four times as fast as is allowed. `PlayerWatcher` times it."""
    move = max(MOVES, key=lambda one: _room(game.board, game.at, one))
    if (room := _room(game.board, game.at, move)) < 2:  # Frames could then not show any haste.
        game.judge.check.not_reached(rules.SPEED, "no game began with room to run")
        return False
    sightings, at, end = 0, game.at, trio.current_time() + _HURRY_S
    while trio.current_time() < end and not game.deaths:
        for _ in range(max(room, _FEWEST_PRESSES)):
            await game.command(move)
            await trio.sleep(1 / _PRESSES_A_SECOND)
            sightings, at = sightings + (game.at != at), game.at
        move = _OPPOSITES[move]
    await game.wait(2)
    if is_done := sightings >= _FEWEST_SIGHTINGS and not game.deaths:
        game.judge.passed(rules.SPEED)
    return is_done or not game.deaths


def _room(board: Board, at: Point, move: str) -> int:
    cells = 0
    while board.is_free(beside(at, move, cells + 1)):
        cells += 1
    return cells
