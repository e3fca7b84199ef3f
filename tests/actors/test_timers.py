"""The system's timer does what trio's own sleep does. These use the real clock."""

import random
import socket
from contextlib import closing

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from actors.runtime import metronome as metronome_module
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.timers import TrioTimer, system_timer

FAR_S = 1000
both_timers = pytest.mark.parametrize("make_timer", [TrioTimer, system_timer])


@both_timers
async def test_a_sleep_ends_and_never_early(make_timer):
    chance = random.Random(0)
    with closing(make_timer()) as timer, trio.fail_after(30):
        for delay in (-FAR_S, 0, *(chance.uniform(-0.001, 0.003) for _ in range(100))):
            await timer.sleep_until(deadline := trio.current_time() + delay)
            assert trio.current_time() >= deadline


@both_timers
async def test_an_earlier_expiry_does_not_end_the_next_sleep(make_timer):
    with closing(make_timer()) as timer:
        await timer.sleep_until(trio.current_time())
        with trio.move_on_after(0.02) as scope:
            await timer.sleep_until(trio.current_time() + FAR_S)
        assert scope.cancelled_caught


@both_timers
@pytest.mark.parametrize("delay", [-1, 0, 0.005])
async def test_a_sleep_can_be_brought_forward(make_timer, delay):
    with closing(make_timer()) as timer, trio.fail_after(30):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(timer.sleep_until, trio.current_time() + FAR_S)
            await wait_all_tasks_blocked()
            timer.bring_forward(deadline := trio.current_time() + delay)
        assert trio.current_time() >= deadline


@both_timers
@pytest.mark.parametrize("has_input", [False, True])
async def test_a_new_call_wakes_the_metronome(make_timer, has_input, monkeypatch, nursery):
    monkeypatch.setattr(metronome_module, "SLOT_MS", FAR_S * 10**6)
    monkeypatch.setattr(metronome_module, "_PULSE_S", FAR_S)
    metronome, called = Metronome(Metrics(), make_timer), trio.Event()
    ours, theirs = socket.socketpair()
    with ours, theirs, trio.fail_after(30):
        metronome.reader.add(ours.fileno(), lambda _: ours.recv(1))
        if has_input:
            theirs.send(b"1")
        nursery.start_soon(metronome.run)
        await wait_all_tasks_blocked()
        metronome.call_at(due_ms := int(trio.current_time() * 1000) + 5, called.set)
        await called.wait()
        assert metronome.reached >= due_ms / 1000
