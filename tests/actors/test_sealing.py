"""A world actor alone holds its world, and only memory channels reach it."""

import gc
from types import FunctionType, ModuleType

import pytest
import trio

from actors.runtime import actor_ref, store_writer
from actors.runtime.channels import Outbox
from actors.runtime.drafts import Draft
from actors.runtime.reports import confirm
from actors.runtime.seats import Seats
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Reason
from actors.runtime.world_actor import WorldActor
from actors.storage.journal import Journal
from tests.actors.tally import join, open_tally_lobby, scores, tick_times, verified
from worlds.contract.world import State, World

SEALED = (World, State, Journal, Seats, WorldActor)


def reachable_from(*roots):
    """Not through a task, which holds its coroutine, nor through classes and modules."""
    seen, waiting = {}, list(roots)
    while waiting:
        one = waiting.pop()
        if id(one) not in seen and not isinstance(one, type | ModuleType | trio.lowlevel.Task):
            seen[id(one)] = one
            is_function = isinstance(one, FunctionType)
            waiting += (one.__closure__ or ()) if is_function else gc.get_referents(one)
    return list(seen.values())


async def test_nothing_that_others_hold_leads_to_the_world(lobby, autojump_clock):
    game = lobby.start(draft := Draft(lobby.kinds, "tally"))
    link, watcher = join(game, "a"), game.watch(Outbox(3), Feed.DRAWINGS)
    link.act(1)
    await tick_times(link, 30)
    found = reachable_from(game, link, watcher, draft, lobby)
    assert [one for one in found if isinstance(one, SEALED)] == []
    assert sum(isinstance(one, trio.MemorySendChannel) for one in found) >= 5
    (actor,) = (one for one in gc.get_objects() if type(one) is WorldActor and one.wake in found)
    assert any(isinstance(one, World) for one in reachable_from(actor))


async def test_a_summary_cannot_be_changed_and_never_changes(lobby, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    before = await game.settled()
    with pytest.raises(AttributeError):
        before.tick = 5
    with pytest.raises(TypeError):
        before.bindings["b"] = ""
    link.act(3)
    join(game, "b")
    await tick_times(link, 1)
    assert (before.tick, before.players[0].score, list(before.bindings)) == (0, 0, ["a"])
    assert (game.summary.tick, scores(game)) == (1, {"a": 3, "b": 0})


async def test_input_for_a_clock_does_not_wake_the_world(lobby, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    await tick_times(link, 1)
    published = game.summary
    link.act(1)
    await trio.sleep(0.05)
    assert game.summary is published


async def test_a_busy_world_refuses_newcomers_and_obeys_the_rest(
    lobby, autojump_clock, monkeypatch
):
    monkeypatch.setattr(actor_ref, "BUSY_REQUESTS", 2)
    game = lobby.create("tally")
    links = [join(game, name) for name in "abc"]
    links[0].leave()
    await game.settled()
    assert [one.dismissal and one.dismissal.text for one in links] == [
        Reason.LEFT.value,
        None,
        "the game is too busy",
    ]


async def test_a_full_channel_of_saves_stalls_no_tick_and_loses_nothing(
    store, autojump_clock, monkeypatch
):
    monkeypatch.setattr(store_writer, "SAVES", 2)
    async with open_tally_lobby(store) as lobby:
        link = join(game := lobby.create("tally"), "a")
        first, *_, last = await tick_times(link, 200)
        game.pause(True)
        report = await confirm(lobby, game)
        game.end()
        await game.closed.wait()
        await lobby.wait_until_gone(game.id)
        playback = await verified(lobby, game)
    assert (last - first, playback.played, playback.gaps) == (199 * 100, report.tick, [])
