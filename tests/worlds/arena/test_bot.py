from collections import Counter

import pytest

from tests.worlds.arena.boards import arena_from, scores, step
from worlds.arena.bot import ArenaBot
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.contract.rng import Rng
from worlds.contract.world import Role


@pytest.mark.parametrize("seed", range(5))
def test_it_steps_out_of_a_chain_that_is_about_to_go(seed):
    arena = arena_from(["#1###", "#9A #", "## ##"])
    assert ArenaBot("A", seed).decide(arena.view("A")) == ("D",)


@pytest.mark.parametrize(("rivals", "least"), [(" ", 30), ("LRUD", 30), ("LRUD3", 30), ("1", -6)])
def test_it_beats_simple_rivals_and_seldom_kills_itself(rivals, least):
    totals = Counter()
    for seed in range(6):
        arena = Arena.create(ArenaSettings(suicide_penalty=1), seed)
        for _ in range(3):
            arena.join("", Role.PLAYER)
        bot, rng = ArenaBot("A", seed), Rng(seed)
        while not arena.state.over:
            (move,) = bot.decide(arena.view("A")) or " "
            step(arena, A=move, B=rng.choice(rivals), C=rng.choice(rivals))
        totals.update(scores(arena))
    assert totals["A"] > max(totals["B"], totals["C"])
    assert totals["A"] >= least
