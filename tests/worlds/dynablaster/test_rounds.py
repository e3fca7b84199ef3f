from tests.worlds.dynablaster.boards import game_from, play
from worlds.dynablaster.world import Dynablaster

QUICK = {"fuse_ms": 1000, "detonation_ms": 250}


def deaths(game):
    return [(one.killer and one.killer.id, one.victim.id) for one in game.deaths]


def test_a_round_ends_on_its_last_tick_with_that_ticks_kill_counted():
    game = game_from("1 2", round_ms=1500, **QUICK)
    play(game, "*", 4)
    game = Dynablaster.restore(game.save())
    assert not game.state.over
    assert play(game, 1)
    assert (game.state.over, [one.score for one in game.standings()]) == (True, [10, 0])


def test_with_no_round_the_game_goes_on_and_its_state_does_not_mention_one():
    game = game_from("1")
    play(game, 5000)
    assert not game.state.over
    assert b"round" not in game.save()


def test_deaths_name_the_killer_and_are_no_part_of_the_state():
    game = game_from("1 2", **QUICK)
    play(game, "*", 5)
    assert deaths(game) == [("1", "1"), ("1", "2")]
    restored = Dynablaster.restore(game.save())
    assert (restored.digest(), deaths(restored)) == (game.digest(), [])


def test_the_bomb_of_one_who_has_left_kills_for_nobody():
    game = game_from("1 2", **QUICK)
    play(game, "*")
    game.leave("1")
    play(game, 5)
    assert deaths(game) == [(None, "2")]
