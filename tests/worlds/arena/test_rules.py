import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.arena.boards import arena_from, picture, scores, step
from tests.worlds.playing import random_turn
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.contract.cells import holds
from worlds.contract.rng import Rng
from worlds.contract.settings import BadSetting
from worlds.contract.world import Refused, Role


@pytest.mark.parametrize(
    ("before", "actions", "after"),
    [
        pytest.param("#1 #A#", {}, "#**#A#", id="a wall shelters"),
        pytest.param("#A#", {"A": "L"}, "#A#", id="a wall blocks"),
        pytest.param("A B", {"A": "L", "B": "R"}, "A B", id="the side edges block"),
        pytest.param("A B", {"A": "U", "B": "D"}, "A B", id="the top and bottom edges block"),
        pytest.param("A5", {"A": "R"}, "A4", id="a bomb blocks"),
        pytest.param("AB", {"A": "R", "B": "L"}, "BA", id="players pass through each other"),
        pytest.param("B A", {"A": "L", "B": "R"}, " A ", id="the lowest letter shows"),
        pytest.param("A ", {"A": "7"}, "7 ", id="a new bomb shows its countdown"),
        pytest.param("AB", {"A": "R", "B": "3"}, " 3", id="a bomb set this tick does not block"),
        pytest.param("A*", {"A": "R"}, " A", id="visible fire is safe to enter"),
        pytest.param("1 A ", {"A": "R"}, "***A", id="moves come before blasts"),
        pytest.param("1  A", {"A": "L"}, "*** ", id="walking into a blast kills"),
        pytest.param("1 9 9   ", {}, "******* ", id="a whole chain goes in one tick"),
        pytest.param("1 A   ", {"A": "9"}, "***** ", id="a bomb set into a blast goes too"),
    ],
)
def test_one_tick(before, actions, after):
    assert step(arena_from(before), **actions) == after


def test_players_do_not_stop_fire():
    assert step(arena_from("1AB ", power=3)) == "****"


def test_a_player_may_leave_a_bomb_and_set_any_number():
    arena = arena_from("A   ")
    for action in "9R8R":
        step(arena, A=action)
    assert picture(arena) == "67A "


def test_planting_on_a_bomb_does_nothing():
    arena = arena_from("A")
    assert [step(arena, A="5"), step(arena, A="1")] == ["5", "4"]


def test_two_planted_at_once_are_one_bomb_with_the_lower_countdown_owned_by_both():
    arena = arena_from("  AB C", power=1)
    step(arena, B="L", C="L")
    assert step(arena, A="5", B="3", C="L") == "  3C  "
    for _ in range(3):
        step(arena, A="L", B="L")
    assert scores(arena) == {"A": 1, "B": 1, "C": 0}


def test_each_other_owner_whose_fire_hits_scores_once():
    arena = arena_from("   A B C   ")
    step(arena, A="3", C="3")
    for _ in range(3):
        step(arena, A="L", C="R")
    assert scores(arena) == {"A": 1, "B": 0, "C": 1}


@pytest.mark.parametrize("penalty", [0, 1])
def test_dying_in_ones_own_fire_costs_the_penalty(penalty):
    arena = arena_from("AB", suicide_penalty=penalty)
    step(arena, A="1")
    step(arena)
    assert scores(arena) == {"A": 1 - penalty, "B": 0}


@pytest.mark.parametrize("seed", range(10))
def test_the_dead_miss_one_tick_and_return_outside_pending_blasts(seed):
    arena = arena_from("1A#9   ", seed)
    assert step(arena) == "**#8   "
    assert arena.view("A") is None
    assert step(arena, A="5") in ("A #7   ", " A#7   ", "  #7  A")


def test_the_dead_return_inside_a_pending_blast_if_they_must():
    arena = arena_from("1#9 ")
    arena.join("", Role.PLAYER)
    assert picture(arena) == "1#9A"


