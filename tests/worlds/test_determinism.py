import copy
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.playing import digests, random_turn
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.contract.rng import Rng
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.state import Action
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import MOVE_KEYS, Nuggets

GAMES = {
    "arena": (Arena, ArenaSettings(), list(" LRUDLRUD1239")),
    "dynablaster": (Dynablaster, DynablasterSettings(extra_bomb_ms=5000), list(Action)),
    "nuggets": (Nuggets, NuggetsSettings(map="cellar"), sorted(MOVE_KEYS)),
}
# A change here changes outcomes, so it needs a new version of that game's rules.
KNOWN_ENDINGS = {
    ("arena", 1): "d6446222e45c26b6e487348b17793530",
    ("dynablaster", 1): "4a9623116ac47e7f3e70633393328312",
    ("nuggets", 1): "6b9c7147cb7ce1d34e10d3c1656d472d",
}
seeds = st.integers(-(2**63), 2**63 - 1)


def play(name, seed, inputs=1, restore_every=0):
    rules, defaults, actions = GAMES[name]
    return digests(rules.create(defaults, seed), inputs, 200, actions, restore_every)


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=25)
@given(seed=seeds, inputs=seeds, restore_every=st.integers(1, 40))
def test_the_same_seed_and_inputs_give_the_same_states_across_restores(
    name, seed, inputs, restore_every
):
    assert play(name, seed, inputs) == play(name, seed, inputs, restore_every)


@pytest.mark.parametrize("name", GAMES)
def test_another_seed_or_other_inputs_give_another_state(name):
    assert len({play(name, 1, 1)[-1], play(name, 2, 1)[-1], play(name, 1, 2)[-1]}) == 3


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_outcomes_are_fixed_whatever_the_hash_order(hash_seed):
    script = f"from {__name__} import *; print(*(play(name, 7)[-1] for name in GAMES))"
    env = {**os.environ, "PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert printed.split() == [KNOWN_ENDINGS[name, GAMES[name][0].version] for name in GAMES]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [(b"nonsense", "not a saved game"), (b'{"version": 99, "state": {}}', "version 99")],
)
def test_restoring_something_else_says_so(saved, cause):
    with pytest.raises(ValueError, match=cause):
        Arena.restore(saved)


@pytest.mark.parametrize("name", GAMES)
def test_saving_changes_nothing(name):
    rules, defaults, actions = GAMES[name]
    world, rng = rules.create(defaults, 1), Rng(1)
    for _ in range(50):
        random_turn(world, rng, actions)
    before = copy.deepcopy(world.state)
    world.save()
    assert world.state == before
