import random
from itertools import combinations

import pytest

from actors.matching.grouping import GroupSize, Party, find_groups
from actors.matching.settings import MatchSettings

SETTINGS = MatchSettings(rating_range=3, rating_range_per_s=1, fill_after_s=20)
FOUR = GroupSize(1, 4)


def party(names, rating=25, waited_s=0):
    return Party(tuple(names), rating, waited_s)


def groups(*parties, size=FOUR):
    found = filter(None, find_groups(parties, size, SETTINGS))
    return ["".join(sorted(name for one in group for name in one.places)) for group in found]


def test_the_nearest_ratings_play_together():
    ratings = dict(zip("aAbBcCdD", [10, 40, 11, 41, 12, 42, 10, 40], strict=True))
    parties = [party(name, rating, waited_s=100) for name, rating in ratings.items()]
    assert sorted(groups(*parties)) == ["ABCD", "abcd"]


@pytest.mark.parametrize(("waited_s", "expected"), [(0, []), (6.9, []), (7, ["ab"])])
def test_the_range_widens_with_the_longer_wait(waited_s, expected):
    assert groups(party("a", 20, waited_s), party("b", 30), size=GroupSize(1, 2)) == expected


def test_the_longest_wait_chooses_first():
    parties = party("a", 24, 1), party("b", 25), party("c", 27, 2)
    assert groups(*parties, size=GroupSize(1, 2)) == ["bc"]


def test_a_short_group_starts_only_once_it_is_time():
    assert groups(party("a", waited_s=19.9), party("b")) == []
    assert groups(party("a", waited_s=20), party("b")) == ["ab"]
    assert groups(party("a", waited_s=20), party("b"), size=GroupSize(3, 4)) == []


def test_a_nearer_player_is_passed_over_if_that_fills_the_game():
    assert groups(party("ab", 25, 5), party("c", 25), party("de", 27)) == ["abde"]


@pytest.mark.parametrize("seed", range(150))
def test_any_queue_is_grouped_by_the_rules(seed):
    rng = random.Random(seed)
    full, is_small = rng.randint(1, 8), seed % 2
    size = GroupSize(rng.randint(1, full), full)
    parties = [
        party(
            [f"{number}.{one}" for one in range(min(full, rng.choice([1, 1, 1, 2, 3, full])))],
            rng.choice([25, rng.gauss(25, 10)]),
            rng.uniform(0, 25),
        )
        for number in range(rng.randint(0, 9 if is_small else 300))
    ]
    found = list(filter(None, find_groups(parties, size, SETTINGS)))
    taken = [one for group in found for one in group]
    assert len(set(taken)) == len(taken) and set(taken) <= set(parties)

    def reaches(first, other):
        return abs(first.rating - other.rating) <= 3 + first.waited_s

    def may_start(group):
        people = sum(len(one.places) for one in group)
        return (size.fewest if group[0].waited_s >= 20 else full) <= people <= full

    for group in found:
        assert may_start(group) and all(reaches(group[0], one) for one in group)
    waits = [group[0].waited_s for group in found]
    assert waits == sorted(waits, reverse=True)
    left = set(parties) - set(taken)
    for first in left:  # No game could be made of those who are left.
        near = [one for one in left - {first} if reaches(first, one)] if is_small else []
        for count in range(len(near) + 1):
            assert not any(may_start([first, *some]) for some in combinations(near, count))
