import socket
from collections import Counter
from contextlib import ExitStack
from functools import partial

import pytest
import trio
import trio.testing

from actors.runtime.channels import Outbox, Wakeup
from actors.runtime.kind import Entrant
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Question
from tests.actors.tally import (
    FAST,
    Tally,
    join,
    metric,
    scores,
    take,
    tick_times,
    waiting_for,
)
from worlds.contract.world import Role


async def test_a_clock_game_waits_for_a_player_and_then_keeps_absolute_time(lobby, autojump_clock):
    game = lobby.create("tally")
    await trio.sleep(5)
    assert (game.summary.state, game.report().tick) == ("waiting", 0)
    first, *later = await tick_times(join(game, "a"), 50)
    assert 5000 < first <= 5100
    assert later == [first + 100 * number for number in range(1, 50)]
    assert metric(lobby, "games", game="tally", state="running") == 1


async def test_after_a_stall_it_skips_ahead_and_does_not_burst(lobby, autojump_clock):
    link = join(lobby.create("tally"), "a")
    (first,) = await tick_times(link, 1)
    autojump_clock.jump(1.08)
    assert await tick_times(link, 3) == [first + 1080, first + 1200, first + 1300]
    assert metric(lobby, "ticks_skipped_total", game="tally") == 10
    assert round(metric(lobby, "tick_lateness_seconds_sum", game="tally"), 3) == 0.98


async def test_games_made_together_beat_in_different_slots(lobby, autojump_clock):
    times = []

    async def note_first_tick(link):
        times.extend(await tick_times(link, 1))

    async with trio.open_nursery() as nursery:
        for _ in range(50):
            nursery.start_soon(note_first_tick, join(lobby.create("tally"), "a"))
    assert list(Counter(times).values()) == [5] * 10


