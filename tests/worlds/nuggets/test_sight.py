import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.nuggets.boards import game_from, seen_by
from worlds.contract.rng import Rng
from worlds.nuggets.sight import Sight, Sightlines


def is_visible(rows, eye, target, down_passages=True):
    """The rule, word for word, with no care for speed."""
    (r0, c0), (r1, c1) = eye, target
    clear = ".#" if down_passages and (r0 == r1 or c0 == c1) else "."
    for r in range(min(r0, r1) + 1, max(r0, r1)):
        c, between = divmod(c0 * (r1 - r0) + (c1 - c0) * (r - r0), r1 - r0)
        if rows[r][c] not in clear and (not between or rows[r][c + 1] not in clear):
            return False
    for c in range(min(c0, c1) + 1, max(c0, c1)):
        r, between = divmod(r0 * (c1 - c0) + (r1 - r0) * (c - c0), c1 - c0)
        if rows[r][c] not in clear and (not between or rows[r + 1][c] not in clear):
            return False
    return True


@st.composite
def grids(draw):
    width, height = draw(st.integers(1, 14)), draw(st.integers(1, 9))
    signs = st.sampled_from(draw(st.sampled_from([".#-", "....#|", "............+"])))
    row = st.lists(signs, min_size=width, max_size=width).map("".join)
    return draw(st.lists(row, min_size=height, max_size=height))


@settings(max_examples=150)
@given(grids(), st.booleans())
def test_the_sweeps_agree_with_the_rule_from_every_spot(rows, down_passages):
    stride = len(rows[0]) + 1
    sightlines = Sightlines("".join(row + "\n" for row in rows).encode(), stride)
    points = [(r, c) for r in range(len(rows)) for c in range(stride - 1)]
    for eye in [(r, c) for r, c in points if rows[r][c] in ".#"]:
        sees = sightlines.look(eye[0] * stride + eye[1], down_passages).sees
        seen = [(r, c) for r, c in points if sees[r * stride + c]]
        assert seen == [target for target in points if is_visible(rows, eye, target, down_passages)]


def test_a_corner_hides_gold_and_players_but_occupants_hide_nothing():
    game = game_from(
        "+--------+",
        "|A1B....2|",
        "+-----+..|",
        "      |3C|",
        "      +--+",
    )
    assert seen_by(game, "A") == ["+--------+", "|@*B....*|", "+-----+..|", "", ""]


@pytest.mark.parametrize(("height", "width"), [(50, 61), (3, 200), (200, 2), (1, 90), (90, 1)])
@pytest.mark.parametrize("one_post_in", [6, 40])
def test_far_shadows_of_posts_agree_with_the_rule(height, width, one_post_in):
    rng = Rng(height)
    rows = [
        "".join("." if rng.below(one_post_in) else "+" for _ in range(width)) for _ in range(height)
    ]
    sightlines = Sightlines("".join(row + "\n" for row in rows).encode(), width + 1)
    points = [(r, c) for r in range(height) for c in range(width)]
    floor = [(r, c) for r, c in points if rows[r][c] == "."]
    for eye in [floor[0], floor[-1], *rng.sample(floor, 3)]:
        sees = sightlines.look(eye[0] * (width + 1) + eye[1]).sees
        seen = [(r, c) for r, c in points if sees[r * (width + 1) + c]]
        assert seen == [target for target in points if is_visible(rows, eye, target)]


@pytest.mark.parametrize("stretches", [1, 48, 49, 300])
@pytest.mark.parametrize("pattern", [b"\0\xff\xff", b"\xff\0\0"])
def test_a_sight_copies_just_what_it_sees_however_ragged_it_is(stretches, pattern):
    sees = pattern * stretches
    picture = bytearray(b"o" * len(sees))
    Sight.of(sees).copy(b"n" * len(sees), picture)
    assert picture == sees.replace(b"\0", b"o").replace(b"\xff", b"n")
