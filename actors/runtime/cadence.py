"""When a world ticks. This is all that differs between games in the runtime."""

import math
from abc import ABC, abstractmethod
from typing import Protocol

import trio

from actors.runtime.link import Link
from actors.runtime.messages import Act
from actors.runtime.metrics import KindMetrics
from actors.runtime.metronome import Metronome

TURN_S = 0.003  # After working this long, a world lets the others have their turn.


class Stage(Protocol):
    """The world actor, as a cadence drives it."""

    metronome: Metronome
    metrics: KindMetrics

    @property
    def running(self) -> bool: ...

    @property
    def busy(self) -> bool: ...

    @property
    def heavy(self) -> bool: ...

    def wake(self) -> None: ...

    def tick(self, acts: list[Act], *, bots_act: bool = True) -> None: ...

    def ask(self, deadline: float) -> list[Link]:
        """Sends a question to each seat that can act, and says who got one."""


class Cadence(ABC):
    wakes_on_input = False
    asks = False  # If so, seats are sent questions and no other views.

    def __init__(self) -> None:
        self.acts: list[Act] = []

    @abstractmethod
    def start(self, stage: Stage) -> None:
        """Called when play starts, and after a pause."""

    @abstractmethod
    def advance(self, stage: Stage) -> None:
        """Plays whatever is due. Called on each wake-up while the game runs."""


class OnInput(Cadence):
    """Ticks as soon as input waits, so an idle game costs nothing. Bots, if any, keep a beat."""

    wakes_on_input = True

    def __init__(self, bot_interval_ms: int | None = None) -> None:
        super().__init__()
        self._bot_clock = OnClock(bot_interval_ms) if bot_interval_ms else None
        self._rests_until = -math.inf

    def start(self, stage: Stage) -> None:
        if self._bot_clock is not None:
            self._bot_clock.start(stage)

    def advance(self, stage: Stage) -> None:
        """A tick takes one input from a seat at most, so each input gets an answer of its own."""
        if (began := trio.current_time()) < self._rests_until:
            return
        waiting, self.acts, done = self.acts, [], 0
        if self._bot_clock is not None:
            self._bot_clock.advance(stage)
        while stage.running and (done < len(waiting) or stage.busy):
            batch: dict[Link, Act] = {}
            while done < len(waiting) and waiting[done].link not in batch:
                batch[waiting[done].link] = waiting[done]
                done += 1
            self.acts = waiting[done:]
            stage.tick(list(batch.values()), bots_act=False)
            if (now := trio.current_time()) > began + TURN_S:
                self._give_way(stage, now, now - began)
                return

    def _give_way(self, stage: Stage, now: float, worked_s: float) -> None:
        """Another game's tick takes three turns of the loop, and must not wait for us in each."""
        if stage.heavy:
            self._rests_until = (until_ms := math.ceil((now + worked_s) * 1000)) / 1000
            stage.metronome.call_at(until_ms, stage.wake)
        elif self.acts or stage.busy:
            stage.wake()


class OnClock(Cadence):
    """Ticks at absolute deadlines, one interval apart."""

    def __init__(self, interval_ms: int) -> None:
        super().__init__()
        self._interval_ms = interval_ms
        self._deadline_ms = 0

    def start(self, stage: Stage) -> None:
        self._set_deadline(stage, stage.metronome.first_beat(self._interval_ms))

    def advance(self, stage: Stage) -> None:
        lateness = trio.current_time() - self._deadline_ms / 1000
        if lateness >= 0:
            self._keep_the_beat(stage, lateness)
            self._tick(stage)

    def _tick(self, stage: Stage) -> None:
        acts, self.acts = self.acts, []
        stage.tick(acts)

    def _keep_the_beat(self, stage: Stage, lateness: float) -> None:
        """After a stall, skips to the first beat that is at least half an interval away."""
        stage.metrics.lateness.observe(lateness)
        if skipped := int(lateness * 1000 / self._interval_ms + 0.5):
            stage.metrics.ticks_skipped.inc(skipped)
        self._set_deadline(stage, self._deadline_ms + (1 + skipped) * self._interval_ms)

    def _set_deadline(self, stage: Stage, time_ms: int) -> None:
        self._deadline_ms = time_ms
        stage.metronome.call_at(time_ms, stage.wake)


class OnReplies(OnClock):
    """Asks every seat, then ticks at the deadline or, if `fast`, once all have answered."""

    asks = True

    def __init__(self, interval_ms: int, *, fast: bool) -> None:
        super().__init__(interval_ms)
        self.wakes_on_input = self._fast = fast
        self._asked: list[Link] | None = None  # None until the first question
        self._gave_a_turn = False

    def start(self, stage: Stage) -> None:
        if self._asked is None:
            super().start(stage)
        else:  # The question put before the pause stands, and gets its full time.
            self._allow_an_interval(stage)

    def advance(self, stage: Stage) -> None:
        lateness = trio.current_time() - self._deadline_ms / 1000
        if lateness >= 0:
            # After a stall, the tasks that hold timely answers wake in the same turn as we do.
            self._gave_a_turn = not self._gave_a_turn and len(self.acts) < len(self._asked or ())
            if self._gave_a_turn:
                stage.wake()
                return
            self._keep_the_beat(stage, lateness)
        elif self._fast and self._all_answered():
            self._allow_an_interval(stage)
        else:
            return
        if self._asked is not None:
            self._tick(stage)
        if stage.running:
            self._asked = stage.ask(self._deadline_ms / 1000)
            if self._fast and not self._asked:
                stage.wake()

    def _all_answered(self) -> bool:
        if self._asked is None:
            return False
        answered = {act.link for act in self.acts}
        return all(link in answered or link.dismissal is not None for link in self._asked)

    def _allow_an_interval(self, stage: Stage) -> None:
        self._set_deadline(stage, math.floor(trio.current_time() * 1000) + self._interval_ms)
