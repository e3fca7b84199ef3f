import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.dynablaster.boards import cells, game_from, play, player, row
from tests.worlds.playing import random_turn
from worlds.contract.rng import Rng
from worlds.contract.world import Refused, Role
from worlds.dynablaster.board import cell_at
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.state import Action, Bomb
from worlds.dynablaster.world import Dynablaster


def new_game(seed=0, **changes):
    game = Dynablaster.create(DynablasterSettings(**changes), seed)
    game.join("", Role.PLAYER)
    return game


def where(game, kind):
    return {at for at, things in cells(game.view(None)).items() for t in things if t.type == kind}


def test_the_first_board():
    game = new_game()
    assert len(cells(game.view("1"))) == 143
    assert where(game, "Wall") == {(x, y) for x in range(1, 13, 2) for y in range(1, 11, 2)}
    assert where(game, "Player") == {(0, 0)}
    assert where(game, "AIPlayer") == {(12, 0), (0, 10), (12, 10)}
    assert len(where(game, "Barrier")) == 56
    assert where(game, "Barrier") != where(new_game(seed=1), "Barrier")


@pytest.mark.parametrize(("seat", "way"), [("1", ">>v"), ("2", "<<^"), ("3", "<<v"), ("4", ">>^")])
def test_every_corner_has_room_to_survive_a_first_bomb(seat, way):
    game = new_game(barrier_percent=100)
    play(game, "*", *way, 12, seat=seat)
    assert (player(game, seat).state, player(game, seat).score) == ("LIVE", 2)


@pytest.mark.parametrize(
    ("before", "ticks", "after"),
    [
        pytest.param("1", [">"], " 1", id="a move"),
        pytest.param("1", ["<", "^"], "1", id="the edge blocks"),
        pytest.param(" 1", ["v"], " 1", id="a wall blocks"),
        pytest.param("1:", [">"], "1:", id="a barrier blocks"),
        pytest.param("1", ["*>", "<"], "o1", id="a bomb can be left but not entered"),
        pytest.param("12", [">", ">"], " 21", id="players share cells"),
        pytest.param("1", [">>>"], " 1", id="one move a tick"),
        pytest.param("1", [">>>", 3], "  1", id="one more is held"),
        pytest.param("  1", [">><", 1], "  1", id="a later move replaces the held one"),
        pytest.param("1", [">>", "<", 1], " 1", id="a held move goes first"),
        pytest.param("1", [">*", ">"], " o1", id="a bomb after a move is on the new cell"),
        pytest.param("1", ["*>", "*>"], "o 1", id="no bomb in hand"),
    ],
)
def test_moves_and_bombs(before, ticks, after):
    game = game_from(before)
    play(game, *ticks)
    assert row(game) == after


def test_the_right_edge_does_not_wrap_round():
    game = game_from("            1")
    play(game, ">")
    assert row(game) == "            1"


def test_one_bomb_a_tick_even_with_more_in_hand():
    game = game_from("1", starting_bombs=3)
    play(game, "*>*", ">")
    assert (row(game), player(game).bomb_count) == ("o 1", 2)


def test_a_bomb_is_live_3_seconds_and_dead_half_a_second_and_its_fire_burns_for_1():
    game, seen = game_from("1"), []
    for commands in ["*>", ">", ">", ">", *[""] * 15]:
        play(game, commands)
        seen.append((row(game)[0], player(game).bomb_count))
    assert seen == [("o", 0)] * 12 + [("!", 1)] * 2 + [("*", 1)] * 4 + [(" ", 1)]


def test_fire_reaches_3_cells_and_ends_on_the_first_barrier_or_at_a_wall():
    game = game_from("::1")
    play(game, "*>", ">", ">", ">", 11)
    assert [row(game, y) for y in (0, 3, 4)] == [":*****1", " #*# # # # #", ""]
    play(game, 4)
    assert (row(game), player(game).score) == (":     1", 1)
    game = game_from(" 1")
    play(game, "*<", "v", 13)
    assert [row(game, y) for y in (0, 1, 2)] == ["*****", "1# # # # # #", ""]


