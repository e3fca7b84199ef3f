"""Sees one match through, from its booking to its result.

A match is followed by its game's id alone, since the game may move to another node, or the
referee to another process. Every step starts from what is stored, so any may be repeated.
"""

import time
from collections.abc import Awaitable, Callable, Mapping
from string import ascii_uppercase
from typing import Any

import trio
from msgspec.structs import replace

from actors.competition.match_rules import MatchRules, seats_in
from actors.competition.records import LADDER, Match, MatchState, Player
from actors.competition.state import Change, CompetitionState
from actors.runtime.kind import Entrant, Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.reports import await_result
from actors.runtime.supervision import Boundary, report_fault
from actors.storage.formats import GameState, Report
from actors.storage.store import StoreError
from worlds.contract.settings import BadSetting
from worlds.contract.world import Seat

RETRY_S = 1.0
MOST_ATTEMPTS = 3  # For a tournament's match. The ladder just goes on to its next.


class Referee:
    def __init__(
        self,
        lobby: Lobby,
        competition: CompetitionState,
        rules: MatchRules,
        ladder_settings: Mapping[str, Any],
        conclude: Callable[[Match, Change], Awaitable[None]],
    ) -> None:
        self._lobby, self._competition, self._rules = lobby, competition, rules
        self.ladder_settings, self._conclude = ladder_settings, conclude

    def book(self, match: Match) -> Match:
        """The match with an id for its next game. It must be stored before that starts."""
        length = self._rules.length_setting
        ticks = self._settings(match)[length] if length else 0
        game_id = self._lobby.archive.store.new_game_id()
        return replace(match, state=MatchState.RUNNING, game=game_id, ticks=ticks)

    async def follow(self, document: str) -> None:
        """Returns once the match is no longer running. Cancelling it loses nothing."""
        while (match := self._competition.running.get(document)) is not None:
            with Boundary(self._lobby.metrics, "competition", match.game):
                try:
                    await self._take_a_step(match)
                    continue
                except (StoreError, Unavailable):
                    pass
            await trio.sleep(RETRY_S)

    async def _take_a_step(self, match: Match) -> None:
        assert match.game is not None
        if (result := await await_result(self._lobby, match.game)) is not None:
            await self._record(match, self._judge(match, result))
            return
        await self._lobby.spare.turn()  # Many matches may be booked at once.
        if self._is_current(match) and (changed := self._start(match)) is not None:
            await self._record(match, changed)

    def _start(self, match: Match) -> Match | None:
        """Starts its game, or else returns what has become of the match."""
        assert match.game is not None
        found = [None if one.absent else self._entrant(match, one.bot) for one in match.players]
        players = [
            replace(one, name=entrant.name) if entrant else replace(one, absent=True)
            for one, entrant in zip(match.players, found, strict=True)
        ]
        entrants = [entrant for entrant in found if entrant is not None]
        if len(entrants) < 2:
            walkover = bool(entrants) and match.series != LADDER
            state = MatchState.FINISHED if walkover else MatchState.VOID
            note = "a walkover: the others had withdrawn" if walkover else "its bots had withdrawn"
            return replace(match, players=players, state=state, game=None, note=note)
        try:
            draft = self._rules.draft(self._settings(match), match.seed, entrants)
            if (players := _seated(players, seats_in(draft))) != match.players:
                return replace(match, players=players)
            self._lobby.start(draft, game_id=match.game, access=self._rules.new_access())
        except BadSetting as error:
            return replace(match, state=MatchState.VOID, game=None, note=f"no game: {error}")
        except Unavailable:
            raise
        except Exception as error:  # The seed would make the rules raise again.
            report_fault(self._lobby.metrics, "competition", error, match.game)
            return replace(
                match, state=MatchState.VOID, game=None, note="no game: its rules failed"
            )
        return None

    def _judge(self, match: Match, result: Report) -> Match:
        flaw = _flaw(match, result)
        if flaw or not result.cut_short:  # It ended by itself, before it could be stopped.
            players = [replace(one, forfeited=False) for one in match.players]
            match = replace(match, players=players, stopped="")
        if flaw is None:
            scores = {one.id: one.score for one in reversed(result.players)}
            players = [
                replace(one, score=scores.get(seat, 0)) if seat else one
                for one, seat in zip(match.players, match.seats, strict=True)
            ]
            note = match.stopped or match.note
            return replace(match, players=players, state=MatchState.FINISHED, note=note)
        match = replace(match, attempts=match.attempts + 1)
        if match.series == LADDER or match.attempts >= MOST_ATTEMPTS:
            return replace(match, state=MatchState.VOID, note=f"its game {flaw}")
        return self.book(replace(match, note=f"played again, since game {result.id} {flaw}"))

    async def _record(self, before: Match, match: Match) -> None:
        async with self._competition.changing() as change:
            if not self._is_current(before):
                return
            if match.ended:
                await self._conclude(replace(match, ended_at=time.time()), change)
            else:
                change.put(match)

    def _is_current(self, match: Match) -> bool:
        """False once its tournament is cancelled."""
        return self._competition.running.get(match.document) == match

    def _settings(self, match: Match) -> Mapping[str, Any]:
        if match.series == LADDER:
            return self.ladder_settings
        return self._competition.tournaments[match.series].settings

    def _entrant(self, match: Match, bot_id: str) -> Entrant | None:
        """With the name and URL that it has now. None if it has withdrawn."""
        if (bot := self._competition.bots.get(bot_id)) is not None:
            return Entrant(bot.name, bot.url, bot.stranger)
        entries = (
            [] if match.series == LADDER else self._competition.tournaments[match.series].entries
        )
        entry = next((one for one in entries if one.id == bot_id), None)
        return Entrant(entry.name, entry.url, entry.stranger) if entry and entry.url else None


def _seated(players: list[Player], seats: list[Seat]) -> list[Player]:
    are_letters = seats == list(ascii_uppercase[: len(seats)])
    given = iter(seats)
    return [replace(one, seat="" if one.absent or are_letters else next(given)) for one in players]


def _flaw(match: Match, result: Report) -> str | None:
    if result.state is not GameState.FINISHED:
        return "failed"
    if result.tick < match.ticks or (result.cut_short and not match.stopped):
        return "was ended early"
    seated = [player.name for player in match.players if not player.absent]
    # Only a game of fixed length is known to list its players in order, and by their whole names.
    if result.reseated or (match.ticks and [player.name for player in result.players] != seated):
        return "had its bots changed"
    return None
