"""The built-in opponents. None remembers anything, so a recovered match goes on the same."""

from collections.abc import Callable

from worlds.arena.board import Board
from worlds.arena.bot import ArenaBot
from worlds.arena.settings import ArenaSettings
from worlds.arena.tactician import Tactician
from worlds.arena.world import STAND, Action
from worlds.contract.rng import Rng
from worlds.contract.world import Seat

Strength = Callable[[Board, Seat, ArenaSettings, Rng], Action]
_LAPSES_ONE_TICK_IN = 3


def _easy(board: Board, seat: Seat, settings: ArenaSettings, rng: Rng) -> Action:
    if rng.below(_LAPSES_ONE_TICK_IN) == 0:
        return rng.choice((STAND, *"LRUD"))
    return _medium(board, seat, settings, rng)


def _medium(board: Board, seat: Seat, settings: ArenaSettings, rng: Rng) -> Action:
    return ArenaBot(seat, rng.below(1 << 64), settings.power).decide(board)[0]


def _hard(board: Board, seat: Seat, settings: ArenaSettings, rng: Rng) -> Action:
    return Tactician(board, seat, settings).choose(rng)


STRENGTHS: dict[str, Strength] = {"easy": _easy, "medium": _medium, "hard": _hard}


def decide(
    strength: Strength, board: Board, seat: Seat, settings: ArenaSettings, seed: int
) -> Action:
    turn = Rng(board.tick << 8 | ord(seat)).below(1 << 64)
    return strength(board, seat, settings, Rng(seed ^ turn))