def test_fire_turns_a_live_bomb_dead_and_one_flame_ending_leaves_the_other():
    game = game_from("1", starting_bombs=2)
    play(game, "*>", ">", ">", ">", "<", "*>", "v", 7)
    assert row(game) == "!  o"
    play(game, 1)
    assert cells(game.view(None))[3, 0][0].state == "DEAD"
    play(game, 4)
    assert row(game) == "*******"
    play(game, 2)
    assert row(game) == ""


def test_a_kill_scores_10_and_entering_fire_kills():
    game = game_from("1  2")
    play(game, "*>", ">", ">", ">", 11)
    assert (row(game), player(game).score) == ("***x1", 10)
    play(game, "<")
    assert (player(game).state, player(game).score) == ("DEAD", 10)


def test_the_dead_ignore_commands_for_3_seconds_and_return_reset_with_their_score():
    game = game_from("    1:", extra_bomb_ms=1000)
    play(game, "*", 14)
    assert (player(game).state, player(game).bomb_count) == ("DEAD", 4)
    play(game, *["<*"] * 11)
    assert row(game) == "    x"
    play(game, 1)
    assert (row(game), player(game).bomb_count, player(game).score) == ("1", 1, 1)
    play(game, 3)
    assert player(game).bomb_count == 1


def test_the_dead_return_to_a_corner_that_no_bomb_threatens():
    game = game_from("    1")
    play(game, "*", 20)
    game.state.bombs[cell_at(1, 0)] = Bomb("nobody", dead_at=99)
    play(game, 6)
    assert where(game, "Player") == {(12, 10)}


def test_one_more_bomb_every_30_seconds():
    game = game_from("1")
    counts = []
    for ticks in (119, 1, 119, 1):
        play(game, ticks)
        counts.append(player(game).bomb_count)
    assert counts == [1, 2, 2, 3]


def test_a_frame_has_the_whole_content_of_changed_cells_with_players_last():
    game = game_from("1")
    ((_, frame),) = play(game, ">*")
    assert {at: [t.type for t in things] for at, things in cells(frame).items()} == {
        (0, 0): [],
        (1, 0): ["Bomb", "Player"],
    }
    assert play(game, "v") == ()


def test_humans_replace_bots_and_bots_take_over_from_humans():
    game = new_game()
    seats = [game.join("", Role.PLAYER)[0] for _ in range(3)]
    assert set(game.seats().values()) == {Role.PLAYER}
    with pytest.raises(Refused, match="full"):
        game.join("", Role.PLAYER)
    for seat in seats:
        game.leave(seat)
    assert (len(where(game, "AIPlayer")), game.state.over) == (3, False)
    game.leave("1")
    assert game.state.over
    assert {"1", *seats} < {one.id for one in game.standings()}


def test_a_solo_game_refuses_joiners():
    with pytest.raises(Refused, match="solo"):
        new_game(max_humans=1).join("", Role.PLAYER)


@settings(max_examples=30)
@given(seed=st.integers(0, 2**32), barriers=st.sampled_from([0, 20, 60]), bombs=st.integers(1, 4))
def test_change_frames_add_up_to_the_map_and_nobody_stands_in_a_wall(seed, barriers, bombs):
    game, rng = new_game(seed, barrier_percent=barriers, starting_bombs=bombs), Rng(seed)
    board = cells(game.view(None))
    for _ in range(200):
        tick = game.state.tick
        for _, frame in random_turn(game, rng, list(Action))[:1]:
            board |= cells(frame)
        if game.state.tick > tick:
            assert board == cells(game.view(None))
        for things in board.values():
            assert len(things) == 1 or not {"Wall", "Barrier"} & {one.type for one in things}
