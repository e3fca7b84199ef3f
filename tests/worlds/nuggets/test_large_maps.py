"""A look costs milliseconds on these, so the tests count looks, which no busy machine can upset."""

import pytest

from tests.worlds.nuggets.boards import game_from, play_out, press, seen_by
from worlds.contract.world import Role
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import Nuggets

OPEN = ("." * 255 + "\n") * 255
PILLARED = (("." * 255 + "\n") + (".+" * 127 + ".\n")) * 127
PADDING = [" " * 100] * 90


@pytest.mark.parametrize("text", [OPEN, PILLARED], ids=["open", "pillared"])
def test_no_join_or_step_looks_more_than_once_and_every_key_is_played(text):
    game = Nuggets.create(NuggetsSettings(map=text, built_in_players=20), 0)

    def looks_in(call, *arguments):
        before = sum(game.terrain.sight_from.cache_info()[:2])
        call(*arguments)
        return sum(game.terrain.sight_from.cache_info()[:2]) - before

    looks = [looks_in(game.join, "", Role.PLAYER) for _ in range(6)]
    looks.append(looks_in(game.step, [(seat, key) for seat in "ABCDEF" for key in "LJH"]))
    while game.busy:
        looks.append(looks_in(game.step, []))
    assert max(looks) == 1
    assert (len(game.seats()), game.state.tick) == (26, 20 + 18)


def test_seats_take_turns_and_waiting_keys_survive_a_restore():
    game = game_from("A....1", "B.....", *PADDING)
    assert [seat for seat, _ in game.step([("A", "l")] * 3 + [("B", "l")])] == ["A", "B"]
    game = Nuggets.restore(game.save())
    game.step([])
    assert seen_by(game)[:2] == [".A...*", ".B...."]
    game.step([])
    game.step([])
    assert (seen_by(game)[0], game.busy) == ("...A.*", False)


def test_a_run_remembers_what_it_touched():
    game = game_from("  #    ", "A#####.", "      1", *PADDING, rules="cs50")
    press(game, "L")
    assert seen_by(game, "A")[:3] == ["  #", ".#####@", "      *"]


def test_a_large_map_can_be_played_to_the_end():
    settings = NuggetsSettings(map="random", map_rows=60, map_columns=140, built_in_players=3)
    game = Nuggets.create(settings, 0)
    game.join("", Role.PLAYER)
    play_out(game)
    assert game.terrain.is_large
    assert sum(one.score for one in game.standings()) == 250
