import random

import pytest

from actors.competition import tables
from actors.competition.bracket import Progress
from actors.competition.fixtures import MOST_MATCHES, group_matches
from actors.competition.records import Match, MatchState, Player
from actors.competition.scoreboard import Scoreboard
from tests.actors.competition import plain
from tests.actors.competition.seeded import played, tournament_of

KNOCKOUT = {"format": "groups_knockout"}
SHAPES = [
    (6, {}),
    (5, {"players_per_match": 3, "rotations": 2}),
    (7, {"players_per_match": 6}),
    (26, {"players_per_match": 26}),
    (11, KNOCKOUT),
    (13, {**KNOCKOUT, "group_size": 5, "players_per_match": 3, "advance": 3}),
    (9, {**KNOCKOUT, "group_size": 2, "advance": 1, "rotations": 2}),
]


def check(tournament, scoreboard, matches):
    progress, bots = Progress(tournament, scoreboard), [one.id for one in tournament.entries]
    expected = plain.tables(tournament, matches)
    assert progress.tables == expected
    seeding, reached = plain.seeding(tournament, expected), dict.fromkeys(bots, 0)
    for round, ties in enumerate(progress.rounds, 1):
        for table, tie in enumerate(ties):
            theirs = [one for one in matches if (one.round, one.table) == (round, table)]
            sides = [plain.tally(one.bot, bots, theirs) for one in tie.sides if one]
            assert (tie.matches, [one for one in tie.sides if one]) == (theirs, sides)
            if theirs and all(one.ended for one in theirs):
                best = min(sides, key=lambda one: (-one.points, -one.score, seeding.index(one.bot)))
                assert tie.winner == best.bot
            reached |= {one.bot: round + (one.bot == tie.winner) for one in sides}
    order = sorted(seeding, key=lambda bot: -reached[bot])
    totals = [plain.tally(bot, bots, matches) for bot in order]
    assert [tally for tally, _ in progress.standings()] == totals
    return progress


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("bots", "format"), SHAPES)
def test_tables_are_as_defined_in_whatever_order_results_come(bots, format, seed):
    tournament, chance = tournament_of(bots, seed, **format), random.Random(seed)
    scoreboard, matches, following = Scoreboard(tournament), {}, group_matches(tournament)
    while following:
        for match in (waiting := list(following)):
            scoreboard.put(matches.setdefault(match.number, match))
        chance.shuffle(waiting)
        for count, match in enumerate(waiting):
            result = played(match, chance)
            foreseen = scoreboard.after(result)
            if count == len(waiting) // 2:
                check(tournament, scoreboard, matches.values())
            matches[match.number] = result
            scoreboard.put(result)
        assert result.state is MatchState.VOID or tables.places(result) == [
            plain.place_of(one, result) for one in result.players
        ]
        following = check(tournament, foreseen, matches.values()).next_matches()
    assert check(tournament, scoreboard, matches.values()).next_matches() is None


def test_points_against_one_rival_never_spill_into_those_against_another():
    table = tables.Table("abc")
    for number in range(MOST_MATCHES):
        players = [Player("c", "", score=1), Player("a", "")]
        table.add(
            Match(series="", number=number, players=players, seed=0, state=MatchState.FINISHED)
        )
    against = [table._points_against("c", [table.tallies[bot]]) for bot in "ab"]
    assert against == [tables.WIN * MOST_MATCHES, 0]
