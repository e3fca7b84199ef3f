"""Turns a competition's records into replies. No URL, key or live seed gets through."""

from collections.abc import Iterable
from string import ascii_uppercase

from msgspec.structs import asdict

from actors.competition import bracket, records, tables
from actors.competition.fixtures import group_name, match_count
from actors.competition.ladder import ranked
from actors.competition.records import LADDER, MatchState, TournamentState
from actors.competition.state import CompetitionState
from protocols.api.games import PREFIX as GAMES
from protocols.competition import models


def replay_path(game_id: str) -> str:
    return f"{GAMES}/{game_id}/replay"


def bot(record: records.Bot, *, with_url: bool = False) -> models.Bot:
    rating, url = round(record.rating.shown, 2), record.url if with_url else None
    return models.Bot(record.id, record.name, "active", record.built_in, rating, record.played, url)


def rungs(competition: CompetitionState) -> list[models.Rung]:
    return [
        models.Rung(
            rank=rank,
            bot=one.id,
            name=one.name,
            built_in=one.built_in,
            rating=round(one.rating.shown, 2),
            mu=round(one.rating.mu, 2),
            sigma=round(one.rating.sigma, 2),
            played=one.played,
            won=one.won,
            drawn=one.drawn,
            lost=one.lost,
        )
        for rank, one in enumerate(ranked(competition.bots.values()), 1)
    ]


def newest_first(matches: Iterable[records.Match]) -> list[records.Match]:
    """Those that are running, and then those that have ended."""
    begun = (match for match in matches if match.state is not MatchState.PENDING)
    return sorted(begun, key=lambda one: (one.ended, -(one.ended_at or 0), -one.number))


def match(record: records.Match, competition: CompetitionState) -> models.Match:
    seats, counted = iter(ascii_uppercase), record.state is MatchState.FINISHED
    players = [
        models.MatchPlayer(
            bot=one.bot,
            name=one.name,
            seat=None if one.absent else next(seats),
            score=one.score if counted and record.game and not one.absent else None,
            place=tables.place_of(one, record) if counted else None,
            rating_change=one.rating_change and round(one.rating_change, 2),
        )
        for one in record.players
    ]
    return models.Match(
        id=f"{record.series}-{record.number}",
        tournament=None if record.series == LADDER else record.series,
        stage=_stage(record, competition),
        state=record.state,
        game=record.game,
        seed=record.seed if record.ended else None,
        replay=replay_path(record.game) if record.ended and record.game else None,
        ended_at=None if record.ended_at is None else int(record.ended_at),
        note=record.note,
        players=players,
    )


def _stage(record: records.Match, competition: CompetitionState) -> str:
    if record.series == LADDER:
        return "ladder"
    if (tournament := competition.tournaments[record.series]).format.format == "round_robin":
        return "round robin"
    if record.round:
        return bracket.round_name(tournament, record.round)
    return group_name(record.table)


class TournamentView:
    def __init__(self, record: records.Tournament, competition: CompetitionState) -> None:
        self._record, self._competition = record, competition
        self._matches = competition.matches(record.id).values()
        self._names = {entry.id: entry.name for entry in record.entries}

    def summary(self) -> models.TournamentSummary:
        record = self._record
        return models.TournamentSummary(
            id=record.id,
            name=record.name,
            format=record.format.format,
            state=record.state,
            created_at=int(record.created_at),
            entrants=len(record.entries),
            matches_done=sum(one.ended_at is not None for one in self._matches),
            matches_total=match_count(record.groups, record.format),
            winner=record.winner and self._names[record.winner],
        )

    def whole(self) -> models.Tournament:
        record, progress = self._record, bracket.Progress(self._record, self._matches)
        groups = [
            models.Group(group_name(index), self._rows((tally, None) for tally in table))
            for index, table in enumerate(progress.tables if progress.rounds else ())
        ]
        rounds = [
            models.Round(bracket.round_name(record, round), list(map(self._tie, ties)))
            for round, ties in enumerate(progress.rounds, 1)
        ]
        return models.Tournament(
            **asdict(self.summary()),
            seed=None if record.state is TournamentState.RUNNING else record.seed,
            settings=record.settings,
            tie_break=f"{tables.TIE_BREAK} {bracket.TIE_BREAK}" if rounds else tables.TIE_BREAK,
            standings=self._rows(progress.standings()),
            groups=groups,
            bracket=rounds,
        )

    def standings(self, base_url: str) -> list[models.LinkedRow]:
        rows = self._rows(bracket.Progress(self._record, self._matches).standings())
        return [
            models.LinkedRow(
                **asdict(row), replays=[base_url + replay_path(one) for one in row.games]
            )
            for row in rows
        ]

    def _rows(self, table: Iterable[tuple[tables.Tally, str | None]]) -> list[models.Row]:
        return [
            models.Row(
                rank=rank,
                name=self._names[one.bot],
                played=one.played,
                reached=reached,
                **asdict(one),
            )
            for rank, (one, reached) in enumerate(table, 1)
        ]

    def _tie(self, tie: bracket.Tie) -> models.Tie:
        sides = [
            models.Side(one.bot, self._names[one.bot], one.points, one.score) if one else None
            for one in tie.sides
        ]
        matches = [match(one, self._competition) for one in tie.matches]
        return models.Tie(sides, tie.winner, tie.bye, matches)
