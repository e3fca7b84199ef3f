import gc

import pytest

from tests.worlds.playing import random_turn
from tests.worlds.test_determinism import GAMES
from worlds.arena.bot import ArenaBot
from worlds.contract.rng import Rng
from worlds.dynablaster.bot import DynablasterBot
from worlds.nuggets.bot import NuggetsBot

BOTS = {"arena": ArenaBot, "dynablaster": DynablasterBot, "nuggets": NuggetsBot}


def play_and_drop(name):
    rules, defaults, actions = GAMES[name]
    world, rng, bots = rules.create(defaults, 1), Rng(1), {}
    for _ in range(60):
        random_turn(world, rng, actions)
        for seat in world.seats():
            bots.setdefault(seat, BOTS[name](seat, 1)).decide(world.observe(seat))
    world.end()


@pytest.mark.parametrize("name", GAMES)
def test_an_ended_game_leaves_nothing_for_the_cycle_collector(name):
    play_and_drop(name)  # Fills the caches that games share.
    gc.collect()
    gc.disable()
    try:
        play_and_drop(name)
        assert gc.collect() == 0
    finally:
        gc.enable()
