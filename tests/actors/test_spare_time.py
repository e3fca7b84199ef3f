"""Games on a clock come first. Work here takes its time by moving the mock clock on."""

import dataclasses
import threading
import time

import pytest
import trio
from structlog.testing import capture_logs

from actors.runtime import bots
from actors.runtime.kind import Entrant
from actors.runtime.metrics import Metrics
from actors.runtime.recovery import Recovery
from actors.runtime.spare_time import Load
from actors.runtime.stalls import LONGEST_STEP_S, StallWatch
from actors.runtime.threads import YieldingThreads
from actors.runtime.updates import Reason
from tests.actors.tally import (
    FAST,
    TALLY,
    AlwaysOne,
    Tally,
    attach,
    join,
    metric,
    open_tally_lobby,
    scores,
    tick_times,
)

BOT = Entrant("bot", "builtin")


def slow_down(monkeypatch, clock, seconds, when):
    """Returns the ticks that were slow."""
    step, slowed = Tally.step, []

    def step_slowly(world, actions):
        if when(world.state.settings):
            clock.jump(seconds)
            slowed.append(world.state.tick)
        return step(world, actions)

    monkeypatch.setattr(Tally, "step", step_slowly)
    return slowed


def latest_ms(times):
    """Of ticks that were due every 100 ms, at whole slots of 10 ms."""
    offsets = [at - 100 * number for number, at in enumerate(times)]
    return max(offsets) - min(offsets)


async def test_any_amount_of_work_delays_a_tick_by_one_slice(lobby, autojump_clock, nursery):
    done = []

    async def work(number):
        await lobby.spare.turn()
        autojump_clock.jump(0.01)
        done.append(number)

    link = join(lobby.create("tally"), "bystander")
    await tick_times(link, 1)
    for number in range(200):
        nursery.start_soon(work, number)
    assert latest_ms(await tick_times(link, 30)) <= 10
    assert len(done) == 200


async def test_unpaced_games_share_what_is_left(lobby, autojump_clock, monkeypatch):
    slow_down(monkeypatch, autojump_clock, 0.004, lambda settings: settings.pace == "fast")
    link = join(lobby.create("tally"), "bystander")
    games = [lobby.create("tally", FAST) for _ in range(50)]
    for game in games:
        game.add_bot(BOT)
    assert latest_ms(await tick_times(link, 30)) <= 4
    assert min(game.summary.tick for game in games) >= 10
    assert metric(lobby, "ticks_skipped_total", game="tally") == 0
    assert lobby.metronome.lateness_s / lobby.metronome.beats < 0.004


@pytest.mark.parametrize("step_s", [0.001, 0.1])
async def test_a_loop_that_is_never_idle_still_gives_turns(lobby, autojump_clock, nursery, step_s):
    async def never_rest():
        while True:
            autojump_clock.jump(step_s)
            await trio.lowlevel.checkpoint()

    nursery.start_soon(never_rest)
    with trio.fail_after(1000 * step_s):
        for _ in range(20):
            await lobby.spare.turn()
    nursery.cancel_scope.cancel()


async def test_recovery_plays_a_long_journal_in_slices(store, autojump_clock, monkeypatch):
    async with open_tally_lobby(store) as lobby:
        link = join(game := lobby.create("tally", {"cadence": "input"}), "a")
        monkeypatch.setattr("actors.storage.journal._FEWEST_ENTRIES", 1000)
        for _ in range(200):
            link.act(1)
        await game.settled()
        assert await lobby.close()
    slowed = slow_down(monkeypatch, autojump_clock, 0.005, lambda one: one.cadence == "input")
    async with open_tally_lobby(store) as lobby, trio.open_nursery() as nursery:
        orphans, bystander = await store.adopt(), join(lobby.create("tally"), "bystander")
        nursery.start_soon(Recovery(lobby).recover, orphans)
        assert latest_ms(await tick_times(bystander, 15)) <= 5
        assert (len(slowed), scores(lobby.find(game.id))) == (200, {"a": 200})


