"""Stops a match that goes on too long, in a game whose rules need never end it.

The clocks count only the time in which the game is seen to run, and start again with a new leader.
"""

from collections.abc import Callable, Collection
from contextlib import suppress

import trio
from msgspec.structs import replace

from actors.competition.match_games import MatchGames, Turn
from actors.competition.records import Limits, Match
from actors.competition.state import CompetitionState
from actors.runtime.kind import Unavailable
from actors.runtime.metrics import Metrics
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError
from worlds.contract.world import Seat

_LOOK_EVERY_S = 1


class _Clocks:
    """Of one game."""

    def __init__(self, game: str) -> None:
        self.game, self._played_s, self._stalled_s = game, 0, 0
        self._turn: Turn | None = None

    def advance(self, match: Match, turn: Turn, limits: Limits) -> Match | None:
        """The match as stopped, once it is past a limit."""
        self._played_s += _LOOK_EVERY_S
        self._stalled_s = self._stalled_s + _LOOK_EVERY_S if turn == self._turn else 0
        self._turn = turn
        if turn.position and self._stalled_s >= max(limits.turn_limit_s, 2 * turn.allowed_s):
            return _stopped(match, f"after {self._stalled_s} s with no move", turn.waits_for)
        if self._played_s >= limits.time_limit_s:
            return _stopped(match, f"at the time limit of {limits.time_limit_s} s", ())
        return None


def _stopped(match: Match, why: str, at_fault: Collection[Seat]) -> Match:
    if all(seat is None or seat in at_fault for seat in match.seats):
        at_fault = ()
    players = [
        replace(one, forfeited=seat in at_fault)
        for one, seat in zip(match.players, match.seats, strict=True)
    ]
    return replace(match, players=players, stopped=f"stopped {why}")


class Timekeeper:
    def __init__(
        self,
        competition: CompetitionState,
        games: MatchGames,
        metrics: Metrics,
        limits_of: Callable[[Match], Limits | None],
    ) -> None:
        self._competition, self._games, self._metrics = competition, games, metrics
        self._limits_of = limits_of

    async def watch(self, document: str) -> None:
        """Returns once the match is no longer running."""
        clocks = _Clocks("")
        while (match := self._competition.running.get(document)) is not None:
            if (limits := self._limits_of(match)) is None:
                return
            assert match.game is not None
            clocks = clocks if clocks.game == match.game else _Clocks(match.game)
            with (
                Boundary(self._metrics, "competition", match.game),
                suppress(StoreError, Unavailable),
            ):
                await self._look(match, clocks, limits)
            await trio.sleep(_LOOK_EVERY_S)

    async def _look(self, match: Match, clocks: _Clocks, limits: Limits) -> None:
        if not match.stopped:
            turn = await self._games.turn(clocks.game)
            if turn is None or (stopped := clocks.advance(match, turn, limits)) is None:
                return
            # Stored first, or after a crash the game would seem to have been ended by an operator.
            async with self._competition.changing() as change:
                if self._competition.running.get(match.document) != match:
                    return
                change.put(stopped)
        await self._games.end(clocks.game)
