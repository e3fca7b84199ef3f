from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.competition.bracket import Progress
from actors.competition.entries import up_to_date
from actors.competition.fixtures import draw_groups, group_matches, match_count
from actors.competition.records import Entry, Format, Match, MatchState, Player, Tournament
from actors.competition.scoreboard import Scoreboard
from worlds.contract.settings import BadSetting


def cup(bots, seed=0, **format):
    format, entries = Format(**format), [Entry(bot, bot) for bot in bots]
    fixed = {"id": "cup", "name": "Cup", "created_at": 0, "settings": {}}
    return Tournament(
        seed=seed, format=format, entries=entries, groups=draw_groups(bots, format), **fixed
    )


def numbered(count):
    return [str(number) for number in range(count)]


def progress_of(tournament, matches):
    return Progress(tournament, Scoreboard(tournament, matches))


def play_out(tournament, score=lambda bot: -int(bot)):
    matches, following = [], group_matches(tournament)
    while following:
        for match in following:
            players = [replace(one, score=score(one.bot)) for one in match.players]
            matches.append(replace(match, players=players, state=MatchState.FINISHED))
        following = progress_of(tournament, matches).next_matches()
    return matches, progress_of(tournament, matches)


def after(results, seed=0):
    """Results such as `a2-1b`."""
    matches = [
        Match(
            series="cup",
            number=number,
            players=[Player(one[0], "", score=int(one[1])), Player(one[4], "", score=int(one[3]))],
            seed=0,
            state=MatchState.FINISHED,
        )
        for number, one in enumerate(results.split())
    ]
    return progress_of(cup("abcd", seed), matches)


def order(results, seed=0):
    return "".join(tally.bot for tally, _ in after(results, seed).standings())


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ("d1-0a b9-0a c0-0a d0-0c", "dbca"),  # Points, whatever the scores
        ("b1-0a a9-0c c0-0d", "ba"),  # Then points against each other
        ("a5-4c b2-0d", "bacd"),  # Then the margin
        ("a1-0c b3-2d", "badc"),  # Then the score
    ],
)
def test_ties_break_by_the_stated_rule(results, expected):
    assert all(order(results, seed).startswith(expected) for seed in range(10))


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ("a2-0b", None),
        ("b1-0a a9-0c c0-0d", "points against each other, 3 to 0"),
        ("a5-4c b2-0d", "score difference, +2 to +1"),
        ("a1-0c b3-2d", "score, 3 to 1"),
        ("a1-0c b1-0d", "a drawn lot"),
    ],
)
def test_the_reason_given_is_the_rule_that_decided(results, reason):
    progress = after(results)
    assert progress.tie_break_in_table(*progress.tables[0][:2]) == reason


@given(st.integers(2, 12), st.booleans(), st.randoms(use_true_random=True))
def test_a_bot_that_withdraws_goes_no_further_and_nothing_settled_changes(count, knockout, chance):
    format = {"format": "groups_knockout", "group_size": 3} if knockout else {}
    tournament, bots = (
        cup(numbered(count), **format),
        {bot: Entry(bot, bot) for bot in numbered(count)},
    )
    scoreboard, following, frozen = Scoreboard(tournament), group_matches(tournament), {}
    while following:
        for match in list(following):
            if bots and chance.random() < 0.3:
                before = Progress(tournament, scoreboard)
                del bots[leaver := chance.choice(sorted(bots))]
                tournament = up_to_date(tournament, scoreboard, bots)
                assert settled(Progress(tournament, scoreboard)).items() >= settled(before).items()
                frozen[leaver] = reached_by(before)[leaver]
            players = [replace(one, score=chance.randrange(3)) for one in match.players]
            scoreboard.put(replace(match, players=players, state=MatchState.FINISHED))
        following = (progress := Progress(tournament, scoreboard)).next_matches()
    assert {bot: reached_by(progress)[bot] for bot in frozen} == frozen
    assert progress.withdrawn == frozen.keys() and progress.winner not in frozen
    assert progress.winner or knockout or not bots


def settled(progress):
    ties = enumerate(tie for ties in progress.rounds for tie in ties)
    return {at: tie.winner for at, tie in ties if tie.decided}


def reached_by(progress):
    return {tally.bot: reached for tally, reached in progress.standings()}


def test_the_last_resort_is_a_lot_that_the_seed_fixes():
    assert {order("", seed)[0] for seed in range(30)} == set("abcd")
    assert order("", 3) == order("", 3)


@pytest.mark.parametrize(("players", "rotations"), [(2, 1), (2, 3), (3, 1), (4, 2)])
def test_in_every_meeting_every_bot_has_every_seat_equally_often(players, rotations):
    matches = list(group_matches(cup("abcdef", players_per_match=players, rotations=rotations)))
    seats = Counter(
        (frozenset(one.bot for one in match.players), seat, player.bot)
        for match in matches
        for seat, player in enumerate(match.players)
    )
    assert set(seats.values()) == {rotations}
    assert len(seats) == len(list(combinations("abcdef", players))) * players**2
    assert len({match.seed for match in matches}) == len(matches)


@given(st.integers(2, 40), st.integers(2, 6), st.integers(1, 4), st.integers(2, 3), st.integers())
def test_any_knockout_ends_on_time_with_the_best_bot_first(count, size, advance, players, seed):
    format = {"group_size": size, "advance": advance, "players_per_match": players}
    try:
        tournament = cup(numbered(count), seed, format="groups_knockout", **format)
    except BadSetting:
        assert advance > size or players > min(size, count) or advance == 1
        return
    matches, progress = play_out(tournament)
    assert len(matches) == match_count(tournament.groups, tournament.format)
    assert [match.number for match in matches] == list(range(1, len(matches) + 1))
    standings = [(tally.bot, reached) for tally, reached in progress.standings()]
    assert (standings[0], standings[1][1]) == (("0", "winner"), "final")
    assert sorted(bot for bot, _ in standings) == sorted(numbered(count))
    if advance == 2 and len(tournament.groups) > 2:
        for tie in progress.rounds[0]:
            pair = {side.bot for side in tie.sides if side}
            assert tie.bye or not any(pair <= set(group) for group in tournament.groups)


def test_groups_are_even_and_their_winners_get_the_byes():
    tournament = cup(numbered(11), format="groups_knockout")
    assert tournament.groups == [["0", "5", "6"], ["1", "4", "7", "10"], ["2", "3", "8", "9"]]
    waiting = progress_of(tournament, group_matches(tournament))
    assert [[tie.sides for tie in ties] for ties in waiting.rounds[1:]] == [
        [[None, None]] * 2,
        [[None, None]],
    ]
    _, progress = play_out(tournament)
    byes = {tie.winner for tie in progress.rounds[0] if tie.bye}
    assert len(byes) == 2 and byes < {"0", "1", "2"}


def test_a_level_tie_goes_to_the_better_seeding():
    _, progress = play_out(cup(numbered(8), format="groups_knockout"), score=lambda _: 0)
    leaders = {table[0].bot for table in progress.tables}
    assert {tie.winner for tie in progress.rounds[0]} == leaders


@pytest.mark.parametrize(
    ("count", "format", "field"),
    [
        (1, {}, "entrants"),
        (80, {}, "format"),
        (4, {"format": "groups_knockout", "advance": 1}, "advance"),
        (9, {"format": "groups_knockout", "advance": 5}, "advance"),
        (9, {"format": "groups_knockout", "players_per_match": 5}, "group_size"),
    ],
)
def test_a_format_that_cannot_be_played_is_refused(count, format, field):
    with pytest.raises(BadSetting) as raised:
        cup(numbered(count), **format)
    assert raised.value.field == field