def test_the_bombs_of_the_dead_stay_and_score():
    arena = arena_from(["2A#", "# #", "#B#"], power=2)
    step(arena, A="9")
    step(arena)
    assert scores(arena) == {"A": 1, "B": 0}


def test_a_newcomer_does_not_inherit_the_bombs_of_the_letters_last_holder():
    arena = arena_from("AB    ")
    step(arena, A="1")
    arena.leave("A")
    assert arena.join("new", Role.PLAYER)[0] == "A"
    step(arena)
    assert scores(arena) == {"A": 0, "B": 0}


def test_a_match_starts_at_min_players_and_ends_after_its_ticks():
    arena = Arena.create(ArenaSettings(min_players=2, ticks=2), 0)
    arena.join("", Role.PLAYER)
    assert not arena.ready
    arena.join("", Role.PLAYER)
    step(arena)
    assert (arena.ready, arena.state.over) == (True, False)
    step(arena)
    assert arena.state.over


def test_the_generated_map_for_four_is_nine_by_nine_with_pillars():
    arena = Arena.create(ArenaSettings(), 0, expected_players=4)
    for _ in range(4):
        arena.join("", Role.PLAYER)
    assert picture(arena) == [
        "#########",
        "#A     C#",
        *["# # # # #", "#       #"] * 2,
        "# # # # #",
        "#D     B#",
        "#########",
    ]


def test_a_larger_map_seats_26_apart_and_no_more():
    arena = Arena.create(ArenaSettings(), 0, expected_players=26)
    letters = "".join(arena.join("", Role.PLAYER)[0] for _ in range(26))
    assert letters == "".join(sorted(filter(str.isalpha, "".join(picture(arena)))))
    assert len(picture(arena)) == 21
    with pytest.raises(Refused, match="full"):
        arena.join("", Role.PLAYER)


def test_letters_on_a_map_mark_starting_cells_however_it_was_saved():
    arena = Arena.create(ArenaSettings(map="\ufeff#B #\r\n#A\r\n"), 0)
    arena.join("", Role.PLAYER)
    assert picture(arena) == ["#  #", "#A  "]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("##\n#x", "line 2, column 2: unknown character 'x'"),
        ("#\t#", "line 1, column 2: a tab"),
        ("A A", "line 1, column 3: A has two"),
        ("###", "all wall"),
        ("", "empty"),
        (" " * 65, "the most is 64"),
    ],
)
def test_a_bad_map_says_where(text, cause):
    with pytest.raises(BadSetting, match=cause):
        Arena.create(ArenaSettings(map=text), 0)


maps = st.lists(st.text("#   ", min_size=1, max_size=7), min_size=1, max_size=6).map("\n".join)


@given(text=maps.filter(lambda text: " " in text), seed=st.integers(0, 2**32))
def test_nobody_stands_in_a_wall_or_in_fire(text, seed):
    arena, rng = Arena.create(ArenaSettings(map=text), seed), Rng(seed)
    for _ in range(80):
        random_turn(arena, rng, " LRUDLRUD139")
        for cell in arena.view(None).players.values():
            assert arena.layout.terrain[cell] == ord(" ")
            assert not holds(arena.state.fire, cell)


@settings(max_examples=30)
@given(seed=st.integers(0, 2**32))
def test_no_result_depends_on_the_order_of_replies(seed):
    arenas, rng = [Arena.create(ArenaSettings(), seed) for _ in range(2)], Rng(seed)
    for arena in arenas * 8:
        arena.join("", Role.PLAYER)
    for _ in range(60):
        actions = [(letter, rng.choice("LRUDLRUD124")) for letter in "ABCDEFGH"]
        arenas[0].step(actions)
        arenas[1].step(rng.sample(actions, 8))
    assert arenas[0].digest() == arenas[1].digest()


@pytest.mark.parametrize("text", ["####\n#  #\n####\n\n\n", "#### \r\n#  #  \r\n#### \r\n "])
def test_blanks_outside_a_closed_wall_are_not_floor(text):
    assert picture(Arena.create(ArenaSettings(map=text), 0)) == ["####", "#  #", "####"]
