"""Judges a game's first map."""

from itertools import permutations

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import (
    CORNERS,
    HEIGHT,
    POINTS,
    WALLS,
    WIDTH,
    Board,
    distance,
)
from tickhall.games.dynablaster.check_server.verdicts import Judge

_FIRST_DEATH_S = 2.0  # No bomb goes off sooner.


def judge_opening(judge: Judge, board: Board, age_s: float) -> str:
    """Returns our player's id. The bots have had up to `age_s` to move."""
    _judge_ground(judge, board)
    seated = [(at, one) for at, things in board.cells.items() for one in things if one.is_player]
    humans = [(at, one) for at, one in seated if one.type == "Player"]
    counts = len(humans), len(seated) - len(humans), len(board.players)
    summary = "{} Player, {} AIPlayer, {} different ids".format
    judge.require(
        rules.PLAYERS,
        counts == (1, 3, 4),
        "The first map has the wrong players.",
        expected=summary(1, 3, 4),
        got=summary(*counts),
    )
    steps = {"Player": 0, "AIPlayer": 1 + 4 * age_s}
    are_placed = any(
        all(distance(at, to) <= steps[one.type] for (at, one), to in zip(seated, way, strict=True))
        for way in permutations(CORNERS)
    )
    are_alive = age_s > _FIRST_DEATH_S or all(one.is_live for _, one in seated)
    home, me = humans[0]
    corners = dict.fromkeys(CORNERS, "A") | {min(CORNERS, key=lambda at: distance(at, home)): "P"}
    judge.expect(
        rules.CORNERS,
        are_placed and are_alive,
        "The first map does not have a LIVE player at each corner.",
        expected=board.picture({at: "." for at, _ in seated} | corners),
        got=board.picture(),
    )
    if me.bomb_count != 1:
        judge.note(rules.LIMIT, f"bombCount starts at {me.bomb_count}.")
    return me.who


def _judge_ground(judge: Judge, board: Board) -> None:
    if all(board.cells.values()):
        judge.note(rules.GETMAP, "Whole maps leave empty cells out.")
        judge.passed(rules.SIZE)  # None is off the board, and the walls are judged next.
    else:
        judge.require(
            rules.SIZE,
            board.cells.keys() == POINTS,
            f"The map lists empty cells, yet has {len(board.cells)} in all, not {WIDTH * HEIGHT}.",
            expected=board.picture(),
            got=board.picture(dict.fromkeys(POINTS - board.cells.keys(), "?")),
        )
    judge.require(
        rules.WALLS,
        board.walls == WALLS,
        "The first map has walls missing or out of place.",
        expected=board.picture(dict.fromkeys(board.walls, ".") | dict.fromkeys(WALLS, "#")),
        got=board.picture(),
    )
    if not board.barriers:
        judge.fail(rules.BARRIERS, "The first map has no barriers.", got=board.picture())
    elif shared := board.barriers & WALLS:
        judge.fail(rules.BARRIERS, f"A barrier shares {min(shared)} with a wall.")
