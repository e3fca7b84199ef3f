"""Counting games, and how often the intervals hold the truth."""

import random

import pytest

from tests.tickhall.offline.playing import report_of
from tickhall.offline.intervals import Sample


def test_wins_draws_and_the_worst_losses_in_whatever_order_games_end():
    games = [(5, 1), (2, 2), (0, 3), (1, 4), (0, 9), (7, 0)]
    report = report_of(games)
    assert [(one.wins, one.draws, one.losses) for one in report.bots] == [(2, 1, 3), (3, 1, 2)]
    assert report.bots[0].mean_score.value == pytest.approx(2.5)
    assert report.comparisons[0].ahead_rate.value == pytest.approx(2.5 / 6)
    assert [(one.file, one.lost_by) for one in report.replays] == [
        ("losses/game-102-1.replay", 9),
        ("losses/game-101-1.replay", 3),
    ]
    assert report_of(games, order=[5, 3, 4, 2, 1, 0]) == report


def test_a_lone_bot_is_compared_with_the_games_own():
    report = report_of([(5,)] * 30, own_bots=[1, 2, 9])
    assert [one.wins for one in report.bots] == [0, 30]
    assert report.comparisons[0].ahead_rate.value == pytest.approx(2 / 3)


def test_a_few_wins_prove_nothing_and_many_do():
    assert report_of([(1, 0)] * 6).comparisons[0].better is None
    assert report_of([(1, 0)] * 20).comparisons[0].better == "a"
    assert report_of([(0, 1)] * 20).comparisons[0].better == "b"
    assert report_of([(1, 1)] * 2000).comparisons[0].better is None


def test_intervals_agree_with_the_textbooks():
    sample = Sample()
    for value in [1] * 8 + [0] * 2:
        sample.add(value)
    share, mean = sample.as_share(), sample.as_mean()
    assert (share.low, share.high) == pytest.approx((0.4794, 0.9541), abs=1e-4)  # Agresti-Coull
    assert mean.high - 0.8 == pytest.approx(2.2622 * (1.6 / 9 / 10) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("truth", "seeds", "alike"), [(0.5, 30, 1), (0.5, 8, 0), (0.8, 20, 0.7), (0.97, 15, 0.5)]
)
def test_the_interval_holds_the_truth_nineteen_times_in_twenty(truth, seeds, alike):
    """With the chance `alike`, a seed's second game ends as its first did.

    Counting games as independent would cover about 83% in the first case.
    """
    chance, runs, covered, scores_covered = random.Random(5), 400, 0, 0
    for _ in range(runs):
        games = []
        for _ in range(seeds):
            won, level = chance.random() < truth, chance.gauss(50, 10)
            again = won if chance.random() < alike else chance.random() < truth
            games += [(level + (1 if one else -1), level) for one in (won, again)]
        report = report_of(games)
        rate, score = report.comparisons[0].ahead_rate, report.bots[1].mean_score
        covered += rate.low <= truth <= rate.high
        scores_covered += score.low <= 50 <= score.high
    assert covered / runs >= 0.925  # Two standard errors of this test below 95%.
    assert seeds < 30 or covered / runs <= 0.98
    assert 0.925 <= scores_covered / runs <= 0.98


def test_equal_bots_are_seldom_told_apart_though_there_are_three_pairs():
    chance, verdicts = random.Random(6), 0
    for _ in range(200):
        games = [scores for _ in range(30) for scores in [chance.sample(range(3), 3)] * 3]
        verdicts += any(one.better for one in report_of(games).comparisons)
    assert verdicts / 200 <= 0.075
