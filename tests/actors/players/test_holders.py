"""A game remembers which known players have held its seats."""

import trio

from actors.runtime.channels import Outbox
from actors.runtime.recovery import Recovery
from actors.storage.formats import Identity, Room
from tests.actors.tally import Tally, open_tally_lobby
from worlds.contract.world import Role


def sit(game, seat, player):
    return game.join(seat, Role.PLAYER, Outbox(9), player=Identity(player, player))


async def score(link, points):
    link.act(points)
    await trio.sleep(1)


async def ended(lobby, game):
    game.end()
    await lobby.wait_until_gone(game.id)
    holders = (await lobby.archive.result(game.id)).holders
    return [(one.player, one.seat, one.score, one.quit) for one in holders]


async def test_a_seat_that_changes_hands_has_both_players_through_a_crash(store, autojump_clock):
    async with open_tally_lobby(store) as lobby:
        await score(ada := sit(game := lobby.create("tally"), "A", "ada"), 7)
        ada.leave()
        await score(sit(game, "A", "bob"), 2)
    async with open_tally_lobby(store) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        held = await ended(lobby, lobby.games[game.id])
    assert held == [("ada", "A", 7, True), ("bob", "A", 2, False)]


async def test_one_whom_the_rules_put_out_keeps_their_score(lobby, monkeypatch, autojump_clock):
    monkeypatch.setattr(Tally, "reseats", True)
    await score(ada := sit(game := lobby.create("tally"), "A", "ada"), 7)
    monkeypatch.setattr(Tally, "step", lambda world, _: world.state.scores.clear())
    await score(ada, 1)
    assert await ended(lobby, game) == [("ada", "A", 7, False)]


async def test_leaving_a_waiting_room_leaves_no_trace(lobby, autojump_clock):
    game = lobby.create("tally", room=Room())
    ada, _ = sit(game, "A", "ada"), sit(game, "B", "bob")
    await game.settled()
    ada.leave()
    assert await ended(lobby, game) == [("bob", "B", 0, False)]


async def test_coming_and_going_is_bounded_and_pushes_nobody_off(lobby, autojump_clock):
    game = lobby.create("tally")
    for player in ["ada", *["eve"] * 60]:
        sit(game, "A", player).leave()
    assert [one.player for one in (await game.settled()).holders] == ["ada", "eve"]
    for number in range(60):
        sit(game, "A", str(number)).leave()
    assert len(await ended(lobby, game)) == 50
