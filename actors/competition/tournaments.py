"""Opening, advancing and closing tournaments."""

import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from actors.competition.bracket import Progress
from actors.competition.fixtures import draw_groups, group_matches
from actors.competition.ladder import ranked
from actors.competition.records import Entry, Format, Match, Tournament, TournamentState
from actors.competition.roster import Conflict, Roster, folded, new_id, read_name
from actors.competition.state import Change, CompetitionState
from worlds.contract.settings import BadSetting

MOST_RUNNING = 20


class Tournaments:
    def __init__(self, competition: CompetitionState, roster: Roster, kept: int) -> None:
        self._competition, self._roster, self._kept = competition, roster, kept

    @property
    def oldest_first(self) -> list[Tournament]:
        return sorted(self._competition.tournaments.values(), key=lambda one: one.created_at)

    @property
    def running(self) -> list[Tournament]:
        return [one for one in self.oldest_first if one.state is TournamentState.RUNNING]

    def progress(self, tournament: Tournament) -> Progress:
        return Progress(tournament, list(self._competition.matches(tournament.id).values()))

    def entries(self, listed: Sequence[tuple[str, str | None]] | None) -> list[Entry]:
        """From names with or without URLs. With no list, all who have signed up, best first."""
        if listed is None:
            return [Entry(bot.id, bot.name) for bot in ranked(self._roster.signed_up)]
        signed_up = {folded(bot.name): bot for bot in self._competition.bots.values()}
        entries: dict[str, Entry] = {}
        for index, (text, url) in enumerate(listed):
            try:
                if (key := folded(name := read_name(text))) in entries:
                    raise BadSetting("name", f"{name!r} is listed twice")
                if url is None and key not in signed_up:
                    raise BadSetting("url", f"required, since no bot has signed up as {name!r}")
            except BadSetting as error:
                raise error.under(f"entrants[{index}]") from None
            if url is None:
                entries[key] = Entry(signed_up[key].id, signed_up[key].name)
            else:
                entries[key] = Entry(new_id(), name, url)
        return list(entries.values())

    async def open(
        self,
        name: str,
        entries: list[Entry],
        format: Format,
        settings: Mapping[str, Any],
        seed: int | None = None,
    ) -> Tournament:
        tournament = Tournament(
            id=new_id(),
            name=read_name(name),
            created_at=time.time(),
            seed=secrets.randbits(53) if seed is None else seed,
            settings=dict(settings),
            format=format,
            entries=entries,
            groups=draw_groups([entry.id for entry in entries], format),
        )
        async with self._competition.changing() as change:
            if len(self.running) >= MOST_RUNNING:
                raise Conflict(f"{MOST_RUNNING} tournaments are running, which is the most")
            change.put(tournament, *group_matches(tournament))
        return tournament

    async def cancel(self, tournament_id: str) -> list[Match]:
        """Results so far stay. It returns the matches that now count for nothing."""
        async with self._competition.changing() as change:
            tournament = self._competition.tournaments.get(tournament_id)
            if tournament is None or tournament.state is TournamentState.FINISHED:
                raise Conflict("the tournament has finished")
            if tournament.state is TournamentState.CANCELLED:
                return []
            dropped = [
                one for one in self._competition.matches(tournament_id).values() if not one.ended
            ]
            change.delete(*dropped)
            self._close(replace(tournament, state=TournamentState.CANCELLED), change)
        return dropped

    def conclude(self, match: Match, change: Change) -> None:
        """A round's last result and the next round are one write."""
        change.put(match)
        matches: Collection[Match] = {
            **self._competition.matches(match.series),
            match.number: match,
        }.values()
        if not all(one.ended for one in matches):
            return
        tournament = self._competition.tournaments[match.series]
        progress = Progress(tournament, matches)
        if following := progress.next_matches():
            change.put(*following)
        else:
            winner = progress.standings()[0][0].bot
            self._close(replace(tournament, state=TournamentState.FINISHED, winner=winner), change)

    def _close(self, tournament: Tournament, change: Change) -> None:
        entries = [replace(entry, url="") for entry in tournament.entries]
        change.put(replace(tournament, entries=entries))
        ended = [one for one in self.oldest_first if one.state is not TournamentState.RUNNING]
        for old in ended[: max(len(ended) + 1 - self._kept, 0)]:
            change.delete(old, *self._competition.matches(old.id).values())
