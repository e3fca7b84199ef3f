"""The task that runs a competition: it decides which matches start, and has each followed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
import trio

from actors.competition.abandoned import end_abandoned_games
from actors.competition.announcer import announce_tournaments
from actors.competition.entries import follow_roster
from actors.competition.history import History
from actors.competition.ladder import Ladder
from actors.competition.match_games import MatchGames
from actors.competition.records import LADDER, Match, Tournament
from actors.competition.referee import RETRY_S, Referee
from actors.competition.roster import Roster
from actors.competition.settings import CompetitionSettings
from actors.competition.state import Change, CompetitionState
from actors.competition.tournaments import Tournaments
from actors.competition.upkeep import Upkeep
from actors.runtime.drafts import Draft
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError
from worlds.contract.rng import Rng

_LOOK_EVERY_S = 1.0  # Even with no change, since the lobby does not say when it reopens.
_MOST_BOOKED = 50  # In one write. The next follows at once.


@dataclass(frozen=True, kw_only=True)
class MatchRules:
    """The game that bots compete in. Its setting `ticks` is the length of a match."""

    game: str
    usual: Mapping[str, Any]  # Settings in place of the server's defaults.
    fixed: Mapping[str, Any]  # Those that not even a tournament may change.
    opponents: Mapping[str, str]  # The built-in ones' URLs, by id.


class Director:
    def __init__(
        self,
        lobby: Lobby,
        competition: CompetitionState,
        match_rules: MatchRules,
        settings: CompetitionSettings,
        rng: Rng,
        games: MatchGames,
    ) -> None:
        self._lobby, self.competition, self.match_rules = lobby, competition, match_rules
        self._settings, self._games = settings, games
        self.roster = Roster(competition, settings.max_bots)
        self.ladder = Ladder(competition, settings, rng)
        self.tournaments = Tournaments(competition, self.roster, settings.keep_tournaments)
        self.history = History(competition)
        self._upkeep = Upkeep(competition, self.history, lobby.metrics)
        usual = self.match_settings({})
        self._referee = Referee(lobby, competition, match_rules.game, usual, self._conclude)
        self._followed: set[str] = set()
        self._ladder_rests_until = -math.inf

    def use(self, settings: CompetitionSettings, match_rules: MatchRules) -> None:
        """Matches in play and tournaments keep the game settings that they began with."""
        self._settings = self.ladder.settings = settings
        self.roster.most, self.tournaments.kept = settings.max_bots, settings.keep_tournaments
        self._ladder_rests_until = min(
            self._ladder_rests_until, trio.current_time() + settings.ladder_rest_s
        )
        self.match_rules = match_rules
        with Boundary(self._lobby.metrics, "competition"):
            self._referee.ladder_settings = self.match_settings({})

    def match_settings(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, for a match with these changes. Raises `BadSetting`."""
        match_rules = self.match_rules
        draft = Draft(self._lobby.kinds, match_rules.game, {**match_rules.usual, **changes}, 0)
        return {**msgspec.structs.asdict(draft.settings), **match_rules.fixed}

    async def prepare(self) -> None:
        """Call it before `run`. Raises `StoreError`."""
        await self.roster.add_opponents(self.match_rules.opponents)
        async with self.competition.changing() as change:
            follow_roster(self.competition, change)  # An older release did not.

    async def run(self) -> None:
        """Until it is cancelled. Its games go on without it, and the next run takes them up."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._upkeep.run)
                nursery.start_soon(announce_tournaments, self.competition, self._lobby)
                nursery.start_soon(end_abandoned_games, self.competition, self._lobby, self._games)
                while True:
                    changed = self.competition.changed
                    went_well = await self._book_matches()
                    for document in sorted(self.competition.running.keys() - self._followed):
                        self._followed.add(document)
                        nursery.start_soon(self._follow, document)
                    if not went_well:
                        await trio.sleep(RETRY_S)
                    rest_s = self._ladder_rests_until - trio.current_time()
                    with trio.move_on_after(
                        rest_s if 0 < rest_s < _LOOK_EVERY_S else _LOOK_EVERY_S
                    ):
                        await changed.wait()
        finally:
            self.competition.closed = True

    async def _follow(self, document: str) -> None:
        await self._referee.follow(document)
        self._followed.remove(document)

    async def _book_matches(self) -> bool:
        with Boundary(self._lobby.metrics, "competition"), suppress(StoreError, Unavailable):
            async with self.competition.changing() as change:
                room = self._settings.matches_at_once - len(self.competition.running)
                if room > 0 and self._lobby.refusal is None:
                    playable = islice(self._playable(), min(room, _MOST_BOOKED))
                    change.put(*map(self._referee.book, playable))
            return True
        return False

    def _playable(self) -> Iterator[Match]:
        """Tournaments come first. The ladder takes only bots that have nothing else to do."""
        load = Counter(
            one.bot for match in self.competition.running.values() for one in match.players
        )
        for tournament in self.tournaments.running:
            yield from self._playable_in(tournament, load)
        now = trio.current_time()
        if now >= self._ladder_rests_until and (next_match := self.ladder.next_match(load)):
            self._ladder_rests_until = now + self._settings.ladder_rest_s
            yield next_match

    def _playable_in(self, tournament: Tournament, load: Counter[str]) -> Iterator[Match]:
        """In order. It adds each match that it yields to `load`."""
        series, cap = self.competition.live[tournament.id], tournament.format.matches_per_bot
        full = {bot for bot, matches in load.items() if matches >= cap}
        for number, bots in series.pending.items():
            if full.isdisjoint(bots):
                load.update(bots)
                full.update(bot for bot in bots if load[bot] >= cap)
                yield series.matches[number]

    async def _conclude(self, match: Match, change: Change) -> None:
        if match.series == LADDER:
            self.ladder.conclude(match, change)
        else:
            await self.tournaments.conclude(match, change)
