import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.nuggets.boards import game_from, press, rows_of, seen_by
from tests.worlds.playing import random_turn
from worlds.contract.rng import Rng
from worlds.contract.world import Refused, Role, Standing
from worlds.nuggets.news import Display, Gold, Summary
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import shipped_maps
from worlds.nuggets.world import MOVE_KEYS, SPECTATOR, Nuggets

TWO_ROOMS = (
    "+---+   +---+",
    "|A..##  |.5B|",
    "|.3.|#  |...|",
    "+---+####...|",
    "        +---+",
)


@pytest.mark.parametrize(
    ("key", "place"), list(zip("ykuhlbjn", [0, 1, 2, 3, 5, 6, 7, 8], strict=True))
)
def test_the_eight_moves(key, place):
    game = game_from("....", ".A..", "...1")
    press(game, key)
    assert "".join(row[:3] for row in seen_by(game)).index("A") == place


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        pytest.param("|A.1", "h", "|A.*", id="a boundary blocks"),
        pytest.param("A.1", "hkjyb", "A.*", id="the grid's edge blocks"),
        pytest.param("1.A", "lun", "*.A", id="the right edge does not wrap round"),
        pytest.param("AB.1", "l", "AB.*", id="a player blocks"),
        pytest.param("1A....|", "L", "*....A|", id="a run ends at a boundary"),
        pytest.param("A...B1", "L", "...AB*", id="a run ends before a player"),
        pytest.param("A..2..1", "L", "...A..*", id="a run stops on gold"),
        pytest.param("A..####.1", "L", "...A###.*", id="a run stops on a door"),
        pytest.param("A..####.1", "LL", "...###A.*", id="a run goes on from a door to the next"),
    ],
)
def test_moving(before, keys, after):
    game = game_from(before)
    press(game, keys)
    assert seen_by(game) == [after]


def test_a_newcomer_sees_its_room_and_down_a_straight_passage():
    assert seen_by(game_from(*TWO_ROOMS), "A") == ["+---+", "|@..##", "|.*.|", "+---+", ""]


def test_boundaries_and_passages_are_remembered_but_floor_and_gold_are_not():
    game = game_from(*TWO_ROOMS)
    press(game, "LljjLl")
    assert seen_by(game, "A") == [
        "+---+   +---+",
        "|   ##  |.*B|",
        "|   |#  |...|",
        "+---+####@..|",
        "        +---+",
    ]


def test_what_a_run_passes_is_remembered():
    game = game_from("-------+", "A......#", "-----.-+", "    |1|", "    +-+")
    press(game, "L")
    assert seen_by(game, "A")[3:] == ["    | |", "    +-+"]


def test_gold_goes_to_everyone_before_any_display_and_displays_only_to_those_who_see():
    game = game_from(*TWO_ROOMS)
    game.join("", Role.SPECTATOR)
    news = press(game, "n")
    assert news[:3] == [("A", Gold(3, 3, 5)), ("B", Gold(0, 0, 5)), (SPECTATOR, Gold(0, 0, 5))]
    assert [(seat, type(one)) for seat, one in news[3:]] == [("A", Display), (SPECTATOR, Display)]


def test_a_blocked_move_gets_a_display_and_tells_nobody_else():
    game = game_from("AB.1")
    game.join("", Role.SPECTATOR)
    assert [(seat, rows_of(one)) for seat, one in press(game, "l")] == [("A", ["@B.*"])]


def test_the_last_pile_ends_the_game_and_the_summary_has_those_who_left():
    game = game_from("2A.B7")
    press(game, "h")
    game.leave("A")
    news = press(game, "l", seat="B")
    assert game.state.over
    assert news[-1] == ("B", Summary([Standing("A", "a", 2), Standing("B", "b", 7)]))


def test_the_game_ends_when_every_player_has_left():
    game = game_from("A.1")
    game.join("", Role.SPECTATOR)
    assert game.leave("A")[-1] == (SPECTATOR, Summary([Standing("A", "a", 0)]))
    assert game.state.over


def test_26_play_and_then_the_letter_vacated_longest_ago_is_reused():
    game = Nuggets.create(NuggetsSettings(), 0)
    assert [game.join("", Role.PLAYER)[0] for _ in range(3)] == ["A", "B", "C"]
    game.leave("C")
    game.leave("A")
    letters = "".join(game.join("", Role.PLAYER)[0] for _ in range(25))
    assert letters == "DEFGHIJKLMNOPQRSTUVWXYZCA"
    with pytest.raises(Refused):
        game.join("", Role.PLAYER)


def test_a_map_with_few_spots_holds_all_the_gold_and_seats_fewer():
    game = Nuggets.create(NuggetsSettings(map="." * 30), 0)
    assert sum(game.state.piles.values()) == 250
    assert [game.join("", Role.PLAYER)[0] for _ in range(2)] == ["A", "B"]
    with pytest.raises(Refused):
        game.join("", Role.PLAYER)


def test_coming_and_going_for_ever_does_not_grow_the_state_or_lose_a_purse():
    game = game_from("2A.B...7")
    press(game, "h")
    game.leave("A")
    for _ in range(300):
        game.leave(game.join("", Role.PLAYER)[0])
    assert len(game.state.departed) == 201
    game.end()
    assert Standing("A", "a", 2) in game.standings()


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), name=st.sampled_from(sorted(shipped_maps())))
def test_gold_is_conserved_nobody_stands_in_a_wall_and_displays_keep_up(seed, name):
    game, rng = Nuggets.create(NuggetsSettings(map=name), seed), Rng(seed)
    state, terrain = game.state, game.terrain
    assert all(1 <= size <= 9 for size in state.piles.values())
    assert set(state.piles) < set(terrain.room_spots)
    shown = {game.join("", Role.SPECTATOR)[0]: game.view(None).display}
    for _ in range(200):
        for seat, news in random_turn(game, rng, sorted(MOVE_KEYS), one_action_a_seat=True):
            if isinstance(news, Display):
                shown[seat] = news
        shown = {seat: shown.get(seat) or game.view(seat).display for seat in game.seats()}
        assert shown == {seat: game.view(seat).display for seat in shown}
        purses = [one.purse for one in state.players.values()] + [o.score for o in state.departed]
        assert sum(state.piles.values()) + sum(purses) == 250
        places = [one.cell for one in state.players.values()]
        assert len(set(places)) == len(places)
        assert all(terrain.text[cell] in b".#" and cell not in state.piles for cell in places)
