from collections import Counter

from worlds.contract.rng import Rng


def test_the_numbers_are_those_of_splitmix64_on_every_python():
    rng = Rng(1234567)
    assert [rng.below(2**64) for _ in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_between_includes_both_ends_about_evenly():
    rng = Rng(1)
    counts = Counter(rng.between(1, 3) for _ in range(3000))
    assert sorted(counts) == [1, 2, 3]
    assert min(counts.values()) > 900


def test_a_sample_has_no_repeats_and_leaves_its_source_alone():
    source = list(range(20))
    sample = Rng(5).sample(source, 20)
    assert sample != source == sorted(sample)
