import pytest

from tests.worlds.nuggets.boards import game_from, press, rows_of, seen_by, status_of
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role, Standing
from worlds.nuggets.news import Gold, Summary
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import SPECTATOR, Nuggets

WIDE = " " * 79


def test_the_status_line_is_one_more_row_and_reaches_those_who_saw_nothing():
    game = game_from("A3|B5", "..|..", ".###.", WIDE, status_line=True)
    assert (game.view("A").rows, status_of(game)) == (5, "purse 0  left 8")
    shown = dict(press(game, "l"))
    assert rows_of(shown["A"])[-1] == "purse 3  left 5"
    assert rows_of(shown["B"])[-1] == "purse 0  left 5"
    assert status_of(game, None) == "left 5"


def test_on_a_narrow_map_the_status_line_wraps():
    game = game_from("A.......5", status_line=True)
    assert game.view("A").display.text == b"@.......*\npurse 0  \nleft 5   \n         \n"


def test_a_map_with_no_room_for_the_status_line_is_refused():
    with pytest.raises(BadSetting, match="with the status line it needs 65536 bytes"):
        Nuggets.create(NuggetsSettings(map=("." * 255 + "\n") * 255, status_line=True), 0)


def test_a_pillar_and_a_hole_hide_what_is_behind_them():
    game = game_from("1.....+-+..", "..+.A.| |.2", "......+-+..", "#####.###..")
    assert seen_by(game, "A")[:3] == ["*.....+", "  +.@.|", "......+"]


def test_a_pair_of_teleports_leads_both_ways_and_ends_a_run():
    game = game_from("A.=....", ".......", "....=.5", rules="cs50")
    assert seen_by(game) == ["A.1....", ".......", "....1.*"]
    press(game, "L")
    assert seen_by(game) == ["..1....", ".......", "....A.*"]
    press(game, "hl")
    assert seen_by(game) == ["..A....", ".......", "....1.*"]


def test_a_teleport_whose_far_end_is_taken_does_nothing():
    game = game_from("A=.B.=.5")
    press(game, "l")
    press(game, "hh", seat="B")
    assert seen_by(game) == [".B...A.*"]


def test_a_lone_teleport_leads_to_any_empty_room_spot():
    landings = set()
    for seed in range(40):
        game = game_from("A^.5B##..")
        game.state.rng.state = seed
        press(game, "l")
        landings.add(seen_by(game)[0])
    assert landings == {".^A*B##..", ".^.*B##A.", ".^.*B##.A"}


def test_teleports_are_placed_as_asked_or_refused_where_none_fits():
    game = Nuggets.create(NuggetsSettings(teleport_spots=3, teleport_pairs=2), 0)
    assert [game.view(None).display.text.count(sign) for sign in b"^123"] == [3, 2, 2, 0]
    with pytest.raises(BadSetting, match="teleport_spots: the map has too few"):
        Nuggets.create(NuggetsSettings(map="." * 60, teleport_spots=1), 0)


def test_sight_has_a_round_range():
    floor = ["......."] * 3
    game = game_from(*floor, "1.2A..B", *floor, sight_range_spots=2)
    assert seen_by(game, "A") == ["", "  ...", " .....", " .*@..", " .....", "  ...", ""]


def test_someone_near_and_out_of_sight_is_heard_with_a_bearing():
    game = game_from("A.|...B1", ".-+....", ".......", WIDE, hearing_range_spots=5)
    assert status_of(game) == ""
    assert rows_of(dict(press(game, "h", seat="B"))["A"])[-1] == "you hear someone east"
    assert status_of(game, "B") == "you hear someone west"
    assert "A" not in dict(press(game, "h", seat="B"))
    press(game, "bb", seat="B")
    assert status_of(game) == "you hear someone southeast"
    press(game, "hh", seat="B")
    assert seen_by(game, "A")[2:] == ["B.", "", ""]


@pytest.mark.parametrize(("rules", "after"), [("original", "AB.*"), ("cs50", "BA.*")])
def test_moving_into_a_player_steals(rules, after):
    game = game_from("A7B1", rules=rules, steal_pieces=5)
    press(game, "h", seat="B")
    assert press(game, "l")[:2] == [("A", Gold(5, 5, 1)), ("B", Gold(0, 2, 1))]
    assert seen_by(game) == [after]


def test_a_thief_gets_no_more_than_there_is_and_nothing_by_default():
    for steal_pieces, purses in ((5, [7, 0]), (0, [0, 7])):
        game = game_from("A7B1", steal_pieces=steal_pieces)
        press(game, "h", seat="B")
        press(game, "lll")
        assert [one.score for one in game.standings()] == purses


def test_treasures_fill_a_pack_can_be_stolen_and_end_the_game():
    game = game_from("A$$B$", WIDE, treasure_items=3, steal_pieces=1)
    assert seen_by(game, "A") == ["@$$B$", "", "pack 0"]
    press(game, "ll")
    assert status_of(game) == "pack 2: crown, ruby"
    press(game, "h", seat="B")
    assert (status_of(game), status_of(game, "B")) == ("pack 1: ruby", "pack 1: crown")
    standings = [Standing("A", "a", 1), Standing("B", "b", 2)]
    assert press(game, "l", seat="B")[-1] == (
        "B",
        Summary(standings, [["ruby"], ["crown", "sapphire"]]),
    )


def test_a_long_inventory_shows_the_newest_and_counts_the_rest():
    game = game_from("A$$$$$$".ljust(32), treasure_items=6)
    press(game, "lllll")
    assert status_of(game) == "pack 5: goblet, emerald, 3 more"


def test_whoever_is_passed_by_a_run_that_teleports_to_its_start_sees_the_runner_there():
    game = game_from("=.B=A.1", rules="cs50", sight_range_spots=2)
    press(game, "hL")
    assert (seen_by(game)[0][:2], seen_by(game, "B")[0][:2]) == ("AB", "A@")


def test_each_spot_moved_costs_life_and_food_gives_it_back():
    game = game_from("A..:...1", WIDE, lifetime_moves=3, food_moves=10)
    press(game, "h")
    assert seen_by(game, "A") == ["@..:...*", "", "life 3"]
    press(game, "L")
    assert seen_by(game, "A") == ["...@...*", "", "life 10"]


def test_a_player_with_no_life_left_is_out_even_in_a_run_and_keeps_its_score():
    game = game_from("A2.....B1", WIDE, lifetime_moves=3)
    news = game.step([("A", "l"), ("A", "L"), ("A", "l")])
    assert list(game.seats()) == ["B"]
    assert rows_of(news[-1][1])[0] == ".......@*"
    game.end()
    assert game.standings()[0] == Standing("A", "a", 2)


def test_the_last_to_starve_gets_the_summary():
    game = game_from("A..1", lifetime_moves=1)
    game.join("", Role.SPECTATOR)
    told = [seat for seat, news in press(game, "l") if isinstance(news, Summary)]
    assert (told, game.state.over) == ([SPECTATOR, "A"], True)


def test_there_is_food_only_in_a_game_with_a_lifetime():
    for lifetime_moves, food in ((0, 0), (50, 10)):
        game = Nuggets.create(NuggetsSettings(lifetime_moves=lifetime_moves), 0)
        assert game.view(None).display.text.count(b":") == food
