import pytest

from tests.worlds.arena.boards import arena_from, scores, step
from worlds.arena.strengths import STRENGTHS, decide
from worlds.arena.world import Bomb

SEEDS = range(20)


def choice(arena, seed):
    return decide(STRENGTHS["hard"], arena.view("A"), "A", arena.state.settings, seed)


def choices(rows, **settings):
    return {choice(arena_from(rows, **settings), seed) for seed in SEEDS}


def plant(arena, letter, countdown):
    arena.state.bombs[arena.state.players[letter].cell] = Bomb(countdown, 2, [letter])


@pytest.mark.parametrize("penalty", [0, 1])
def test_it_steps_out_of_a_chain_that_is_about_to_go(penalty):
    assert choices(["#1###", "#9A #", "## ##"], suicide_penalty=penalty) == {"D"}


def test_it_dies_for_a_point_only_where_suicide_is_free():
    assert choices("A B") <= set("123456789")
    assert choices("A B", suicide_penalty=2) <= set(" R")


@pytest.mark.parametrize("seed", range(5))
def test_doomed_on_its_own_bomb_it_leaves_the_rivals_fire(seed):
    arena = arena_from(["## ##", "  AB ", "## ##"])
    plant(arena, "A", 1)
    plant(arena, "B", 1)
    step(arena, A=choice(arena, seed))
    assert scores(arena) == {"A": 1, "B": 0}


@pytest.mark.parametrize("seed", range(5))
def test_it_sets_off_a_rivals_bomb_only_once_it_can_be_out_of_that_fire(seed):
    arena = arena_from([" ##", " AB"])
    plant(arena, "B", 9)
    step(arena, A=choice(arena, seed))
    assert len(arena.state.bombs) == 2
    while arena.state.bombs:
        step(arena, A=choice(arena, seed))
    assert scores(arena) == {"A": 1, "B": 0}


@pytest.mark.parametrize("seed", range(5))
def test_under_a_penalty_it_shuts_a_rival_in_and_gets_away(seed):
    arena = arena_from(["#   #", "# ###", "#A B#"], suicide_penalty=1)
    step(arena, A=choice(arena, seed))
    assert arena.state.bombs
    while arena.state.bombs and arena.can_act("B"):
        step(arena, A=choice(arena, seed))
    assert scores(arena) == {"A": 1, "B": 0}


def test_it_keeps_out_of_a_dead_end_that_a_rival_could_close():
    rows = ["## ####", "  AB   ", "## # ##", "##   ##"]
    assert "U" not in choices(rows, suicide_penalty=1)


def test_it_makes_for_a_distant_rival():
    assert choices(["  A       B"]) == {"R"}


def test_alone_it_sets_no_bomb():
    assert choices([" A "]) <= set(" LR")
