"""A removal that names an occupant takes nobody else."""

from actors.runtime.recovery import Recovery
from actors.runtime.reports import confirm
from tests.actors.tally import join, open_tally_lobby, scores


async def test_the_actor_spares_one_who_sat_down_after_the_summary_was_read(lobby, autojump_clock):
    first = join(game := lobby.create("tally"), "A")
    occupant = (await game.settled()).occupant("A")
    first.leave()
    second = join(game, "A")
    assert game.summary.occupant("A") == occupant
    assert not await game.try_to_remove("A", occupant)
    assert (second.dismissal, scores(game)) == (None, {"A": 0})
    assert await game.try_to_remove("A", game.summary.occupant("A"))
    assert (game.summary.occupant("A"), game.summary.occupants) == (None, {})


async def test_an_occupant_is_the_same_after_a_crash(store, autojump_clock):
    async with open_tally_lobby(store) as lobby:
        join(game := lobby.create("tally"), "A")
        await confirm(lobby, game)
    async with open_tally_lobby(store) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        assert await lobby.games[game.id].try_to_remove("A", game.summary.occupant("A"))


async def test_a_game_that_ends_first_answers_that_nothing_was_done(lobby, autojump_clock):
    join(game := lobby.create("tally"), "A")
    occupant = (await game.settled()).occupant("A")
    game.end()
    assert (await game.try_to_remove("A", occupant), await game.copy()) == (False, None)
