import pytest

from tests.worlds.nuggets.boards import game_from, press, rows_of, seen_by
from worlds.contract.world import Role
from worlds.nuggets.news import Gold
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import SPECTATOR, Nuggets


def test_the_gold_lies_in_10_to_30_piles():
    games = [Nuggets.create(NuggetsSettings(rules="cs50"), seed) for seed in range(200)]
    assert {len(game.state.piles) for game in games} == set(range(10, 31))
    assert {sum(game.state.piles.values()) for game in games} == {250}
    assert min(min(game.state.piles.values()) for game in games) == 1


def test_a_small_map_or_little_gold_makes_fewer_piles():
    assert len(Nuggets.create(NuggetsSettings(rules="cs50", map="." * 11), 0).state.piles) == 10
    few = Nuggets.create(NuggetsSettings(rules="cs50", gold_pieces=3), 0)
    assert list(few.state.piles.values()) == [1, 1, 1]


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        pytest.param("AB.1", "l", "BA.*", id="players swap"),
        pytest.param("1A.B.C.|", "L", "*.B.C.A|", id="a run swaps with each in its way"),
        pytest.param("1A.2.3.|", "L", "*.....A|", id="a run passes gold"),
        pytest.param("1A.###..|", "L", "*..###.A|", id="a run passes doors"),
        pytest.param("A.1...", "L", "..A...", id="the last pile ends a run"),
    ],
)
def test_moving(before, keys, after):
    game = game_from(before, rules="cs50")
    press(game, keys)
    assert seen_by(game) == [after]


def test_a_run_tells_of_each_pile_before_its_one_display():
    news = [one for _, one in press(game_from("1A.2.3.", rules="cs50"), "L")]
    assert news[:-1] == [Gold(2, 2, 4), Gold(3, 5, 1)]


def test_a_swapped_player_sees_from_its_new_spot():
    game = game_from("1.##.", "  AB ", rules="cs50")
    shown = dict(press(game, "l"))
    assert rows_of(shown["B"]) == seen_by(game, "B")
    assert rows_of(shown["B"])[1] == "  @A"


def test_floor_is_remembered_but_gold_is_not_and_a_passage_hides_its_length():
    game = game_from("|1A####..|", rules="cs50")
    assert seen_by(game, "A") == ["|*@#"]
    press(game, "ll")
    assert seen_by(game, "A") == ["|..#@#"]


def test_the_game_outlasts_its_players_only_while_it_is_watched():
    game = game_from("A.1", rules="cs50")
    game.join("", Role.SPECTATOR)
    game.leave("A")
    game.leave(game.join("late", Role.PLAYER)[0])
    assert not game.state.over
    game.leave(SPECTATOR)
    assert game.state.over
    unwatched = game_from("A.1", rules="cs50")
    unwatched.leave("A")
    assert unwatched.state.over


def test_a_spectator_who_leaves_before_any_player_comes_ends_nothing():
    game = Nuggets.create(NuggetsSettings(rules="cs50"), 0)
    game.leave(game.join("", Role.SPECTATOR)[0])
    assert not game.state.over
