"""How an arena bot is checked, and how its matches are explained."""

from functools import partial

from protocols.arena import explaining
from protocols.arena.codec import RequestBodies, read_action, seat_headers
from protocols.arena.positions import LETTER, POSITIONS
from protocols.arena.seat_history import SeatHistory
from protocols.competition.examiner import Judgement, Position
from worlds.arena.board import Board
from worlds.arena.forecast import havens_from, steps_from
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Action
from worlds.contract.cells import holds


class ArenaExaminer:
    expected = "a move, a digit or a space"
    longest_deadline_ms = 2000
    advice = staticmethod(explaining.advice)
    history = SeatHistory

    def deadline_ms(self, settings: ArenaSettings) -> int:
        return settings.tick_ms

    def positions(self, settings: ArenaSettings) -> list[Position]:
        headers = seat_headers(LETTER, 0)
        return [
            Position(
                one.title,
                tick,
                RequestBodies().encode(one.board, LETTER),
                headers,
                partial(_judge, one.board),
            )
            for tick, one in enumerate(POSITIONS)
        ]


def _judge(board: Board, body: bytes) -> Judgement:
    _, verdict = explaining.effect(board, LETTER, action := read_action(body))
    return Judgement(action, verdict, _hint(board, action))


def _hint(board: Board, action: Action) -> str:
    """About the play, which fails no check."""
    here, havens = board.players[LETTER], havens_from(board.layout, board.bombs)
    counts, _ = explaining.effect(board, LETTER, action)
    there = here + board.layout.step(action) if counts else here
    if steps_from(board, here) & havens and not holds(havens, there):
        return "After this the fire cannot be escaped, and there was a safe move."
    if not counts and not action.isdigit():
        return "A blocked move stands still. A cell is map[y][x], and y grows downwards."
    return ""
