"""Turns a competition's records into replies. No URL, key or live seed gets through."""

from actors.competition import bracket, records, tables
from actors.competition.fixtures import group_name, match_count
from actors.competition.records import LADDER, MatchState
from protocols.api.games import PREFIX as GAMES
from protocols.competition import models


def replay_path(game_id: str) -> str:
    return f"{GAMES}/{game_id}/replay"


def bot(record: records.Bot, game: str, *, with_url: bool = False) -> models.Bot:
    rating, url = round(record.rating.shown, 2), record.url if with_url else None
    return models.Bot(
        record.id, record.name, "active", record.built_in, rating, record.played, url, game=game
    )


def rung(rank: int, record: records.Bot) -> models.Rung:
    return models.Rung(
        rank=rank,
        bot=record.id,
        name=record.name,
        built_in=record.built_in,
        rating=round(record.rating.shown, 2),
        mu=round(record.rating.mu, 2),
        sigma=round(record.rating.sigma, 2),
        played=record.played,
        won=record.won,
        drawn=record.drawn,
        lost=record.lost,
    )


def match(record: records.Match, tournament: records.Tournament | None) -> models.Match:
    """A match of the ladder has no tournament."""
    names = tournament.names if tournament else {}  # The match keeps those that it was played by.
    counted = record.state is MatchState.FINISHED
    players = [
        models.MatchPlayer(
            bot=one.bot,
            name=names.get(one.bot, one.name),
            seat=seat,
            score=one.score if counted and record.game and not one.absent else None,
            place=place if counted else None,
            rating_change=one.rating_change and round(one.rating_change, 2),
            forfeited=one.forfeited and counted,
        )
        for one, seat, place in zip(
            record.players, record.seats, tables.places(record), strict=True
        )
    ]
    return models.Match(
        id=f"{record.series}-{record.number}",
        tournament=None if record.series == LADDER else record.series,
        stage=_stage(record, tournament),
        state=record.state,
        game=record.game,
        seed=record.seed if record.ended else None,
        replay=replay_path(record.game) if record.ended and record.game else None,
        ended_at=None if record.ended_at is None else int(record.ended_at),
        note=record.note,
        players=players,
    )


def _stage(record: records.Match, tournament: records.Tournament | None) -> str:
    if tournament is None:
        return "ladder"
    if tournament.format.format == "round_robin":
        return "round robin"
    if record.round:
        return bracket.round_name(tournament, record.round)
    return group_name(record.table)


def tournament_summary(
    record: records.Tournament, game: str, matches_done: int
) -> models.TournamentSummary:
    return models.TournamentSummary(
        id=record.id,
        game=game,
        name=record.name,
        format=record.format.format,
        state=record.state,
        created_at=int(record.created_at),
        entrants=len(record.entries),
        matches_done=matches_done,
        matches_total=match_count(record.groups, record.format) - record.unplayed,
        winner=record.winner and record.names[record.winner],
    )
