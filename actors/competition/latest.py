"""Lists of matches, newest first: those that are running, and then those that have ended."""

from bisect import bisect_left
from contextlib import suppress

from actors.competition.history import Deleted, History, plays_in
from actors.competition.index import Ending, ending_of
from actors.competition.records import LADDER, Match
from actors.competition.state import CompetitionState

Position = tuple[int, int, str]  # An ending and its series. Lists go from the highest down.
_NOT_YET_US = 10**18 - 1
TOP: Position = _NOT_YET_US + 1, 0, ""


def position_of(match: Match) -> Position:
    ended_us, number = ending_of(match) if match.ended else (_NOT_YET_US, match.number)
    return ended_us, number, match.series


def latest_on_ladder(competition: CompetitionState, ended: int) -> list[Match]:
    ladder = competition.ladder
    matches = [one for one in competition.running.values() if one.series == LADDER]
    matches += [ladder.matches[number] for _, number in ladder.endings[-ended:]]
    return sorted(matches, key=position_of, reverse=True)


async def latest_of_bot(
    competition: CompetitionState, history: History, bot_id: str, below: Position, most: int
) -> list[Match]:
    """It reads the index of only those tournaments that can have a match on this page."""
    held = _in_memory(competition, bot_id, below, most)
    positions, slices = sorted(held, reverse=True)[:most], competition.spare.slices()
    ended = {
        key: one for key, one in competition.tournaments.items() if key not in competition.live
    }
    last_ended_us = {}
    for tournament in ended.values():
        await slices.pace()
        with suppress(Deleted):
            if plays_in(bot_id, tournament):
                summary = await history.summary(tournament)
                if summary.first_ended_us <= below[0]:
                    last_ended_us[tournament.id] = summary.last_ended_us
    for key in sorted(last_ended_us, key=last_ended_us.__getitem__, reverse=True):
        if len(positions) == most and last_ended_us[key] < positions[-1][0]:
            break
        await slices.pace()
        with suppress(Deleted):
            positions += _highest(await history.endings(ended[key], bot_id), key, below, most)
            positions = sorted(positions, reverse=True)[:most]
    matches = []
    for position in positions:
        await slices.pace()
        with suppress(Deleted):
            matches.append(
                held.get(position) or await history.match(ended[position[2]], position[1])
            )
    return matches


def _in_memory(
    competition: CompetitionState, bot_id: str, below: Position, most: int
) -> dict[Position, Match]:
    held = {
        position: match
        for match in competition.running.values()
        if any(one.bot == bot_id for one in match.players)
        and (position := position_of(match)) < below
    }
    for key, series in ((LADDER, competition.ladder), *competition.live.items()):
        positions = _highest(series.endings_by_bot.get(bot_id, []), key, below, most)
        held |= {position: series.matches[position[1]] for position in positions}
    return held


def _highest(endings: list[Ending], series: str, below: Position, most: int) -> list[Position]:
    end = bisect_left(endings, below, key=lambda ending: (*ending, series))
    return [(*ending, series) for ending in endings[max(end - most, 0) : end]]
