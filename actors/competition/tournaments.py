"""Opening, advancing and closing tournaments."""

import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from actors.competition.abandoned import abandonment
from actors.competition.announcer import announcement
from actors.competition.bracket import Progress
from actors.competition.entries import up_to_date
from actors.competition.fixtures import draw_groups, group_matches, match_count
from actors.competition.index import Manifest
from actors.competition.ladder import ranked
from actors.competition.records import (
    Entry,
    Format,
    Limits,
    Match,
    Tournament,
    TournamentState,
    encode,
)
from actors.competition.roster import Conflict, Roster, new_id
from actors.competition.state import Change, CompetitionState
from actors.competition.stored_matches import BLOCK
from worlds.contract.names import folded, read_name
from worlds.contract.settings import BadSetting

MOST_RUNNING = 20


def manifest_of(tournament: Tournament) -> Manifest:
    return Manifest(tournament.id, match_count(tournament.groups, tournament.format))


class Tournaments:
    def __init__(self, competition: CompetitionState, roster: Roster, game: str, kept: int) -> None:
        self._game = game
        self._competition, self._roster, self.kept = competition, roster, kept

    @property
    def oldest_first(self) -> list[Tournament]:
        return sorted(self._competition.tournaments.values(), key=lambda one: one.created_at)

    @property
    def running(self) -> list[Tournament]:
        running = (self._competition.tournaments[one] for one in self._competition.live)
        return sorted(running, key=lambda one: one.created_at)

    def entries(
        self, listed: Sequence[tuple[str, str | None]] | None, *, stranger: bool = False
    ) -> list[Entry]:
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
                entries[key] = Entry(new_id(), name, url, stranger)
        return list(entries.values())

    async def open(
        self,
        name: str,
        entries: list[Entry],
        format: Format,
        settings: Mapping[str, Any],
        seed: int | None = None,
        limits: Limits | None = None,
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
            limits=limits,
        )
        competition, slices = self._competition, self._competition.spare.slices()
        self._check_room()
        # The matches go ahead in small writes. They count only once the tournament is stored.
        with competition.staging(tournament) as series:
            async with competition.changing() as change:
                change.put(manifest_of(tournament))
            batch: dict[str, bytes] = {}
            await slices.pace()
            for match in group_matches(tournament):
                if len(batch) == BLOCK:
                    await competition.write_unheld(batch)
                    batch = {}
                await slices.pace()
                series.put(match)
                batch[match.document] = encode(match)
            async with competition.changing() as change:
                self._check_room()
                change.unheld |= batch
                change.put(
                    tournament := up_to_date(tournament, series.scoreboard, competition.bots)
                )
        return tournament

    def _check_room(self) -> None:
        if len(self._competition.live) >= MOST_RUNNING:
            raise Conflict(f"{MOST_RUNNING} tournaments are running, which is the most")

    async def cancel(self, tournament_id: str) -> None:
        """Results so far stay. Running matches count for nothing, and their games are ended."""
        async with self._competition.changing() as change:
            tournament = self._competition.tournaments.get(tournament_id)
            if tournament is None or tournament.state is TournamentState.FINISHED:
                raise Conflict("the tournament has finished")
            if tournament.state is TournamentState.CANCELLED:
                return
            slices = self._competition.spare.slices()
            for match in self._competition.live[tournament_id].matches.values():
                await slices.pace()
                if not match.ended:
                    change.delete(match)
            self._close(replace(tournament, state=TournamentState.CANCELLED), change)
            running = self._competition.running.values()
            change.unheld |= abandonment(one for one in running if one.series == tournament_id)

    async def conclude(self, match: Match, change: Change) -> None:
        """A round's last result and the next round are one write."""
        change.put(match)
        if (series := self._competition.live[match.series]).unended > 1:
            return
        await (slices := self._competition.spare.slices()).pace()
        tournament = self._competition.tournaments[match.series]
        progress = Progress(tournament, series.scoreboard.after(match))
        await slices.pace()
        if (following := progress.next_matches()) is None:
            unplayed = match_count(tournament.groups, tournament.format) - len(series.matches)
            tournament = replace(tournament, winner=progress.winner, unplayed=unplayed)
            self._close(replace(tournament, state=TournamentState.FINISHED), change)
        for one in following or ():
            await slices.pace()
            change.put(one)

    def _close(self, tournament: Tournament, change: Change) -> None:
        entries = [replace(entry, url="") for entry in tournament.entries]
        change.put(replace(tournament, entries=entries))
        change.unheld |= announcement(tournament, self._game)
        ended = [one for one in self.oldest_first if one.state is not TournamentState.RUNNING]
        for old in ended[: max(len(ended) + 1 - self.kept, 0)]:
            change.delete(old)
            change.put(manifest_of(old))  # By which the rest of it is deleted later.
