"""The Nuggets checks on their own, with datagrams in any order."""

from itertools import permutations

import pytest

from tickhall.games.nuggets.checks import CheckedView
from tickhall.games.nuggets.move_check import MoveCheck
from tickhall.games.nuggets.sent_keys import Seen, SentKeys
from tickhall.load.player import Violation

SOUND = [b"GOLD 0 0 20", b"GOLD 4 4 16", b"GOLD 0 4 11", b"GOLD 2 6 9"]


def after(*datagrams, dialect="original"):
    view = CheckedView(dialect)
    for datagram in datagrams:
        view.gold(datagram)
    return view


def test_gold_adds_up_in_any_order_with_any_lost_or_doubled():
    for order in permutations([*SOUND, SOUND[1], b"GOLD 0 4 16"], 5):
        view = after(*order, SOUND[-1])
        assert (view.purse, view.remaining) == (6, 9)


@pytest.mark.parametrize("wrong", [b"GOLD 2 7 9", b"GOLD 0 3 10", b"GOLD 1 9 8", b"GOLD 3 6 10"])
def test_gold_that_does_not_add_up_is_caught_in_any_order(wrong):
    for order in permutations([*SOUND, wrong]):
        with pytest.raises(Violation, match="gold does not add up"):
            after(*order)


def test_only_the_original_dialect_has_small_piles():
    assert after(b"GOLD 30 30 5", dialect="cs50").purse == 30
    with pytest.raises(Violation, match="too large a find"):
        after(b"GOLD 30 30 5")


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (b"|@..*|   |", None),
        (b"|@   ##  *", None),  # A blank may be floor that the player has forgotten.
        (b"|@...|  * ", r"gold at \(8, 1\) shows through a wall"),
        (b"|@...| B  ", r"player B at \(7, 1\) shows through a wall"),
    ],
)
def test_only_what_a_known_wall_hides_is_out_of_sight(row, fault):
    view = CheckedView()
    view.grid(b"GRID 3 10")
    shown = view.read_display(b"DISPLAY +----+    \n%b\n+----+    \n" % row)
    if fault is None:
        view.check_sight(*shown)
        assert shown[1] == 12
    else:
        with pytest.raises(Violation, match=fault):
            view.check_sight(*shown)


def test_a_summary_in_another_form_passes_but_a_wrong_purse_does_not():
    view = CheckedView(is_strict=False)
    view.ok(b"OK B")
    view.gold(b"GOLD 4 4 0")
    view.summary(b"Well played!\nB: four pieces\n", None)
    with pytest.raises(Violation, match="lacks our purse of 4"):
        view.summary(b"Scores\n  B   3  ada\n", None)


class Walk:
    """Two keys, right and then down, on open floor ten cells wide."""

    def __init__(self):
        self.latencies, self.losses = [], []
        self.keys = SentKeys(self.latencies.append, self.losses.append, 0, 0)
        for turn, step in enumerate((1, 10)):
            self.keys.send(turn, step, False, b"." * 100, 0)

    def outcome(self):
        self.keys.give_up_on(99, 99, is_lost=True)
        return sorted(self.latencies), self.losses


def test_a_display_that_was_overtaken_is_stale_and_one_that_never_comes_is_lost():
    walk, other = Walk(), Walk()
    assert (walk.keys.see_move(0, 11, 3), walk.keys.see_move(11, 1, 3)) == (
        Seen.EXPLAINED,
        Seen.STALE,
    )
    other.keys.see_move(0, 11, 3)
    assert (walk.outcome(), other.outcome()) == (([2, 3], []), ([2, 3], ["lost datagram"]))


def test_a_key_that_was_overtaken_is_timed_and_one_that_never_shows_is_lost():
    walk, other = Walk(), Walk()
    assert {walk.keys.see_move(0, 10, 3), walk.keys.see_move(10, 11, 4)} == {Seen.EXPLAINED}
    other.keys.see_move(0, 10, 3)
    assert (walk.outcome(), other.outcome()) == (([2, 4], []), ([2], ["lost input"]))


def test_a_move_that_no_recent_keys_could_make_is_a_violation_at_once():
    check = MoveCheck(stride=80, cell=10, memory=8)
    for key in "lll":
        check.pressed(key)
    assert check.object_to(10, 14, 0, 0)
    with pytest.raises(Violation, match=r"from \(0, 10\) to \(0, 40\)"):
        check.object_to(10, 40, 0, 0)


@pytest.mark.parametrize(("stride", "is_broken"), [(1, False), (2, True)])
def test_odd_moves_are_settled_by_trying_single_keys(stride, is_broken):
    check, cell, floor = MoveCheck(stride=80, cell=0, memory=8), 4, b"." * 79
    for start in (0, 2):
        check.pressed("l")
        check.object_to(start, start + 2, 0, 0)
        check.moved(start + 2, 0, as_expected=False)
    now, caught = 0, False
    try:
        while check.is_trying:
            if check.next_key(now := now + 0.1, floor, cell, may_swap=False):
                check.moved(cell := cell + stride, 0, as_expected=stride == 1)
    except Violation:
        caught = True
    assert (caught, cell > 4, now < 3) == (is_broken, True, True)
