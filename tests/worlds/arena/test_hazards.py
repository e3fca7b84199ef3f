import pytest

from tests.worlds.arena.boards import arena_from
from worlds.arena.board import SeenBomb
from worlds.arena.forecast import havens_from
from worlds.arena.hazards import DeathValues, Hazards
from worlds.contract.cells import members
from worlds.contract.rng import Rng


@pytest.mark.parametrize("power", [0, 1, 2, 8])
def test_its_havens_are_those_of_a_forecast_made_bomb_by_bomb(power):
    rng = Rng(power)
    for _ in range(100):
        rows = ["".join(rng.choice(" " * 40 + "#" * 12 + "123456789") for _ in range(7)) + " "]
        rows += ["".join(rng.choice("       ##159") for _ in range(8)) for _ in range(4)]
        board = arena_from(rows, power=power).view(None)
        hazards = Hazards.seen_from(0, board, power)
        assert hazards.havens == havens_from(board.layout, board.bombs)
        cell, countdown = rng.choice(members(hazards.free)), rng.between(1, 9)
        bombs = (*board.bombs, SeenBomb(cell, countdown + 1, power))
        after = hazards.planting(cell, countdown, is_ours=True)
        assert after.havens == havens_from(board.layout, bombs)


def test_a_death_is_valued_by_whose_fire_cannot_be_avoided():
    board = arena_from("  1 9  ").view(None)
    hazards = Hazards.seen_from(2, board, 2)  # We stand on the 1.
    values = [hazards.death_value(cell, DeathValues(1, 10)) for cell in range(7)]
    assert values == [1, 1, 11, 11, 11, 10, 10]
