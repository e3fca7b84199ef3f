"""What a pass over 10,000 waiting people costs, and how long it keeps a tick waiting.

The pass is the matchmaker's own. Beside it the metronome has a tick due in every slot.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import trio

from actors.matching.grouping import GroupSize
from actors.matching.matchmaker import make_pass
from actors.matching.messages import Place, Sync
from actors.matching.metrics import QueueMetrics
from actors.matching.queues import Queues
from actors.matching.settings import MatchSettings
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import SLOT_MS, Metronome, slot_after
from actors.runtime.spare_time import SpareTime
from tickhall.system.process import tune_interpreter

WAITING, _PASSES, _SIZE = 10_000, 9, GroupSize(1, 4)
_MOST_PASS_MS = 100
# By name: the size of the party that a number from 0 to 1 stands for, and the ratings' spread.
CROWDS: dict[str, tuple[Callable[[float], int], float]] = {
    "all alone": (lambda _: 1, 8),
    "a third of the parties are friends": (lambda chance: 1 + int(max(0, chance * 9 - 5)), 8),
    "threes that never fit": (lambda _: 3, 0),
    "ratings too far apart": (lambda _: 1, 10**7),
}


class Figures(NamedTuple):
    groups: int
    pass_ms: float
    longest_step_ms: float
    latest_ms: float


class _Steps(trio.abc.Instrument):
    """A tick waits for one step of a task at most."""

    longest_s = _began = 0.0

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        self._began = time.thread_time()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        if self._began:
            self.longest_s = max(self.longest_s, time.thread_time() - self._began)


def _places(crowd: str) -> list[Place]:
    (size_of, spread), rng = CROWDS[crowd], random.Random(0)
    places: list[Place] = []
    while len(places) < WAITING:
        size, code = size_of(rng.random()), str(len(places))
        places += [
            Place(
                id=f"{code}.{member}",
                kind="game",
                since=time.time() - rng.uniform(0, 10),
                rating=rng.gauss(25, spread),
                player=f"player {code}.{member}",
                party=code if size > 1 else "",
                party_size=size,
            )
            for member in range(size)
        ]
    return places


async def measure(crowd: str) -> Figures:
    settings, metrics = MatchSettings(max_waiting=100_000), Metrics()
    queues = Queues(settings, QueueMetrics(metrics.registry, []))
    queues.sync(Sync("a node", _places(crowd)))
    metronome, spare, steps = Metronome(metrics), SpareTime(), _Steps()
    cpu_s, late_s = [], []

    def tick(due_ms: int) -> None:
        late_s.append(trio.current_time() - due_ms / 1000)
        next_ms = slot_after(trio.current_time())
        metronome.call_at(next_ms, lambda: tick(next_ms))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(metronome.run)
        nursery.start_soon(spare.run)
        await trio.sleep(0.1)
        tick(slot_after(trio.current_time()))
        trio.lowlevel.add_instrument(steps)
        for _ in range(_PASSES):
            queues.sync(Sync("a node"))
            began = time.thread_time()
            groups = await make_pass(queues, lambda _: _SIZE, settings, spare)
            cpu_s.append(time.thread_time() - began)
            await trio.sleep(0.02)
        trio.lowlevel.remove_instrument(steps)
        nursery.cancel_scope.cancel()
    seconds = statistics.median(cpu_s), steps.longest_s, max(late_s)
    return Figures(len(groups), *(1000 * one for one in seconds))


def main() -> None:
    tune_interpreter()  # As a server does. It decides how long the collector pauses.
    print("| Who waits | Groups | CPU a pass, ms | Longest step, ms | Latest tick, ms |")
    print("|---|---|---|---|---|")
    all_met = True
    for crowd in CROWDS:
        figures = trio.run(measure, crowd)
        print(f"| {crowd.capitalize()} | {' | '.join(f'{one:,.0f}' for one in figures)} |")
        all_met &= figures.pass_ms < _MOST_PASS_MS and figures.longest_step_ms < SLOT_MS
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
