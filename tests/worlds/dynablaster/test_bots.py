import pytest

from worlds.contract.world import Role
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.world import Dynablaster

TICKS_A_SECOND = 4


def five_minutes_against_a_statue(seed):
    game = Dynablaster.create(DynablasterSettings(), seed)
    state = game.state
    statue, _ = game.join("", Role.PLAYER)
    bots = {seat: DynablasterBot(seat, seed * 10 + int(seat)) for seat in "234"}
    first_kill, bombs, suicides = None, 0, 0
    while state.tick < 300 * TICKS_A_SECOND:
        living, lying = [seat for seat in bots if state.players[seat].alive], set(state.bombs)
        game.step([(seat, one) for seat in bots for one in bots[seat].decide(game.observe(seat))])
        bombs += len(set(state.bombs) - lying)
        for seat in living:
            bot = state.players[seat]
            suicides += any(one.owner == seat and one.cells >> bot.cell & 1 for one in state.flames)
        if first_kill is None and not state.players[statue].alive:
            first_kill = state.tick / TICKS_A_SECOND
    return first_kill, bombs, suicides, state.barriers.bit_count()


@pytest.mark.long
def test_over_100_games_the_bots_dig_hunt_and_flee():
    games = [five_minutes_against_a_statue(seed) for seed in range(100)]
    first_kills, bombs, suicides, barriers_left = zip(*games, strict=True)
    assert sum(at is not None and at <= 90 for at in first_kills) >= 90
    assert sum(suicides) < sum(bombs) / 20
    assert max(barriers_left) < 56 / 2
