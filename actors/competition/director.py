"""The task that runs one game's competition: it starts matches, and has each followed."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import trio

from actors.competition.abandoned import end_abandoned_games
from actors.competition.announcer import announce_tournaments
from actors.competition.entries import follow_roster
from actors.competition.history import History
from actors.competition.ladder import Ladder
from actors.competition.match_games import MatchGames
from actors.competition.match_rules import MOST_PLAYERS, MatchRules
from actors.competition.records import LADDER, Limits, Match, Tournament
from actors.competition.referee import RETRY_S, Referee
from actors.competition.roster import Roster
from actors.competition.settings import CompetitionSettings
from actors.competition.state import Change, CompetitionState
from actors.competition.timekeeper import Timekeeper
from actors.competition.tournaments import Tournaments
from actors.competition.upkeep import Upkeep
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError
from worlds.contract.rng import Rng

_LOOK_EVERY_S = 1.0  # Even with no change, since the lobby does not say when it reopens.
_MOST_BOOKED = 50  # In one write. The next follows at once.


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
        self.ladder = Ladder(competition, settings, rng, self._ladder_size)
        self.tournaments = Tournaments(
            competition, self.roster, self.game, settings.keep_tournaments
        )
        self.history = History(competition)
        self._upkeep = Upkeep(competition, self.history, lobby.metrics)
        usual = match_rules.settings({})
        self._referee = Referee(lobby, competition, match_rules, usual, self._conclude)
        self._timekeeper = Timekeeper(competition, games, lobby.metrics, self._limits_of)
        self._ladder_sizes: dict[int, int | None] = {}  # By the number of bots.
        self._followed: set[str] = set()
        self._ladder_rests_until = -math.inf

    @property
    def game(self) -> str:
        return self.match_rules.game

    @property
    def limits(self) -> Limits | None:
        """The ladder's, and a new tournament's unless it has its own."""
        return None if self.match_rules.length_setting else self._settings.limits

    def use(self, settings: CompetitionSettings, match_rules: MatchRules) -> None:
        """Matches in play and tournaments keep the game settings that they began with."""
        self._settings = self.ladder.settings = settings
        self.roster.most, self.tournaments.kept = settings.max_bots, settings.keep_tournaments
        self._ladder_rests_until = min(
            self._ladder_rests_until, trio.current_time() + settings.ladder_rest_s
        )
        self.match_rules, self._ladder_sizes = match_rules, {}
        with Boundary(self._lobby.metrics, "competition"):
            self._referee.ladder_settings = match_rules.settings({})

    async def prepare(self) -> None:
        """Call it before `run`. Raises `StoreError`."""
        await self.roster.add_opponents(self.match_rules.opponents)
        async with self.competition.changing() as change:
            await follow_roster(self.competition, change)  # An older release did not.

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
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._timekeeper.watch, document)
            await self._referee.follow(document)
            nursery.cancel_scope.cancel()
        self._followed.remove(document)

    def _limits_of(self, match: Match) -> Limits | None:
        if match.series == LADDER:
            return self.limits
        return self.competition.tournaments[match.series].limits

    def _ladder_size(self, bots: int) -> int | None:
        if (bots := min(bots, MOST_PLAYERS)) not in self._ladder_sizes:
            self._ladder_sizes[bots] = self.match_rules.nearest_size(
                self._referee.ladder_settings, self._settings.ladder_players, bots
            )
        return self._ladder_sizes[bots]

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
