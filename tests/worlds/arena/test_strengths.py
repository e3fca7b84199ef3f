from collections import Counter

import pytest

from tests.worlds.arena.rivals import always_one, chaser, play, totals
from worlds.arena.strengths import STRENGTHS

EASY, MEDIUM, HARD = STRENGTHS.values()
# The values of chi-squared that chance exceeds one time in a thousand, by the number of seats.
RARE = {2: 10.83, 4: 16.27}


@pytest.mark.parametrize("within", [1, *[pytest.param(n, marks=pytest.mark.long) for n in (0, 2)]])
def test_the_strongest_beats_bots_that_answer_1_over_a_round_of_the_seats(within):
    hard, one, chasing, _ = totals([HARD, always_one, chaser(within), EASY], range(4))
    assert hard > max(one, chasing) + 20


@pytest.mark.long
def test_it_outscores_them_even_where_suicide_is_free():
    hard, *others = totals([HARD, always_one, chaser(1), MEDIUM], range(24), suicide_penalty=0)
    assert hard > max(others)


def lean(strategies, matches, ticks):
    """Chi-squared of the outright wins by seat."""
    wins = Counter()
    for seed in range(matches):
        scores = play(strategies, seed, ticks=ticks)
        if scores.count(max(scores)) == 1:
            wins[scores.index(max(scores))] += 1
    expected = wins.total() / len(strategies)
    assert expected > 15
    return sum((wins[seat] - expected) ** 2 / expected for seat in range(len(strategies)))


@pytest.mark.parametrize(
    ("strategy", "seats", "matches", "ticks"),
    [
        pytest.param(EASY, 2, 200, 40, marks=pytest.mark.long),
        (EASY, 4, 200, 30),
        pytest.param(MEDIUM, 4, 300, 80, marks=pytest.mark.long),
    ],
)
def test_identical_bots_gain_nothing_from_their_seat(strategy, seats, matches, ticks):
    assert lean([strategy] * seats, matches, ticks) < RARE[seats]


def test_that_measure_does_notice_an_advantage():
    assert lean([MEDIUM, EASY], 100, 40) > RARE[2]
