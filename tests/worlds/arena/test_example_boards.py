"""The ten example boards of the arena's specification."""

import pytest

from tests.support.pictures import panels
from tests.worlds.arena.boards import arena_from, step

MOVES = {
    "L": """
        #### > ####
        # A# > #A #
        #  # > #  #
        #### > ####""",
    "R": """
        #### > ####
        #A # > # A#
        #  # > #  #
        #### > ####""",
    "U": """
        #### > ####
        #  # > #A #
        #A # > #  #
        #### > ####""",
    "D": """
        #### > ####
        #A # > #  #
        #  # > #A #
        #### > ####""",
}


@pytest.mark.parametrize("move", MOVES)
def test_a_move(move):
    before, after = panels(MOVES[move])
    assert step(arena_from(before), A=move) == after


def test_a_bomb_counts_down_and_explodes():
    before, *later = panels("""
        ##### > ##### > ##### > #####
        #   # > #   # > #   # > # * #
        # 3 # > # 2 # > # 1 # > #***#
        #   # > #   # > #   # > # * #
        ##### > ##### > ##### > #####""")
    arena = arena_from(before)
    assert [step(arena) for _ in later] == later


def test_a_bomb_with_power_1():
    before, after = panels("""
        ####### > #######
        #     # > #     #
        #     # > #  *  #
        #  1  # > # *** #
        #     # > #  *  #
        #     # > #     #
        ####### > #######""")
    assert step(arena_from(before, power=1)) == after


def test_a_bomb_with_power_2():
    before, after = panels("""
        ####### > #######
        #     # > #  *  #
        #     # > #  *  #
        #  1  # > #*****#
        #     # > #  *  #
        #     # > #  *  #
        ####### > #######""")
    assert step(arena_from(before, power=2)) == after


def test_a_bomb_with_power_2_sets_off_one_with_power_1():
    before, after = panels("""
        ######### > #########
        #       # > #  *    #
        # # # # # > # #*#*# #
        #  1 9  # > #****** #
        # # # # # > # #*#*# #
        #       # > #  *    #
        ######### > #########""")
    arena = arena_from(before, power=2)
    arena.state.bombs[3 * arena.layout.stride + 5].power = 1
    assert step(arena) == after


def test_fire_goes_out():
    before, after = panels("""
        ##### > #####
        # * # > #   #
        #***# > #   #
        # * # > #   #
        ##### > #####""")
    assert step(arena_from(before)) == after


def test_walls_limit_a_bomb_with_power_3():
    before, after = panels("""
        ######### > #########
        #  #    # > #  #    #
        #       # > #  *    #
        # #1  # # > # #***# #
        #       # > #  *    #
        #       # > #  *    #
        #       # > #  *    #
        #       # > #       #
        ######### > #########""")
    assert step(arena_from(before, power=3)) == after
