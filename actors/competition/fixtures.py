"""Who is in which group, and the matches that they play. Pure functions."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from string import ascii_uppercase

from actors.competition.records import Format, Match, Player, Tournament
from actors.competition.tables import drawn_from
from worlds.contract.rng import Rng
from worlds.contract.settings import BadSetting

MOST_MATCHES = 5000

Meeting = tuple[int, Sequence[str]]  # Its group or tie, and the bots.


def draw_groups(bots: Sequence[str], format: Format) -> list[list[str]]:
    """Dealt out and back again, so that bots listed by strength make even groups."""
    if len(bots) < format.players_per_match:
        needed = f"needs at least {format.players_per_match} bots, and has {len(bots)}"
        raise BadSetting("entrants", f"the tournament {needed}")
    count = 1
    if format.format == "groups_knockout":
        if format.group_size < format.players_per_match:
            raise BadSetting("group_size", "must be at least players_per_match")
        if format.advance > format.group_size:
            raise BadSetting("advance", "must be at most group_size")
        count = min(math.ceil(len(bots) / format.group_size), len(bots) // format.players_per_match)
    groups: list[list[str]] = [[] for _ in range(count)]
    for index, bot in enumerate(bots):
        lap, place = divmod(index, count)
        groups[-1 - place if lap % 2 else place].append(bot)
    if format.format == "groups_knockout" and qualifiers(groups, format) < 2:
        raise BadSetting("advance", "with one group, at least 2 must advance")
    if (total := match_count(groups, format)) > MOST_MATCHES:
        raise BadSetting(
            "format",
            f"that makes {total} matches, and the most is {MOST_MATCHES}: "
            "use groups, or fewer rotations or players_per_match",
        )
    return groups


def qualifiers(groups: Sequence[Sequence[str]], format: Format) -> int:
    if format.format == "round_robin":
        return 0
    return sum(min(format.advance, len(group)) for group in groups)


def group_match_count(groups: Sequence[Sequence[str]], format: Format) -> int:
    size = format.players_per_match
    return sum(math.comb(len(group), size) for group in groups) * size * format.rotations


def match_count(groups: Sequence[Sequence[str]], format: Format) -> int:
    """As planned. Withdrawals may make it fewer."""
    ties = max(qualifiers(groups, format) - 1, 0)
    return group_match_count(groups, format) + ties * 2 * format.rotations


def group_name(index: int) -> str:
    return f"group {ascii_uppercase[index] if index < len(ascii_uppercase) else index + 1}"


def group_matches(tournament: Tournament) -> Iterator[Match]:
    size = tournament.format.players_per_match
    meetings: list[Meeting] = [
        (table, bots)
        for table, group in enumerate(tournament.groups)
        for bots in combinations(group, size)
    ]
    # Shuffled, so that all have played about as many while the tournament runs.
    meetings = Rng(drawn_from(tournament.seed, "order")).sample(meetings, len(meetings))
    return matches_for(tournament, meetings, round=0, first_number=1)


def matches_for(
    tournament: Tournament, meetings: Sequence[Meeting], *, round: int, first_number: int
) -> Iterator[Match]:
    """Each is made when it is asked for, so that the caller can work in slices."""
    players = {entry.id: Player(entry.id, entry.name) for entry in tournament.entries}
    turns = len(meetings[0][1]) * tournament.format.rotations
    return (
        Match(
            series=tournament.id,
            number=number,
            players=[players[bot] for bot in bots],
            seed=drawn_from(tournament.seed, "match", number),
            round=round,
            table=table,
        )
        for number, (table, bots) in enumerate(_rotated(meetings, turns), first_number)
    )


def _rotated(meetings: Iterable[Meeting], turns: int) -> Iterator[Meeting]:
    """Starting cells belong to seats, so they go round too."""
    for turn in range(turns):
        for table, bots in meetings:
            first = turn % len(bots)
            yield table, [*bots[first:], *bots[:first]]
