"""What a result means for its players."""

import pytest

from actors.players.outcomes import count_result
from actors.players.rows import Career, Entry, week_of
from actors.storage.formats import GameState, Holder, Report
from worlds.contract.world import Standing

MONDAY = 1_767_571_200  # 2026-01-05, 00:00 UTC.


def held(player, score, joined=0, left=None, quit=True):
    facts = {"joined_tick": joined, "left_tick": left, "quit": quit and left is not None}
    return Holder(player=player, seat=f"{player}{joined}", score=score, **facts)


def count(*holders, careers=None, at=MONDAY, game="g", bots=(), state=GameState.FINISHED):
    standings = [Standing(one.seat, "", one.score) for one in holders]
    standings += [Standing("bot", "", score) for score in bots]
    result = Report(game, "tally", state, 100, standings, holders=holders)
    return count_result(result, at, careers or {one.player: Career() for one in holders})


def winners(counted):
    stats = {player: career.stats["tally"] for player, (career, _) in counted.items()}
    return "".join(one for one in sorted(stats) if (stats[one].overall or Entry()).wins)


@pytest.mark.parametrize(
    ("holders", "winner"),
    [
        pytest.param([held("a", 2), held("b", 1)], "a", id="the score decides"),
        pytest.param([held("a", 1), held("b", 1)], "", id="a draw"),
        pytest.param([held("a", 9, left=99), held("b", 1)], "b", id="quitting loses"),
        pytest.param([held("a", 9, left=50, quit=False), held("b", 1)], "a", id="put out"),
        pytest.param([held("a", 9, left=50), held("b", 1, left=100)], "a", id="all have left"),
        pytest.param([held("a", 9, left=50), held("a", 0, 60), held("b", 1)], "b", id="came back"),
    ],
)
def test_who_wins(holders, winner):
    counted = count(*holders)
    assert winners(counted) == winner
    assert all(played.rating is not None for _, played in counted.values())


@pytest.mark.parametrize(
    "counted",
    [
        pytest.param(count(held("a", 5), bots=[1, 2]), id="bots alone"),
        pytest.param(count(held("a", 5), held("a", 1, 1)), id="oneself in a second tab"),
        pytest.param(count(held("a", 5, left=40), held("b", 1, 40)), id="they never met"),
        pytest.param(count(held("a", 5), held("b", 1), state=GameState.FAILED), id="failed"),
    ],
)
def test_what_is_not_rated(counted):
    assert {played.rating for _, played in counted.values()} == {None}
    assert {career.stats["tally"].overall for career, _ in counted.values()} == {None}


def test_a_place_counts_the_bots_and_a_best_only_rises():
    careers, seen = None, []
    for game, score in enumerate([5, 3, 5, 8]):
        career, played = count(held("a", score), careers=careers, game=game, bots=[4, 7])["a"]
        careers = {"a": career}
        seen.append((played.place, played.players, played.is_best, career.stats["tally"].best))
    assert seen == [(2, 3, True, 5), (3, 3, False, 5), (2, 3, False, 5), (1, 3, True, 8)]


def test_a_loser_who_deletes_themselves_is_still_beaten():
    counted = count(held("a", 2), held("b", 1), careers={"a": Career()})
    assert (list(counted), winners(counted)) == (["a"], "a")


def test_each_week_starts_afresh():
    assert (week_of(MONDAY - 1), week_of(MONDAY)) == ("2026-W01", "2026-W02")
    careers, seen = None, []
    for game, at in enumerate([MONDAY - 2, MONDAY - 1, MONDAY, MONDAY - 1]):
        counted = count(held("a", 2), held("b", 1), careers=careers, game=game, at=at)
        careers = {player: career for player, (career, _) in counted.items()}
        seen.append(careers["a"].stats["tally"])
    assert [(one.overall.games, one.weekly.games) for one in seen] == [
        (1, 1),
        (2, 2),
        (3, 1),
        (4, 1),
    ]
    assert seen[2].weekly == seen[0].weekly
