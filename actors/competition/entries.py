"""Carries bots' renames and withdrawals into the tournaments that are running."""

from collections.abc import Mapping

from msgspec.structs import replace

from actors.competition.bracket import Progress
from actors.competition.records import Bot, Tournament
from actors.competition.scoreboard import Scoreboard
from actors.competition.state import Change, CompetitionState


async def follow_roster(competition: CompetitionState, change: Change) -> None:
    """Adds to a change of bots, so that one write has both and no result comes between them."""
    bots: dict[str, Bot | None] = {**competition.bots}
    for record, stays in change.records.values():
        if isinstance(record, Bot):
            bots[record.id] = record if stays else None
    slices = competition.spare.slices()
    for key, series in competition.live.items():
        await slices.pace()
        before = competition.tournaments[key]
        if (after := up_to_date(before, series.scoreboard, bots)) != before:
            change.put(after)


def up_to_date(
    tournament: Tournament, scoreboard: Scoreboard, bots: Mapping[str, Bot | None]
) -> Tournament:
    entries, progress = [], None
    for entry in tournament.entries:
        if (bot := bots.get(entry.id)) is not None:
            entries.append(entry if entry.name == bot.name else replace(entry, name=bot.name))
        elif entry.url or entry.withdrew_in is not None:
            entries.append(entry)
        else:
            progress = progress or Progress(tournament, scoreboard)
            entries.append(replace(entry, withdrew_in=progress.open_round(entry.id)))
    return replace(tournament, entries=entries)
