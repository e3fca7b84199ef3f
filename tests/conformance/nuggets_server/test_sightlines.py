"""The bounds on sight hold our own rule between them, on any map."""

import random

import pytest

from tickhall.games.nuggets.sightlines import is_hidden, plain_view
from worlds.nuggets.generating import generate_map
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.sight import Sightlines

ROOMS = [
    "+-----+   +---+",
    "|.....|   |...|",
    "|.....|   |...|",
    "|.....#####...|",
    "|.....|   |...|",
    "+-----+   +---+",
]


def picture(is_marked):
    rows = enumerate(ROOMS)
    return ["".join("x" if is_marked((x, y)) else c for x, c in enumerate(row)) for y, row in rows]


def test_only_what_is_wholly_behind_a_boundary_is_hidden():
    assert picture(lambda at: ROOMS[at[1]][at[0]] == "." and is_hidden(ROOMS, (1, 1), at)) == [
        "+-----+   +---+",
        "|.....|   |xxx|",
        "|.....|   |xxx|",
        "|.....#####...|",
        "|.....|   |...|",
        "+-----+   +---+",
    ]


def test_plain_view_is_the_open_floor_and_what_is_straight_ahead():
    assert picture(plain_view(ROOMS, (2, 3)).__contains__) == [
        "+-x---+   +---+",
        "|xxxxx|   |...|",
        "|xxxxx|   |...|",
        "xxxxxxx####...|",
        "|xxxxx|   |...|",
        "+-x---+   +---+",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_our_own_sight_lies_between_the_bounds(seed):
    settings = NuggetsSettings(nonconvex_rooms_percent=50, obstacle_rooms_percent=50)
    rows = (text := generate_map(settings, seed)).splitlines()
    stride, sightlines = len(rows[0]) + 1, Sightlines(text.encode(), len(rows[0]) + 1)
    spots = [(x, y) for y, row in enumerate(rows) for x, sign in enumerate(row) if sign in ".#"]
    for eye in random.Random(seed).sample(spots, 30):
        sees = sightlines.look(eye[1] * stride + eye[0]).sees
        assert all(sees[y * stride + x] for x, y in plain_view(rows, eye))
        assert not any(is_hidden(rows, eye, (x, y)) for x, y in spots if sees[y * stride + x])
