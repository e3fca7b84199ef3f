"""Turns a tournament's tables into replies."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import asdict

from actors.competition import bracket, records, tables
from actors.competition.fixtures import group_name
from actors.competition.records import TournamentState
from actors.competition.series import TournamentSeries
from actors.runtime.spare_time import Slices
from protocols.competition import models, views
from protocols.competition.bodies import encoded


class Standing(NamedTuple):
    tally: tables.Tally
    reached: str | None
    tie_break: str | None


class TournamentView:
    """As the tournament stood when this was made, however long the reply then takes."""

    def __init__(
        self, record: records.Tournament, series: TournamentSeries, *, with_games: bool = True
    ) -> None:
        self._record, self._done, self._with_games = record, len(series.endings), with_games
        self._progress = bracket.Progress(record, series.scoreboard)
        self._names = record.names

    def standings(self) -> list[Standing]:
        if not (progress := self._progress).rounds:
            return self._table(progress.tables[0])
        rows, found = progress.standings(), []
        for (upper, reached), (lower, theirs) in pairwise(rows):
            is_unclear = reached == theirs and upper.points <= lower.points
            reason = progress.tie_break_in_seeding(upper, lower) if is_unclear else None
            found.append(Standing(upper, reached, self._ahead(upper, lower, reason)))
        return [*found, Standing(*rows[-1], None)]

    def _table(self, table: Sequence[tables.Tally]) -> list[Standing]:
        reasons = [
            self._ahead(*pair, self._progress.tie_break_in_table(*pair)) for pair in pairwise(table)
        ]
        return [Standing(one, None, why) for one, why in zip(table, [*reasons, None], strict=True)]

    def _ahead(self, upper: tables.Tally, lower: tables.Tally, reason: str | None) -> str | None:
        if reason is None or not (upper.played or lower.played):
            return None
        return f"ahead of {self._names[lower.bot]} on {reason}"

    async def whole(self, game: str, slices: Slices) -> models.Tournament:
        record, progress = self._record, self._progress
        groups = [
            models.Group(group_name(index), await encoded(self._rows(self._table(table)), slices))
            for index, table in enumerate(progress.tables if progress.rounds else ())
        ]
        rounds = [
            models.Round(
                bracket.round_name(record, round), await encoded(map(self._tie, ties), slices)
            )
            for round, ties in enumerate(progress.rounds, 1)
        ]
        await slices.pace()
        return models.Tournament(
            **asdict(views.tournament_summary(record, game, self._done)),
            **(asdict(record.limits) if record.limits else {}),
            seed=None if record.state is TournamentState.RUNNING else record.seed,
            settings=record.settings,
            tie_break=f"{tables.TIE_BREAK} {bracket.TIE_BREAK}" if rounds else tables.TIE_BREAK,
            standings=await encoded(self._rows(self.standings()), slices),
            groups=groups,
            bracket=rounds,
        )

    def linked_row(self, rank: int, standing: Standing, base_url: str) -> models.LinkedRow:
        row = self._row(rank, standing)
        replays = [base_url + views.replay_path(one) for one in row.games]
        return models.LinkedRow(**asdict(row), replays=replays)

    def _rows(self, table: Iterable[Standing]) -> Iterator[models.Row]:
        return (self._row(*ranked) for ranked in enumerate(table, 1))

    def _row(self, rank: int, standing: Standing) -> models.Row:
        one, reached, tie_break = standing
        figures = asdict(one) if self._with_games else {**asdict(one), "games": []}
        return models.Row(
            rank=rank,
            name=self._names[one.bot],
            played=one.played,
            reached=reached,
            withdrawn=one.bot in self._progress.withdrawn,
            tie_break=tie_break,
            **figures,
        )

    def _tie(self, tie: bracket.Tie) -> models.Tie:
        sides = [self._side(one) if one else None for one in tie.sides]
        matches = [views.match(one, self._record) for one in tie.matches]
        return models.Tie(sides, tie.winner, tie.bye, matches, tie.decided, tie.tie_break)

    def _side(self, one: tables.Tally) -> models.Side:
        withdrawn = one.bot in self._progress.withdrawn
        return models.Side(one.bot, self._names[one.bot], one.points, one.score, withdrawn)
