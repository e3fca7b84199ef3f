"""Tournaments with random results, made with no games."""

import random

from msgspec.structs import replace

from actors.competition.bracket import Progress
from actors.competition.fixtures import draw_groups, group_matches
from actors.competition.records import (
    Bot,
    Entry,
    Format,
    MatchState,
    Tournament,
    TournamentState,
    encode,
)
from actors.competition.scoreboard import Scoreboard


def tournament_of(bots, number=0, **format):
    format, names = Format(**format), [f"bot{one}" for one in range(bots)]
    return Tournament(
        id=f"{number:016x}",
        name=f"Cup {number}",
        created_at=1000.0 + number,
        seed=number,
        settings={"ticks": 5},
        format=format,
        entries=[Entry(name, name) for name in names],
        groups=draw_groups(names, format),
    )


def played(match, chance, began_at=0):
    """Scores are few, so that bots are often level. Some are absent, and some matches void."""
    match = replace(match, ended_at=began_at + match.number + float(chance.randrange(20)))
    players = [
        replace(one, absent=True)
        if chance.random() < 0.1
        else replace(one, score=chance.randint(-1, 1))
        for one in match.players
    ]
    present = sum(not one.absent for one in players)
    if not present or chance.random() < 0.05:
        return replace(match, state=MatchState.VOID)
    game = f"game{match.number}" if present > 1 else None
    return replace(match, players=players, state=MatchState.FINISHED, game=game)


def ended(tournament, began_at=0, cancelled=False):
    """The tournament and its matches. One that is cancelled has about half."""
    chance, matches, following = random.Random(tournament.seed), [], group_matches(tournament)
    while following:
        matches += [played(match, chance, began_at) for match in following]
        following = Progress(tournament, Scoreboard(tournament, matches)).next_matches()
    if cancelled:
        kept = [one for one in matches if one.round == 0 and chance.random() < 0.5]
        return [replace(tournament, state=TournamentState.CANCELLED), *kept]
    return [replace(tournament, state=TournamentState.FINISHED, winner="bot0"), *matches]


def signed_up(bots):
    names = [f"bot{one}" for one in range(bots)]
    return [Bot(id=one, name=one, url="builtin", stranger=False, key_hash="x") for one in names]


def documents_of(records):
    """As a release with no index stores them."""
    return {record.document: encode(record) for record in records}
