"""What one result means for the known players in it: places, bests and ratings. No I/O."""

import math
from collections.abc import Mapping

from msgspec.structs import replace
from openskill.models import PlackettLuce

from actors.players.rows import Career, Entry, Played, Rating, Stats, week_of
from actors.storage.formats import GameState, Holder, Report

_MODEL = PlackettLuce()
_LATEST_KEPT = 16

_Merit = tuple[bool, int]


def _merit(holder: Holder) -> _Merit:
    """Whoever quits comes after all who did not, whatever their score."""
    return not holder.quit, holder.score


def _counted_seats(result: Report) -> dict[str, Holder]:
    """A player who has had several seats counts by the best."""
    return {one.player: one for one in sorted(result.holders, key=_merit)}


def _forgive_desertion(result: Report) -> Report:
    """Where the game ended because all had left, as an endless one must, only scores count."""
    holders = result.holders
    if all(one.quit for one in holders) and any(one.left_tick == result.tick for one in holders):
        return replace(result, holders=tuple(replace(one, quit=False) for one in holders))
    return result


def _have_met(one: Holder, other: Holder) -> bool:
    left = (math.inf if each.left_tick is None else each.left_tick for each in (one, other))
    return one.player != other.player and max(one.joined_tick, other.joined_tick) < min(left)


def _field(result: Report, seats: Mapping[str, Holder]) -> list[_Merit]:
    """Everyone's merit, with the bots and anonymous clients in the standings."""
    others = [(one.id, one.score) for one in result.players]
    for holder in result.holders:
        if (holder.seat, holder.score) in others:
            others.remove((holder.seat, holder.score))
    return [*map(_merit, seats.values()), *((True, score) for _, score in others)]


def _rate(entries: Mapping[str, Entry], merits: Mapping[str, _Merit]) -> dict[str, Entry]:
    ranks = [sum(other > merits[one] for other in merits.values()) for one in entries]
    teams = [[_MODEL.rating(one.rating.mu, one.rating.sigma)] for one in entries.values()]
    rated = zip(entries.items(), _MODEL.rate(teams, ranks=[*ranks]), ranks, strict=True)
    return {
        player: Entry(
            rating=Rating(new.mu, new.sigma),
            games=old.games + 1,
            wins=old.wins + (rank == 0 and ranks.count(0) == 1),
        )
        for (player, old), (new,), rank in rated
    }


def _with_ratings(
    before: Mapping[str, Stats], merits: Mapping[str, _Merit], week: str
) -> dict[str, Stats]:
    """The week has a rating of its own, in which everyone starts afresh."""
    overall = _rate({one: before[one].overall or Entry() for one in merits}, merits)
    this_week = {one: before[one].weekly if before[one].week == week else None for one in merits}
    weekly = _rate({one: entry or Entry() for one, entry in this_week.items()}, merits)
    after = {one: replace(before[one], overall=overall[one]) for one in merits}
    for one in merits:
        if before[one].week <= week:  # Nodes' clocks may differ as a week turns.
            after[one] = replace(after[one], week=week, weekly=weekly[one])
    return after


def count_result(
    result: Report, ended_at: float, careers: Mapping[str, Career]
) -> dict[str, tuple[Career, Played]]:
    """Each player's new career and line of history. One with no career here has been deleted."""
    seats = _counted_seats(result := _forgive_desertion(result))
    present = [player for player in seats if player in careers]
    if not result.tick or any(result.id in careers[player].latest for player in present):
        return {}
    failed = result.state is GameState.FAILED
    is_standard, field = not (failed or result.custom), _field(result, seats)
    before = {one: careers[one].stats.get(result.kind, Stats()) for one in present}
    holders = [one for one in result.holders if is_standard]
    opposed = {one.player for one in holders if any(_have_met(one, other) for other in holders)}
    rated: dict[str, Stats] = {}
    if opposed:  # One who is deleted counts as a newcomer, or deleting would rob the winner.
        merits = {one: _merit(seat) for one, seat in seats.items() if one in opposed}
        known = {one: before.get(one, Stats()) for one in merits}
        rated = _with_ratings(known, merits, week_of(ended_at))
    counted = {}
    for player in present:
        seat, old, career = seats[player], before[player], careers[player]
        is_best = is_standard and (old.best is None or seat.score > old.best)
        new = replace(rated.get(player, old), played=old.played + 1)
        new = replace(new, best=seat.score) if is_best else new
        rating = new.overall.rating.shown if player in rated and new.overall else None
        played = Played(
            game_id=result.id,
            kind=result.kind,
            ended_at=ended_at,
            score=seat.score,
            place=1 + sum(other > _merit(seat) for other in field),
            players=len(field),
            quit=seat.quit,
            failed=failed,
            private=result.access.private,
            is_best=is_best,
            rating=rating,
            rating_change=None
            if rating is None
            else rating - (old.overall or Entry()).rating.shown,
        )
        latest = (*career.latest, result.id)[-_LATEST_KEPT:]
        counted[player] = Career(stats={**career.stats, result.kind: new}, latest=latest), played
    return counted