@pytest.mark.parametrize("share", [0.2, 0.9])
async def test_load_leaves_out_what_turns_use(lobby, autojump_clock, share):
    in_turns = 0.0
    lobby.spare.load = Load(lambda: (trio.current_time() - in_turns) * share + in_turns)

    async def work():
        nonlocal in_turns
        while True:
            await lobby.spare.turn()
            autojump_clock.jump(0.002)
            in_turns += 0.002

    with trio.move_on_after(3):
        await work()
    assert in_turns > 2
    assert lobby.spare.load.share == pytest.approx(share, abs=0.01)


@pytest.fixture
async def unproven(lobby):
    """A kind whose bots are a stranger's. These tests use threads, and so the real clock."""
    lobby.register(dataclasses.replace(TALLY, has_quick_bots=False), [attach])
    return lobby


async def test_a_bot_that_hangs_holds_up_no_tick_and_its_move_counts_later(unproven, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(AlwaysOne, "decide", lambda *_: [int(released.wait(60))])
    link = join(game := unproven.create("tally", {"tick_ms": 10}), "a")
    game.add_bot(BOT)
    await tick_times(link, 10)
    assert scores(game)["bot"] == 0
    released.set()
    while not scores(game)["bot"]:
        await tick_times(link, 1)


async def test_a_bot_leaves_its_thread_once_it_is_quick_and_goes_back_when_slow(
    unproven, monkeypatch
):
    on_the_loop = []

    def decide(*_):
        on_the_loop.append(trio.lowlevel.in_trio_run())
        if on_the_loop.count(True) == 3 and on_the_loop[-1]:
            time.sleep(0.25)
        return [1]

    monkeypatch.setattr(AlwaysOne, "decide", decide)
    monkeypatch.setattr(bots, "_QUICK_TO_BE_TRUSTED", 2)
    monkeypatch.setattr(bots, "_TOO_SLOW_S", 0.2)  # This machine may be busy.
    monkeypatch.setattr(bots, "_LEAST_S", 0.2)
    (game := unproven.create("tally", {**FAST, "ticks": 8})).add_bot(BOT)
    await game.closed.wait()
    assert on_the_loop == [False, False, True, True, True, False, False, False]
    assert scores(game) == {"bot": 8}


async def test_a_bot_that_raises_in_its_thread_is_a_fault_of_its_game(unproven, monkeypatch):
    monkeypatch.setattr(AlwaysOne, "decide", lambda *_: 1 / 0)
    (game := unproven.create("tally", FAST)).add_bot(BOT)
    await game.closed.wait()
    assert (game.ending, metric(unproven, "errors_total", part="world")) == (Reason.FAILED, 3)


async def test_a_thread_stands_still_while_the_loop_works(monkeypatch):
    monkeypatch.setattr("actors.runtime.threads._WAIT_S", 60)
    rounds, stop = [], threading.Event()

    def count():
        while not stop.is_set():
            rounds.append(None)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: YieldingThreads().run(count, yields=True))
        while not rounds:  # noqa: ASYNC110
            await trio.sleep(0.01)
        before = len(rounds)
        time.sleep(0.1)  # noqa: ASYNC251
        during = len(rounds) - before
        stop.set()
    assert during <= 1


async def test_a_task_that_holds_the_loop_is_named_and_counted(lobby, monkeypatch):
    monkeypatch.setattr(Tally, "step", lambda *_: time.sleep(LONGEST_STEP_S * 1.2))
    trio.lowlevel.add_instrument(StallWatch(metrics := Metrics()))
    with capture_logs() as logs:
        time.sleep(LONGEST_STEP_S * 1.2)  # noqa: ASYNC251
        join(game := lobby.create("tally", {"cadence": "input"}), "a").act(1)
        await game.settled()
    named = [line["task"] for line in logs if line["event"] == "a task held up all others"]
    assert f"tally game {game.id}" in named
    assert trio.lowlevel.current_task().name not in named
    assert metrics.registry.get_sample_value("tickhall_stalls_total") == len(named)