async def test_a_pause_holds_the_clock_and_ignores_input(lobby, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    await tick_times(link, 2)
    game.pause(True)
    await game.settled()
    link.act(5)
    await trio.sleep(10)
    assert (game.summary.state, game.report().tick) == ("paused", 2)
    game.pause(False)
    await tick_times(link, 1)
    assert (game.report().tick, scores(game)) == (3, {"a": 0})
    assert metric(lobby, "ticks_skipped_total", game="tally") == 0


async def test_an_input_game_ticks_at_once_for_each_input_and_never_when_idle(
    lobby, autojump_clock
):
    link = join(game := lobby.create("tally", {"cadence": "input"}), "a")
    for number in (1, 2, 3):
        link.act(number)
    assert await tick_times(link, 3) == [0, 0, 0]
    await trio.sleep(60)
    assert (game.report().tick, scores(game)) == (3, {"a": 6})


async def test_a_last_input_counts_before_its_sender_leaves(lobby, autojump_clock):
    link = join(game := lobby.create("tally", {"cadence": "input"}), "a")
    link.act(1)
    link.leave()
    await game.settled()
    assert waiting_for(link)[1] == ("tick", 1)


async def next_question(link):
    (question,) = await take(link)
    assert isinstance(question, Question)
    return question


async def test_all_are_asked_at_once_and_the_clock_pace_waits_for_the_deadline(
    lobby, autojump_clock
):
    game = lobby.create("tally", {"cadence": "replies"})
    quick, slow = join(game, "quick"), join(game, "slow")
    question = await next_question(quick)
    assert await next_question(slow) == question
    assert round(question.deadline - trio.current_time(), 3) == 0.1
    assert quick.is_in_time(question)
    quick.answer(question, 1)
    assert (await next_question(quick)).tick == 1
    assert trio.current_time() == question.deadline
    assert not slow.is_in_time(question)
    slow.answer(question, 100)
    await next_question(quick)
    assert scores(game) == {"quick": 1, "slow": 0}


async def test_an_answer_that_a_stall_held_past_the_deadline_counts(lobby, autojump_clock):
    game = lobby.create("tally", {"cadence": "replies"})
    link, alarm = join(game, "quick"), Wakeup()
    for _ in range(30):  # trio shuffles the tasks that wake together.
        question = await next_question(link)
        lobby.metronome.call_at(round(question.deadline * 1000) - 50, alarm.set)
        autojump_clock.jump(0.11)
        await alarm.wait()
        link.answer(question, 1)
    await next_question(link)
    assert scores(game) == {"quick": 30}


@pytest.mark.parametrize("backlog", [0, 3])
async def test_an_answer_on_the_bots_beat_is_played_before_the_next_question(
    lobby, autojump_clock, monkeypatch, backlog
):
    def step_slowly(world, actions, step=Tally.step):
        autojump_clock.jump(0.01)
        return step(world, actions)

    monkeypatch.setattr(Tally, "step", step_slowly)
    game = lobby.create("tally", {"cadence": "input"})
    person, bot = (
        join(game, "person"),
        game.join("bot", Role.PLAYER, Outbox(9), feed=Feed.QUESTIONS),
    )
    for answered in range(20):
        question = await next_question(bot)
        assert question.view[1]["bot"] == answered
        autojump_clock.jump(0.3)  # Past the next beat, which then comes together with the answer.
        lobby.metronome.reached = trio.current_time()
        for _ in range(backlog):
            person.act(1)
        bot.answer(question, 1)


@pytest.mark.parametrize(("missed", "counts"), [(0, True), (1, False)])
async def test_a_tick_waits_some_turns_for_a_poller_unless_it_is_stuck(
    lobby, autojump_clock, missed, counts
):
    bot = join(game := lobby.create("tally", {"cadence": "replies"}), "bot")
    for _ in range(1 + missed):
        question = await next_question(bot)
    await trio.sleep_until(question.deadline)
    for _ in range(6):
        await trio.lowlevel.checkpoint()
    bot.answer(question, 1)
    await next_question(bot)
    assert (scores(game), trio.current_time()) == ({"bot": int(counts)}, question.deadline)


async def test_the_fast_pace_ticks_once_all_have_answered_or_at_the_deadline(lobby, autojump_clock):
    game = lobby.create("tally", FAST)
    one, other = join(game, "one"), join(game, "other")
    question = await next_question(one)
    asked_at = trio.current_time()
    one.answer(question, 1)
    await trio.testing.wait_all_tasks_blocked()
    assert game.report().tick == 0
    other.answer(question, 1)
    question = await next_question(one)
    assert (question.tick, trio.current_time()) == (1, asked_at)
    one.answer(question, 1)
    await next_question(one)
    assert trio.current_time() == question.deadline


async def test_a_fast_game_of_built_in_bots_plays_through_and_lets_others_run(
    lobby, autojump_clock
):
    game = lobby.create("tally", {**FAST, "ticks": 500})
    game.add_bot(Entrant("bot", "builtin"))
    watcher = game.watch(Outbox(1), Feed.VIEWS)
    while game.report().tick == 0:
        await take(watcher)
    assert game.report().tick < 10
    await game.closed.wait()
    assert scores(game) == {"bot": 500}
    assert trio.current_time() <= 0.1


async def test_health_fails_only_when_the_metronome_has_stopped(lobby, autojump_clock):
    await trio.sleep(100)
    assert lobby.metronome.ticking
    autojump_clock.jump(6)
    assert not lobby.metronome.ticking


async def test_a_world_with_slow_steps_lets_others_tick_between_them(
    lobby, autojump_clock, monkeypatch
):
    def slow_step(world, actions):
        if world.state.settings.cadence == "input":
            autojump_clock.jump(0.01)
        return step(world, actions)

    step = Tally.step
    monkeypatch.setattr(Tally, "step", slow_step)
    join(lobby.create("tally"), "bystander")
    link = join(slow := lobby.create("tally", {"cadence": "input"}), "a")
    for _ in range(200):
        link.act(1)
    link.leave()
    await slow.settled()
    ticks = metric(lobby, "tick_lateness_seconds_count", game="tally")
    assert (slow.report().tick, metric(lobby, "ticks_skipped_total", game="tally")) == (200, 0)
    assert ticks >= 19


async def test_input_that_reached_its_socket_before_a_deadline_counts_in_that_tick(
    lobby, autojump_clock
):
    link = join(game := lobby.create("tally"), "a")
    (first,) = await tick_times(link, 1)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        game.metronome.reader.add(ours.fileno(), lambda _: link.act(len(ours.recv(100))))
        await trio.sleep_until((first + 99) / 1000)
        theirs.send(b"12345")
        autojump_clock.jump(0.001)  # The loop finds the deadline and the input together.
        await tick_times(link, 1)
        game.metronome.reader.remove(ours.fileno())
    assert (game.summary.tick, scores(game)) == (2, {"a": 5})


@pytest.mark.parametrize(
    ("sockets", "expected_ms"), [(1, {102, 110, 120, 203}), (20, {102, 109, 119, 203})]
)
async def test_input_is_read_at_once_after_a_lull_and_then_at_each_slot_or_ahead_of_it(
    lobby, autojump_clock, sockets, expected_ms
):
    read_at_ms, reader = set(), lobby.metronome.reader

    def read(ours, now):
        ours.recv(100)
        read_at_ms.add(round(now * 1000))

    with ExitStack() as stack:
        pairs = [list(map(stack.enter_context, socket.socketpair())) for _ in range(sockets)]
        for ours, _ in pairs:
            reader.add(ours.fileno(), partial(read, ours))
            stack.callback(reader.remove, ours.fileno())
        for sent_at_ms in (102, 104, 106, 113, 203):
            await trio.sleep_until(sent_at_ms / 1000)
            for _, theirs in pairs:
                theirs.send(b"1")
        await trio.sleep(1)
    assert read_at_ms == expected_ms
