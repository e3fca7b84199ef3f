"""Each stored result is in the log of events once, whatever fails."""

import pytest
import trio

from actors.runtime import events
from actors.runtime.events import Event
from actors.runtime.recovery import Recovery
from tests.actors.tally import join, open_tally_lobby


@pytest.fixture(autouse=True)
def no_wait_for_replicas(monkeypatch):
    monkeypatch.setattr(events, "_SAFE_AFTER_S", 0)  # It is by the wall clock.


async def end_a_game(lobby):
    (game := lobby.create("tally")).end()
    await lobby.wait_until_gone(game.id)
    return game.id


async def ended(lobby):
    logged = await lobby.events.read(0)
    return [event.game.id for _, event in logged if event.type == "game.ended"]


async def test_a_follower_hears_of_a_game_as_it_ends(lobby, nursery, autojump_clock):
    nursery.start_soon(lobby.events.run)
    game_id = await end_a_game(lobby)
    await lobby.events.next_after(0)
    await trio.sleep(1)
    assert await ended(lobby) == [game_id]


async def test_an_end_that_a_crash_lost_is_announced_once(lobby, store, nursery, autojump_clock):
    game_id = await end_a_game(lobby)
    await nursery.start(lobby.events.run_upkeep)
    await trio.sleep(20)
    assert (await ended(lobby), await store.unannounced(9)) == ([game_id], [])
    nursery.start_soon(lobby.events.run)  # The node was only slow.
    await trio.sleep(20)
    assert await ended(lobby) == [game_id]


@pytest.mark.parametrize("trouble", ["hangs", "the disk is full"])
async def test_events_wait_for_a_store_that_is_away(lobby, store, nursery, autojump_clock, trouble):
    nursery.start_soon(lobby.events.run)
    store.trouble = trouble
    for number in range(3):
        lobby.events.publish(Event(type="counted", facts={"number": number}))
        await trio.sleep(7)
    store.trouble = None
    await trio.sleep(10)
    assert [event.facts["number"] for _, event in await lobby.events.read(0)] == [0, 1, 2]


async def test_the_oldest_events_go_with_their_marks(
    lobby, store, nursery, autojump_clock, monkeypatch
):
    monkeypatch.setattr(events, "KEPT_EVENTS", 2)
    game_ids = [await end_a_game(lobby) for _ in range(5)]
    await nursery.start(lobby.events.run_upkeep)
    await trio.sleep(100)
    assert await ended(lobby) == game_ids[3:]
    assert len(store.tables["events"].rows) == 4


async def test_a_recovered_game_is_not_created_or_joined_again(store, autojump_clock):
    async with open_tally_lobby(store) as lobby, trio.open_nursery() as nursery:
        nursery.start_soon(lobby.events.run)
        game = lobby.create("tally")
        join(game, "ada"), join(game, "bob").leave()
        await lobby.close()
        await lobby.events.flush()
        nursery.cancel_scope.cancel()
    async with open_tally_lobby(store) as lobby, trio.open_nursery() as nursery:
        nursery.start_soon(lobby.events.run)
        await Recovery(lobby).recover(await store.adopt())
        lobby.games[game.id].remove("ada")
        await trio.sleep(1)
        nursery.cancel_scope.cancel()
        with trio.CancelScope(shield=True):
            logged = [event for _, event in await lobby.events.read(0)]
    assert [(one.type, one.facts.get("name"), one.facts.get("reason")) for one in logged] == [
        ("game.created", None, None),
        ("player.joined", "ada", None),
        ("player.joined", "bob", None),
        ("player.left", "bob", "left"),
        ("player.left", "ada", "removed"),
    ]
