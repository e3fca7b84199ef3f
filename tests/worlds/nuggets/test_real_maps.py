"""Other people's maps, which are kept beside the checkout and not in it."""

import re
from pathlib import Path

import pytest

from tests.worlds.nuggets.boards import play_out
from worlds.contract.rng import Rng
from worlds.contract.world import Role
from worlds.nuggets.checking import check_map
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.state import NuggetsState, Player
from worlds.nuggets.terrain import read_terrain
from worlds.nuggets.world import Nuggets

SHARED = Path(__file__).parents[4] / "shared"
MAPS, VIEWS = SHARED / "nuggets-maps", SHARED / "nuggets-views"
pytestmark = pytest.mark.skipif(not MAPS.is_dir(), reason=f"there are no real maps in {MAPS}")


def text_of(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize("rules", ["original", "cs50"])
@pytest.mark.parametrize("path", sorted(MAPS.rglob("*.txt")), ids=lambda path: path.stem)
def test_every_map_can_be_played_to_the_end(path, rules):
    settings = NuggetsSettings(map=text_of(path), rules=rules, built_in_players=1)
    assert not any(one.is_error for one in check_map(settings.map, settings))
    game = Nuggets.create(settings, 1)
    game.join("", Role.PLAYER)
    play_out(game)
    assert sum(one.score for one in game.standings()) == 250


def test_the_specs_picture_is_the_main_map():
    picture, main = (
        read_terrain(text_of(MAPS / name)) for name in ("spec-example.txt", "main.txt")
    )
    assert len(picture.room_spots) == 292
    assert (picture.room_spots, picture.spots) == (main.room_spots, main.spots)


@pytest.mark.parametrize("path", sorted(VIEWS.glob("*.txt")), ids=lambda path: path.stem)
def test_views(path):
    rules, row, column = re.fullmatch(r"(\w+)-row(\d+)-col(\d+)", path.stem).groups()
    text = text_of(MAPS / "main.txt")
    players = {"A": Player("", int(row) * read_terrain(text).stride + int(column))}
    settings = NuggetsSettings(rules=rules)
    game = Nuggets(NuggetsState(rng=Rng(0), settings=settings, map=text, piles={}, players=players))
    assert game.view("A").display.text == path.read_bytes()
