"""One generator process. It keeps its share of the games going, and gives its status when asked.

Orders come as JSON lines on standard input, and each is answered with a status on standard output.
When the input closes, for whatever reason, it ends its games and exits.
"""

import os
import random
import sys
import time
from functools import partial

import msgspec
import trio
from msgspec import Struct

from tickhall.load.load_test import LoadTest
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Levels, Target
from tickhall.load.player_classes import look_for_classes_in
from tickhall.load.recorder import Recorder, Snapshot
from tickhall.load.runner import GameRunner, open_runner
from tickhall.system.errors import exit_on_command_error
from tickhall.system.process import raise_open_file_limit, read_lines, tune_interpreter

_SHORTEST_GAME_S = 1.0  # A game that fails at once is not tried again at once.


class GeneratorSetup(Struct):
    target: Target
    behaviour: Behaviour
    index: int
    class_folders: list[str] = []


class Order(Struct):
    levels: Levels | None = None  # None: carry on.
    ramp_up_s: float = 0
    ramp_down_s: float = 0
    reconnect: bool = False
    report_overdue: bool = False


class GeneratorStatus(Struct):
    snapshot: Snapshot
    live: Levels
    changing: int  # Games that still wait to be made or ended.
    cpu_s: float
    overdue: Snapshot | None = None  # What has not come yet, timed up to now. Only if asked for.


class _Generator:
    def __init__(self, setup: GeneratorSetup, runner: GameRunner, nursery: trio.Nursery) -> None:
        self._seed = f"{setup.behaviour.seed} {setup.index}"
        self._runner, self._nursery = runner, nursery
        self._addresses = setup.target.addresses
        self._slots: dict[str, list[trio.CancelScope]] = {}
        self._tests: dict[str, LoadTest] = {}
        self._running = self._delayed = 0

    def obey(self, order: Order) -> GeneratorStatus:
        overdue, runner = None, self._runner
        if order.report_overdue:
            runner.recorder.waits.record_all(records := Recorder(), trio.current_time())
            overdue = records.take()
        if order.levels is not None:
            self._set_levels(order.levels, order.ramp_up_s, order.ramp_down_s)
        if order.reconnect:
            runner.network.drop_connections()
        leaving = self._running - sum(map(len, self._slots.values()))
        changing = leaving + self._delayed + runner.calls_waiting
        snapshot = runner.recorder.take()
        return GeneratorStatus(snapshot, runner.live, changing, time.process_time(), overdue)

    def _set_levels(self, levels: Levels, ramp_up_s: float, ramp_down_s: float) -> None:
        now = trio.current_time()
        for kind in levels:
            if kind not in self._slots:
                self._tests[kind] = find_load_test(kind, self._runner.behaviour)
                self._slots[kind], self._runner.live[kind] = [], 0
        for kind, slots in self._slots.items():
            wanted = levels.get(kind, 0)
            if (spare := len(slots) - wanted) > 0:  # No new client may come to end a silence.
                self._runner.recorder.waits.end_given_up(kind, now)
            for number in range(1, spare + 1):
                slots.pop().deadline = now + ramp_down_s * number / spare
            missing = wanted - len(slots)
            for number in range(missing):
                chance = random.Random(f"{self._seed} {kind} {len(slots)}")
                slots.append(scope := trio.CancelScope())
                self._running += 1
                self._delayed += 1
                self._nursery.start_soon(
                    self._keep, self._tests[kind], chance, scope, ramp_up_s * number / missing
                )

    async def _keep(
        self, test: LoadTest, chance: random.Random, scope: trio.CancelScope, delay: float
    ) -> None:
        play = partial(test.play, self._runner, chance)
        if addresses := self._addresses.get(test.kind):
            play_at = partial(test.play_at, runner=self._runner, chance=chance)
            play = partial(self._runner.run_game_at, test.kind, addresses, play_at)
        with scope:
            try:
                await trio.sleep(delay)
            finally:
                self._delayed -= 1
            while True:
                began = trio.current_time()
                if not await play():
                    await trio.sleep_until(began + _SHORTEST_GAME_S)
        self._running -= 1


async def _generate() -> None:
    lines = read_lines(trio.lowlevel.FdStream(os.dup(sys.stdin.fileno())))
    output = trio.lowlevel.FdStream(os.dup(sys.stdout.fileno()))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A user's player may print.
    sys.stdout = sys.stderr
    setup = msgspec.json.decode(await anext(lines), type=GeneratorSetup)
    look_for_classes_in(setup.class_folders)
    async with (
        open_runner(setup.target, setup.behaviour, setup.index) as runner,
        trio.open_nursery() as nursery,
    ):
        generator = _Generator(setup, runner, nursery)
        tune_interpreter()
        async for line in lines:
            status = generator.obey(msgspec.json.decode(line, type=Order))
            try:
                await output.send_all(msgspec.json.encode(status) + b"\n")
            except trio.BrokenResourceError:
                break
        runner.is_closing = True
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    raise_open_file_limit()
    with exit_on_command_error():
        trio.run(_generate)
