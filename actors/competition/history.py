"""Finds a tournament's matches and counts, in memory while it runs and in the store afterwards.

Any coroutine here may raise `StoreError` or `Deleted`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import trio

from actors.competition import index
from actors.competition.fixtures import match_count
from actors.competition.index import Ending, Summary
from actors.competition.records import Match, MatchState, Tournament, TournamentState
from actors.competition.series import TournamentSeries
from actors.competition.state import CompetitionState
from actors.competition.stored_matches import (
    BLOCK,
    blocks,
    read_block,
    read_match,
    read_one,
    read_series,
)
from actors.runtime.spare_time import Slices
from actors.storage.store import StoreError


class Deleted(Exception):
    """The tournament made room for a newer one while it was being read."""


def plays_in(bot_id: str, tournament: Tournament) -> bool:
    return any(bot_id in group for group in tournament.groups)


class History:
    def __init__(self, competition: CompetitionState) -> None:
        self._competition, self._store = competition, competition.store
        self._reading = trio.Lock()  # One whole tournament at a time, which bounds the memory.
        self._unindexed: dict[str, Summary] = {}

    def in_memory(self, tournament_id: str) -> TournamentSeries | None:
        competition = self._competition
        return competition.live.get(tournament_id) or competition.ended.find(tournament_id)

    async def series(self, tournament: Tournament) -> TournamentSeries:
        """All of its matches."""
        return self.in_memory(tournament.id) or await self._competition.ended.get(
            tournament.id, partial(self.read, tournament)
        )

    async def read(self, tournament: Tournament) -> TournamentSeries:
        """An ended tournament's matches, leaving the cache as it is."""
        async with self._reading:
            with self._while_kept(tournament):
                return await read_series(self._store, tournament, self._competition.spare.slices())

    async def matches_done(self, tournament: Tournament) -> int:
        if tournament.state is TournamentState.FINISHED:
            return match_count(tournament.groups, tournament.format) - tournament.unplayed
        return (await self.summary(tournament)).matches_done

    async def summary(self, tournament: Tournament) -> Summary:
        competition = self._competition
        if (live := competition.live.get(tournament.id)) is not None:
            return live.summary()
        if summary := self._indexed(tournament) or self._unindexed.get(tournament.id):
            return summary
        summary = (await self.series(tournament)).summary()
        kept = {key: one for key, one in self._unindexed.items() if key in competition.tournaments}
        self._unindexed = {**kept, tournament.id: summary}
        return summary

    async def endings(self, tournament: Tournament, bot_id: str) -> list[Ending]:
        """Of the matches of one of its bots, oldest first. Use them before the next `await`."""
        if self.in_memory(tournament.id) or not self._indexed(tournament):
            return (await self.series(tournament)).endings_by_bot.get(bot_id, [])
        name = index.bot_indexes_prefix(tournament.id) + bot_id
        with self._while_kept(tournament):
            return index.decode_bot_index(name, await read_one(self._store, name)).endings

    async def match(self, tournament: Tournament, number: int) -> Match:
        """One that has ended."""
        if (series := self.in_memory(tournament.id)) is not None:
            return series.matches[number]
        with self._while_kept(tournament):
            return await read_match(self._store, tournament.id, number)

    async def matches(
        self,
        tournament: Tournament,
        *,
        bot_id: str | None = None,
        state: MatchState | None = None,
        past: int = 0,
        most: int | None = None,
    ) -> list[Match]:
        """In order, from the first after number `past`."""
        in_memory = self.in_memory(tournament.id)
        if (bot_id is not None and not plays_in(bot_id, tournament)) or (
            state in (MatchState.PENDING, MatchState.RUNNING)
            and tournament.id not in self._competition.live
        ):
            return []
        page = _Page(bot_id, state, past, most, self._competition.spare.slices())
        if in_memory or (most is None and bot_id is None):
            await page.take(list((await self.series(tournament)).matches.values()))
        elif bot_id is not None:
            await self._read_by_bot(tournament, bot_id, page)
        else:
            await self._read_blocks(tournament, page)
        return page.matches

    async def _read_by_bot(self, tournament: Tournament, bot_id: str, page: "_Page") -> None:
        numbers = sorted(number for _, number in await self.endings(tournament, bot_id))
        if self.in_memory(tournament.id) is None and len(numbers) > 10 * len(blocks(tournament)):
            await self._read_blocks(tournament, page)  # A read costs as much as ten documents.
            return
        for number in numbers:
            if number > page.past and not page.is_full:
                await page.take([await self.match(tournament, number)])

    async def _read_blocks(self, tournament: Tournament, page: "_Page") -> None:
        with self._while_kept(tournament):
            for first in blocks(tournament, page.past):
                if not page.is_full:
                    await page.take(
                        await read_block(self._store, tournament.id, first, page.slices)
                    )

    def _indexed(self, tournament: Tournament) -> Summary | None:
        manifest = self._competition.manifests.get(tournament.id)
        return manifest.summary if manifest else None

    @contextmanager
    def _while_kept(self, tournament: Tournament) -> Iterator[None]:
        """What was read of a deleted tournament may be only a part."""
        try:
            yield
        except StoreError:
            if tournament.id in self._competition.tournaments:
                raise
        if tournament.id not in self._competition.tournaments:
            raise Deleted(tournament.id)


class _Page:
    """Takes the matches that were asked for, until it has enough."""

    def __init__(
        self,
        bot_id: str | None,
        state: MatchState | None,
        past: int,
        most: int | None,
        slices: Slices,
    ) -> None:
        self._bot_id, self._state, self._most = bot_id, state, most
        self.past, self.slices = past, slices
        self.matches: list[Match] = []

    @property
    def is_full(self) -> bool:
        return len(self.matches) == self._most

    async def take(self, offered: list[Match]) -> None:
        for start in range(0, len(offered), BLOCK):
            await self.slices.pace()
            self.matches += filter(self._wants, offered[start : start + BLOCK])
            if self._most is not None and len(self.matches) >= self._most:
                del self.matches[self._most :]
                return

    def _wants(self, match: Match) -> bool:
        return (
            match.number > self.past
            and self._state in (None, match.state)
            and (self._bot_id is None or any(one.bot == self._bot_id for one in match.players))
        )
