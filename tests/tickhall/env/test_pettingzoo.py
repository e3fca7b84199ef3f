"""PettingZoo's own tests, with any warning as a failure."""

from functools import partial
from types import SimpleNamespace

import pytest
from pettingzoo import test as zoo
from pettingzoo.utils import parallel_to_aec

import tickhall
from tests.tickhall.env.playing import GAMES

pytestmark = pytest.mark.filterwarnings("error")
SETUPS = {
    **{name: (game, {}) for name, game in GAMES.items()},
    "arena with opponents": ("arena", {"opponents": ["builtin:easy", "builtin"], "ticks": 40}),
    "solo dynablaster": ("dynablaster", {"agents": 1, "max_bots": 3, "round_ms": 10_000}),
    "starving": ("nuggets", {"agents": 3, "lifetime_moves": 30, "rules": "cs50"}),
}


@pytest.fixture(params=SETUPS)
def make(request):
    game, options = SETUPS[request.param]
    return partial(tickhall.parallel_env, game, **options)


def test_the_parallel_interface(make):
    zoo.parallel_api_test(make(), 200)
    zoo.parallel_seed_test(make, 50)


def test_the_interface_in_which_agents_take_turns(make):
    zoo.api_test(parallel_to_aec(make(max_cycles=60)), 100)
    zoo.seed_test(lambda: parallel_to_aec(make()), 30)


@pytest.mark.parametrize("game", GAMES)
def test_rendering_and_the_limit_on_steps(game):
    make = partial(tickhall.parallel_env, GAMES[game])
    module = SimpleNamespace(parallel_env=make, env=lambda **given: parallel_to_aec(make(**given)))
    zoo.render_test(module.env)
    zoo.max_cycles_test(module)
