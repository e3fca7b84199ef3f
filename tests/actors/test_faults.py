"""A game's faults stay its own."""

import pytest
import trio
from structlog.testing import capture_logs

from actors.runtime.channels import Outbox
from actors.runtime.faults import MOST_FAULTS
from actors.runtime.kind import Entrant, Unavailable
from actors.runtime.recovery import Recovery
from actors.runtime.reports import confirm, report_of
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Reason
from protocols.console.artwork import Artwork
from tests.actors.tally import (
    POISON,
    UNSAVEABLE,
    AlwaysOne,
    Tally,
    attach,
    join,
    metric,
    open_tally_lobby,
    scores,
    take,
    tick_times,
    verified,
)

HALF_TOO_MUCH = 2**63  # Twice this cannot be stored.


def fail(*_):
    raise RuntimeError


@pytest.mark.parametrize("cadence", ["clock", "input"])
async def test_only_the_input_that_raised_is_dropped(lobby, autojump_clock, cadence):
    game = lobby.create("tally", {"cadence": cadence})
    before, culprit, after = (join(game, name) for name in ("before", "culprit", "after"))
    await game.settled()
    for link, number in [(before, 1), (culprit, POISON), (after, 10), (before, 2), (after, 20)]:
        link.act(number)
    await trio.sleep(1)
    culprit.act(7)
    await trio.sleep(1)
    assert scores(game) == {"before": 3, "culprit": 7, "after": 30}
    assert metric(lobby, "errors_total", part="world") == 1


async def test_an_answer_outlives_a_tick_that_another_made_raise(lobby, autojump_clock):
    game = lobby.create("tally", {"cadence": "replies"})
    for link, number in [(join(game, "culprit"), POISON), (join(game, "other"), 5)]:
        (question,) = await take(link)
        link.answer(question, number)
    await trio.sleep(1)
    assert scores(game) == {"culprit": 0, "other": 5}


async def test_inputs_outlive_a_bot_or_a_join_that_raises(lobby, autojump_clock, monkeypatch):
    link = join(game := lobby.create("tally"), "a")
    await tick_times(link, 1)
    link.act(5)
    with monkeypatch.context() as broken:
        seat = Tally.join
        broken.setattr(Tally, "join", lambda *who: "no seat" if "late" in who else seat(*who))
        late = join(game, "late")
        await game.settled()
    game.add_bot(Entrant("bot", "builtin"))
    with monkeypatch.context() as broken:
        broken.setattr(AlwaysOne, "decide", fail)
        await trio.sleep(0.101)
    await tick_times(link, 1)
    assert (late.dismissal.reason, scores(game)) == (Reason.FAILED, {"a": 5, "bot": 1})
    assert metric(lobby, "errors_total", part="world") == 2


async def test_a_score_that_cannot_be_stored_fails_only_its_game(lobby, autojump_clock):
    greedy = join(game := lobby.create("tally"), "a")
    bystander = join(lobby.create("tally"), "a")
    for _ in range(1 + MOST_FAULTS):
        greedy.act(HALF_TOO_MUCH)
        await tick_times(bystander, 2)
    result = await confirm(lobby, game)
    assert (result.state, result.players[0].score) == ("failed", HALF_TOO_MUCH)
    assert isinstance((await verified(lobby, game)).fault, OverflowError)
    await tick_times(bystander, 20)
    assert metric(lobby, "unsaved_seconds") < 1


@pytest.mark.parametrize("is_ended", [False, True])
async def test_a_state_that_cannot_be_saved_fails_only_its_game(lobby, autojump_clock, is_ended):
    link = join(game := lobby.create("tally"), "a")
    bystander = join(lobby.create("tally"), "a")
    link.act(UNSAVEABLE)
    await tick_times(bystander, 3 if is_ended else 200)
    game.end()
    result = await confirm(lobby, game)
    assert (result.state, result.players[0].score) == ("failed", UNSAVEABLE)
    assert isinstance((await verified(lobby, game)).fault, TypeError)
    await tick_times(bystander, 1)


async def test_a_world_that_cannot_be_put_back_fails_with_its_last_good_scores(
    lobby, autojump_clock, monkeypatch
):
    link = join(game := lobby.create("tally"), "a")
    link.act(5)
    await tick_times(link, 1)
    monkeypatch.setattr(Tally, "restore", fail)
    link.act(POISON)
    await game.closed.wait()
    result = await confirm(lobby, game)
    assert (result.state, result.tick, result.players[0].score) == ("failed", 1, 5)


async def test_drawing_that_raises_ends_the_watching_alone(lobby, autojump_clock, monkeypatch):
    monkeypatch.setattr(Artwork, "frame", fail)
    link = join(game := lobby.create("tally"), "a")
    watcher = game.watch(Outbox(3), Feed.DRAWINGS)
    await tick_times(link, 5)
    assert (watcher.dismissal.reason, game.ending) == (Reason.FAILED, None)
    assert metric(lobby, "errors_total", part="broadcast") == 1


async def test_a_timer_that_raises_stops_no_other(lobby, autojump_clock):
    lobby.metronome.call_at(500, fail)
    lobby.metronome.call_at(500, (called := trio.Event()).set)
    await tick_times(join(lobby.create("tally"), "a"), 10)
    assert (called.is_set(), metric(lobby, "errors_total", part="timer")) == (True, 1)


async def test_a_store_that_raises_anything_is_tried_again(
    lobby, store, autojump_clock, monkeypatch
):
    link = join(game := lobby.create("tally"), "a")
    with monkeypatch.context() as broken:
        broken.setattr(store, "write", fail)
        await tick_times(link, 10)
    game.end()
    assert (await confirm(lobby, game)).tick == (await verified(lobby, game)).played == 10


async def stored_game(store):
    async with open_tally_lobby(store) as lobby:
        link = join(game := lobby.create("tally"), "a")
        link.act(5)
        await tick_times(link, 3)
        assert await lobby.close()
    return game


async def test_a_game_whose_wire_cannot_take_it_up_is_failed_with_its_scores(store, autojump_clock):
    game = await stored_game(store)
    async with open_tally_lobby(store, attach=fail) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        result = await report_of(lobby, game.id)
        assert (result.state, result.tick, result.players[0].score) == ("failed", 3, 5)
        assert (await verified(lobby, game)).played == 3


@pytest.mark.parametrize("method", ["restore", "step", "standings"])
async def test_a_game_whose_rules_cannot_take_it_up_is_failed(
    store, autojump_clock, monkeypatch, method
):
    game = await stored_game(store)
    monkeypatch.setattr(Tally, method, fail)
    async with open_tally_lobby(store) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        assert (await report_of(lobby, game.id)).state == "failed"


async def test_a_game_that_lacks_a_port_waits_for_one(store, autojump_clock):
    def attach_if_free(game):
        if trio.current_time() < 100:
            raise Unavailable("no UDP port is free")
        return attach(game)

    game = await stored_game(store)
    async with open_tally_lobby(store, attach=attach_if_free) as lobby:
        recovery = Recovery(lobby)
        with capture_logs() as logs:
            for _ in range(3):
                await recovery.recover(await store.adopt())
        assert [line["cause"] for line in logs] == ["no UDP port is free"]
        assert (recovery.playable.skipped, await report_of(lobby, game.id)) == ([game.id], None)
        await trio.sleep(100)
        assert recovery.playable.skipped == []
        await recovery.recover(await store.adopt())
        assert (scores(lobby.find(game.id)), lobby.set_aside) == ({"a": 5}, {})
