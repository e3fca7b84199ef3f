import pytest

from tests.worlds.nuggets.boards import play_out
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import read_terrain, shipped_maps
from worlds.nuggets.world import Nuggets

LEGEND = """\
+-----+   +---+
|.....#####...|
|.....|   |...|
+--#--+   +-#-+
   ##########  \n"""
PICTURE = """\
-------   -----
| @   +###+ ..|
|   * |   | A |
---+---   --+--
   ##########"""
ETHERNET_PAYLOAD = 1500 - 48


def shown(text):
    return read_terrain(text).text.decode()


@pytest.mark.parametrize(
    "text",
    [
        LEGEND,
        PICTURE,
        LEGEND.replace("\n", "\r\n"),
        "\ufeff" + LEGEND.rstrip(),
        LEGEND.replace(".", " "),
        LEGEND.replace("|.....|", "|.@.*.|").replace("   ####", "   #B##"),
    ],
)
def test_each_way_of_drawing_gives_the_same_map(text):
    assert shown(text) == LEGEND


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("   \n...\n   \n", id="empty rows"),
        pytest.param(".. \n..#\n", id="no walls, and spots on the edge"),
        pytest.param("..  \n  ..\n", id="joined only diagonally"),
        pytest.param(".....\n.+-+.\n.| |.\n.+-+.\n", id="a hole"),
    ],
)
def test_unusual_maps_load_with_everything_in_its_place(text):
    assert shown("\n".join(row.rstrip() for row in text.split("\n"))) == text


def test_a_door_is_a_passage_spot_straight_beside_a_room_spot():
    terrain = read_terrain(LEGEND)
    doors = {divmod(cell, terrain.stride) for cell in terrain.doors}
    assert doors == {(1, 6), (1, 10), (3, 3), (3, 12)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("....\n..é.", r"line 2, column 3: unknown character '\\xe9'"),
        ("....\n\t...", "line 2, column 1: a tab"),
        ("....|.\n....|.", "line 1, column 6: this spot cannot be reached"),
        ("." * 28, "need 29 room spots; the map has 28"),
        ("####", "no room"),
        ("\n\n", "empty"),
        (("." * 255 + "\n") * 256, "line 256, .*a datagram holds"),
        ("hall", "did you mean halls"),
    ],
    ids=lambda value: value[:30],
)
def test_a_map_that_cannot_be_played_says_why_and_where(text, cause):
    with pytest.raises(BadSetting, match=cause):
        Nuggets.create(NuggetsSettings(map=text), 0)


def test_the_shipped_maps_load_as_drawn_and_one_fits_an_ethernet_frame():
    assert {name: shown(text) for name, text in shipped_maps().items()} == shipped_maps()
    assert len("DISPLAY " + shipped_maps()["cellar"]) <= ETHERNET_PAYLOAD


@pytest.mark.parametrize("rules", ["original", "cs50"])
@pytest.mark.parametrize(
    "text",
    [
        pytest.param(PICTURE.replace("\n", "\r\n"), id="a picture with CRLF"),
        pytest.param("\n\n....\n....\n", id="empty rows first"),
        pytest.param("#...#\n#   #\n#...#", id="no walls, and spots on the edge"),
        pytest.param("...\n   #\n    ...", id="joined only diagonally"),
        pytest.param(".....\n.+-+.\n.| |.\n.+-+.\n", id="a hole"),
        pytest.param(".\n" * 9, id="one column"),
    ],
)
def test_unusual_maps_can_be_played_to_the_end(text, rules):
    game = Nuggets.create(NuggetsSettings(map=text, rules=rules, gold_pieces=4), 0)
    game.join("", Role.PLAYER)
    play_out(game)
    assert game.standings()[0].score == 4
