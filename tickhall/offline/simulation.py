"""Shares a simulation's games among worker processes."""

from collections.abc import Callable, Iterator
from functools import partial

import trio

from tickhall.offline.plan import Failed, Failure, Job, Kill, Plan, Played
from tickhall.offline.tally import Tally
from tickhall.offline.worker_process import ShowLines, open_worker
from tickhall.system.errors import first_error
from tickhall.system.process import first_of, stop_signals


class Simulation:
    def __init__(
        self,
        plan: Plan,
        tally: Tally,
        on_game: Callable[[], None],
        show_output: ShowLines,
    ) -> None:
        self._plan, self._tally = plan, tally
        self._on_game, self._show_output = on_game, show_output
        self.failure: Failure | None = None
        self.signal: int | None = None  # The one that cut it short.

    async def run(self, workers: int) -> None:
        """However it ends, the tally has what was played, and no process is left."""
        with stop_signals() as signals:

            async def wait_for_a_signal() -> None:
                self.signal = await anext(signals)

            try:
                await first_of(wait_for_a_signal, partial(self._play_all, workers))
            except* Failed as errors:
                failed = first_error(errors)
                assert isinstance(failed, Failed)
                self.failure = failed.failure
        if self.signal is not None:
            self._tally.count_the_rest()

    async def _play_all(self, workers: int) -> None:
        numbers = iter(range(self._plan.games))
        async with trio.open_nursery() as nursery:
            for _ in range(min(workers, self._plan.games)):
                nursery.start_soon(self._keep_a_worker, numbers)

    async def _keep_a_worker(self, numbers: Iterator[int]) -> None:
        kills: list[Kill] = []
        number = next(numbers, None)
        while number is not None:
            async with open_worker(self._show_output) as worker:
                if isinstance(kill := await worker.ask(self._plan), Kill):
                    name = self._plan.entrants[kill.entrant].url
                    raise Failed(f"{name} did not load: {kill.detail}", kill.traceback)
                while number is not None:
                    answer = await worker.ask(Job(number, self._tally.keep_above, kills))
                    if not isinstance(answer, Played):
                        assert isinstance(answer, Kill)
                        kills.append(answer)
                        break
                    self._tally.add(answer)
                    self._on_game()
                    number, kills = next(numbers, None), []
