"""The quick ways to find fire, beside the plain ones."""

import pytest

from worlds.contract.cells import blast, cells_of
from worlds.contract.rng import Rng
from worlds.contract.world import Role
from worlds.dynablaster.board import FLOOR, FLOOR_CELLS, STRIDE, fire_from, scatter_barriers
from worlds.dynablaster.forecast import Forecast
from worlds.dynablaster.settings import DynablasterSettings, Timing
from worlds.dynablaster.state import Action
from worlds.dynablaster.world import Dynablaster


@pytest.mark.parametrize("reach", [1, 3, 12])
def test_fire_from_any_cell_is_its_blast(reach):
    for percent in range(0, 101, 10):
        barriers = scatter_barriers(Rng(percent), percent)
        for cell in FLOOR_CELLS:
            assert fire_from(cell, reach, barriers) == blast(cell, reach, STRIDE, FLOOR, barriers)


@pytest.mark.parametrize("seed", range(6))
def test_an_outlook_that_is_kept_up_says_what_a_new_forecast_would(seed):
    settings = DynablasterSettings(starting_bombs=3, barrier_percent=15 * seed, respawn_ms=1)
    game, rng = Dynablaster.create(settings, seed), Rng(seed)
    state = game.state
    seats = [game.join("", Role.PLAYER)[0] for _ in range(4)]
    for _ in range(200):
        game.step([(seat, rng.choice(list(Action))) for seat in seats])
        outlook, fresh = game.observe(seats[0]), Forecast.of(state, Timing.of(settings))
        assert outlook.free == FLOOR & ~state.barriers & ~cells_of(state.bombs)
        assert outlook.safe() == outlook.free & ~fresh.doomed(state.tick + 1)
        for tick in range(state.tick + 1, state.tick + 20):
            assert outlook.forecast.at(tick)[:2] == (fresh.at(tick)[0], fresh.doomed(tick))
