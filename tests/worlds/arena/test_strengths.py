from collections import Counter

import pytest

from tests.worlds.arena.rivals import (
    always_one,
    any_of,
    chaser,
    matches,
    play,
    starter,
    totals,
    wins,
)
from worlds.arena.strengths import STRENGTHS

EASY, MEDIUM, HARD = STRENGTHS.values()
# The values of chi-squared that chance exceeds one time in a thousand, by the number of seats.
RARE = {2: 10.83, 4: 16.27}

RIVALS = {"starter": starter, "medium": MEDIUM, "always 1": always_one}
MAZE = "         \n ### ### \n #     # \n # ### # \n   # #   \n## # # ##\n         "
under_both_scorings = pytest.mark.parametrize("penalty", [0, 1])


@under_both_scorings
@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("games", [4, pytest.param(40, marks=pytest.mark.long)])
def test_hard_wins_at_least_85_percent_of_its_duels(games, rival, penalty):
    results = matches([HARD, RIVALS[rival]], range(500, 500 + games), suicide_penalty=penalty)
    assert wins(results) >= 0.85 * games


@under_both_scorings
def test_medium_beats_easy(penalty):
    assert wins(matches([MEDIUM, EASY], range(6), suicide_penalty=penalty)) == 6


@under_both_scorings
@pytest.mark.parametrize("actions", [" ", " LRUD", "2", "9", "123456789"])
def test_hard_beats_a_bot_that_does_not_look_at_the_board(actions, penalty):
    assert wins(matches([HARD, any_of(actions)], range(2), suicide_penalty=penalty)) == 2


@pytest.mark.long
@under_both_scorings
def test_the_strengths_finish_in_order_in_games_of_four(penalty):
    hard, medium, easy, last = totals(
        [HARD, MEDIUM, EASY, starter], range(12), suicide_penalty=penalty
    )
    assert easy < medium < hard and last < hard


@pytest.mark.long
@under_both_scorings
@pytest.mark.parametrize(
    "changes", [{"power": 3}, {"power": 64}, {"map": MAZE}], ids=["power 3", "power 64", "maze"]
)
def test_hard_outscores_each_rival_under_other_settings(changes, penalty):
    for name, rival in RIVALS.items():
        hard, other = totals([HARD, rival], range(4), suicide_penalty=penalty, **changes)
        assert hard > other, name


@pytest.mark.parametrize("within", [1, *[pytest.param(n, marks=pytest.mark.long) for n in (0, 2)]])
def test_the_strongest_beats_bots_that_answer_1_over_a_round_of_the_seats(within):
    hard, one, chasing, _ = totals([HARD, always_one, chaser(within), EASY], range(4))
    assert hard > max(one, chasing) + 20


@pytest.mark.long
def test_it_outscores_them_even_where_suicide_is_free():
    hard, *others = totals([HARD, always_one, chaser(1), MEDIUM], range(24), suicide_penalty=0)
    assert hard > max(others)


def lean(strategies, games, ticks):
    """Chi-squared of the outright wins by seat."""
    won = Counter()
    for seed in range(games):
        scores = play(strategies, seed, ticks=ticks)
        if scores.count(max(scores)) == 1:
            won[scores.index(max(scores))] += 1
    expected = won.total() / len(strategies)
    assert expected > 15
    return sum((won[seat] - expected) ** 2 / expected for seat in range(len(strategies)))


@pytest.mark.parametrize(
    ("strategy", "seats", "games", "ticks"),
    [
        pytest.param(EASY, 2, 200, 40, marks=pytest.mark.long),
        (EASY, 4, 200, 30),
        pytest.param(MEDIUM, 4, 300, 80, marks=pytest.mark.long),
    ],
)
def test_identical_bots_gain_nothing_from_their_seat(strategy, seats, games, ticks):
    assert lean([strategy] * seats, games, ticks) < RARE[seats]


def test_that_measure_does_notice_an_advantage():
    assert lean([MEDIUM, EASY], 100, 40) > RARE[2]
