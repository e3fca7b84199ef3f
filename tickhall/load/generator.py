"""One generator process. It keeps its share of the games going, and gives its status when asked.

Orders come as JSON lines on standard input, and each is answered with a status on standard output.
When the input closes, for whatever reason, it ends its games and exits.
"""

import os
import random
import sys
import time

import msgspec
import trio
from msgspec import Struct

from tickhall.load.load_test import LoadTest
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Levels, Target
from tickhall.load.recorder import Snapshot
from tickhall.load.runner import GameRunner, open_runner
from tickhall.system.errors import exit_on_command_error
from tickhall.system.process import raise_open_file_limit, read_lines, tune_interpreter

_SHORTEST_GAME_S = 1.0  # A game that fails at once is not tried again at once.


class GeneratorSetup(Struct):
    target: Target
    behaviour: Behaviour
    index: int


class Order(Struct):
    levels: Levels | None = None  # None: carry on.
    ramp_up_s: float = 0


class GeneratorStatus(Struct):
    snapshot: Snapshot
    live: Levels
    changing: int  # Games that still wait to be made or ended.
    cpu_s: float


class _Generator:
    def __init__(self, setup: GeneratorSetup, runner: GameRunner, nursery: trio.Nursery) -> None:
        self._seed = f"{setup.behaviour.seed} {setup.index}"
        self._runner, self._nursery = runner, nursery
        self._slots: dict[str, list[trio.CancelScope]] = {}
        self._tests: dict[str, LoadTest] = {}
        self._running = self._delayed = 0

    def set_levels(self, levels: Levels, ramp_up_s: float) -> None:
        for kind in levels:
            if kind not in self._slots:
                self._tests[kind] = find_load_test(kind, self._runner.behaviour)
                self._slots[kind], self._runner.live[kind] = [], 0
        for kind, slots in self._slots.items():
            wanted = levels.get(kind, 0)
            while len(slots) > wanted:
                slots.pop().cancel()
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
        with scope:
            try:
                await trio.sleep(delay)
            finally:
                self._delayed -= 1
            while True:
                began = trio.current_time()
                if not await test.play(self._runner, chance):
                    await trio.sleep_until(began + _SHORTEST_GAME_S)
        self._running -= 1

    def status(self) -> GeneratorStatus:
        leaving = self._running - sum(map(len, self._slots.values()))
        changing = leaving + self._delayed + self._runner.calls_waiting
        return GeneratorStatus(
            self._runner.recorder.take(), self._runner.live, changing, time.process_time()
        )


async def _generate() -> None:
    lines = read_lines(trio.lowlevel.FdStream(os.dup(sys.stdin.fileno())))
    output = trio.lowlevel.FdStream(os.dup(sys.stdout.fileno()))
    setup = msgspec.json.decode(await anext(lines), type=GeneratorSetup)
    async with (
        open_runner(setup.target, setup.behaviour, setup.index) as runner,
        trio.open_nursery() as nursery,
    ):
        generator = _Generator(setup, runner, nursery)
        tune_interpreter()
        async for line in lines:
            order = msgspec.json.decode(line, type=Order)
            if order.levels is not None:
                generator.set_levels(order.levels, order.ramp_up_s)
            try:
                await output.send_all(msgspec.json.encode(generator.status()) + b"\n")
            except trio.BrokenResourceError:
                break
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    raise_open_file_limit()
    with exit_on_command_error():
        trio.run(_generate)
