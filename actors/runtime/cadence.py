"""When a world ticks. Each game has one cadence, which is made from the game's settings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar, Protocol, Self

from actors.runtime.messages import Input
from actors.runtime.metrics import KindMetrics
from actors.runtime.metronome import Metronome
from actors.runtime.subscriber import Feed, Subscriber
from worlds.contract.settings import BadSetting

TURN_S = 0.003  # After working this long, a world lets the others have their turn.
# Turns of the event loop that a poller gets, past a deadline, to read a reply that came in time.
# One that is encrypted, and ends by hanging up, takes the most.
GRACE_TURNS = 12
_LONGEST_THOUGHT_S = 10.0  # What a fast game allows our own bots, who get only spare time.
_BOT_STEP_MS, _BOT_DEADLINE_MS = 250, 5000  # Unless a game has settings of these names.


def check_intervals(settings: Any) -> None:
    """Raises `BadSetting`, in case the game's own limits let through what no clock can keep."""
    for name in ("tick_ms", "bot_step_ms", "bot_deadline_ms"):
        if not (isinstance(value := getattr(settings, name, 1), int) and value >= 1):
            raise BadSetting(name, f"expected a whole number of at least 1 ({value})")


class Ticker(Protocol):
    """The world actor, as a cadence drives it."""

    metronome: Metronome
    metrics: KindMetrics
    wake: Callable[[], None]
    inputs: list[Input]  # Those that wait for a tick, in order.
    running: bool

    @property
    def busy(self) -> bool: ...

    @property
    def heavy(self) -> bool: ...

    @property
    def has_bots(self) -> bool:
        """Built in or polled."""

    def bot_actions(self) -> list[tuple[str, Any]]: ...

    def tick(self, inputs: int, bot_actions: list[tuple[str, Any]]) -> None:
        """Plays one tick, with so many of the first `inputs`."""

    def ask(self, deadline: float, *, for_this_tick: bool) -> None:
        """Sends a question to each polled seat, and each slow bot, that can act."""

    def awaits_built_in_bots(self) -> bool: ...

    def await_all(self) -> list[Subscriber]:
        """Marks each client that can act as awaited, and returns them."""


class Cadence(ABC):
    needs: ClassVar[tuple[str, ...]] = ()  # The settings that a game must have.
    wakes_on_input = False
    is_unpaced = False  # If so, its next turn takes only spare time.

    def __new__(cls, settings: Any = None) -> Self:
        if settings is None:
            raise TypeError(f"write cadence=tickhall.{cls.__name__}, with no brackets")
        return super().__new__(cls)

    @abstractmethod
    def __init__(self, settings: Any) -> None: ...

    @abstractmethod
    def start(self, ticker: Ticker) -> None:
        """Called when play starts, and after a pause."""

    @abstractmethod
    def advance(self, ticker: Ticker) -> None:
        """Plays whatever is due. Called on each wake-up while the game runs."""


class _Clock:
    """Absolute deadlines, one interval apart."""

    __slots__ = ("deadline_ms", "interval_ms")

    def __init__(self, interval_ms: int) -> None:
        self.interval_ms, self.deadline_ms = interval_ms, 0

    def start(self, ticker: Ticker) -> None:
        self.set(ticker, ticker.metronome.first_beat(self.interval_ms))

    def is_due(self, ticker: Ticker) -> bool:
        """Only once the metronome has read the input that came before the deadline."""
        return ticker.metronome.reached >= self.deadline_ms / 1000

    def keep_the_beat(self, ticker: Ticker) -> None:
        """After a stall, skips to the first beat that is at least half an interval away."""
        metronome = ticker.metronome
        lateness = metronome.now() - self.deadline_ms / 1000
        ticker.metrics.ticks.note_lateness(lateness)
        metronome.beats += 1
        metronome.lateness_s += lateness
        if skipped := int(lateness * 1000 / self.interval_ms + 0.5):
            ticker.metrics.ticks_skipped.inc(skipped)
        self.deadline_ms += (1 + skipped) * self.interval_ms
        metronome.call_at(self.deadline_ms, ticker.wake)

    def set(self, ticker: Ticker, time_ms: int) -> None:
        self.deadline_ms = time_ms
        ticker.metronome.call_at(time_ms, ticker.wake)


class OnClock(Cadence):
    """Ticks every `tick_ms`, with all the actions that have come since the last tick."""

    needs = ("tick_ms",)

    def __init__(self, settings: Any) -> None:
        self._clock = _Clock(settings.tick_ms)

    def start(self, ticker: Ticker) -> None:
        self._clock.start(ticker)

    def advance(self, ticker: Ticker) -> None:
        clock = self._clock
        if clock.is_due(ticker):
            clock.keep_the_beat(ticker)
            ticker.tick(len(ticker.inputs), ticker.bot_actions())
            ticker.ask(clock.deadline_ms / 1000, for_this_tick=True)


class OnReplies(Cadence):
    """Asks every seat, and ticks `tick_ms` later.

    If the game has a setting `pace` and it is "fast", the tick comes once all have answered.
    """

    needs = ("tick_ms",)

    def __init__(self, settings: Any) -> None:
        self._clock = _Clock(settings.tick_ms)
        self.wakes_on_input = self.is_unpaced = getattr(settings, "pace", None) == "fast"
        self._asked: list[Subscriber] | None = None  # None until the first question
        self._overdue: Collection[Subscriber] = ()  # Those that never answered the last question.
        self._asked_at, self._turns_given = 0.0, 0

    def start(self, ticker: Ticker) -> None:
        if self._asked is None:
            self._clock.start(ticker)
        else:  # The question put before the pause stands, and gets its full time.
            self._allow_an_interval(ticker)

    def advance(self, ticker: Ticker) -> None:
        if not self._is_due(ticker):
            return
        if self._asked is not None:
            self._overdue = [one for one in self._asked if one.awaited] or ()
            ticker.tick(len(ticker.inputs), ticker.bot_actions())
        if ticker.running:
            self._asked, self._asked_at = ticker.await_all(), ticker.metronome.now()
            self._turns_given = 0
            ticker.ask(self._clock.deadline_ms / 1000, for_this_tick=True)
            if self.is_unpaced and self._all_have_answered(ticker):
                ticker.wake()

    def _is_due(self, ticker: Ticker) -> bool:
        """If so, it has set the next deadline."""
        if self.is_unpaced and self._all_have_answered(ticker):
            self._allow_an_interval(ticker)
            return True
        if not self._clock.is_due(ticker):
            return False
        if self._may_have_unread_answers():
            self._turns_given += 1
            ticker.wake()
            return False
        if not self.is_unpaced:
            self._clock.keep_the_beat(ticker)
            return True
        self._allow_an_interval(ticker)
        is_patient = ticker.metronome.now() < self._asked_at + _LONGEST_THOUGHT_S
        return not (is_patient and ticker.awaits_built_in_bots())

    def _may_have_unread_answers(self) -> bool:
        """After a stall, the tasks that hold timely answers wake in the same turn as we do.

        A socket's task needs only that turn. A poller may need more, but one that is stuck, as
        when it is connecting, must not delay every tick.
        """
        for one in self._asked or ():
            if one.awaited and one.dismissal is None:
                is_reading = one.feed is Feed.QUESTIONS and one not in self._overdue
                if self._turns_given < (GRACE_TURNS if is_reading else 1):
                    return True
        return False

    def _all_have_answered(self, ticker: Ticker) -> bool:
        return not (self._asked is None or self._awaits_anyone() or ticker.awaits_built_in_bots())

    def _awaits_anyone(self) -> bool:
        return any(one.awaited and one.dismissal is None for one in self._asked or ())

    def _allow_an_interval(self, ticker: Ticker) -> None:
        now_ms, self._turns_given = math.floor(ticker.metronome.now() * 1000), 0
        self._clock.set(ticker, now_ms + self._clock.interval_ms)


class OnInput(Cadence):
    """Ticks as soon as an action waits, so an idle game costs nothing.

    Bots are asked every `bot_step_ms`, and a polled one has `bot_deadline_ms` to answer.
    """

    wakes_on_input = True

    def __init__(self, settings: Any) -> None:
        self.bot_step_ms = getattr(settings, "bot_step_ms", _BOT_STEP_MS)
        self._bot_deadline_s = self.bot_deadline_ms(settings) / 1000
        self._bot_clock: _Clock | None = None  # Only while the game has bots.
        self._rests_until = -math.inf

    @staticmethod
    def bot_deadline_ms(settings: Any) -> int:
        return getattr(settings, "bot_deadline_ms", _BOT_DEADLINE_MS)

    def start(self, ticker: Ticker) -> None:
        self._bot_clock = None

    def advance(self, ticker: Ticker) -> None:
        if (began := ticker.metronome.now()) < self._rests_until:
            return
        self.is_unpaced = False
        clock, is_beat = self._bot_clock, False
        if clock is not None and (is_beat := clock.is_due(ticker)):
            clock.keep_the_beat(ticker)
            if actions := ticker.bot_actions():
                ticker.tick(0, actions)
        while ticker.running and (ticker.inputs or ticker.busy):
            ticker.tick(_one_from_each(ticker.inputs), [])
            if (now := ticker.metronome.now()) > began + TURN_S:
                self._give_way(ticker, now, now - began)
                break
        if is_beat:  # Only now, so that a question shows the answer to the one before.
            ticker.ask(began + self._bot_deadline_s, for_this_tick=False)
        if not ticker.has_bots:
            self._bot_clock = None
        elif clock is None:
            self._bot_clock = _Clock(self.bot_step_ms)
            self._bot_clock.start(ticker)

    def _give_way(self, ticker: Ticker, now: float, worked_s: float) -> None:
        """Another game's tick takes three turns of the loop, and must not wait for us in each."""
        self.is_unpaced = ticker.busy or bool(ticker.inputs)
        if ticker.heavy:
            self._rests_until = (until_ms := math.ceil((now + worked_s) * 1000)) / 1000
            ticker.metronome.call_at(until_ms, ticker.wake)
        elif ticker.inputs or ticker.busy:
            ticker.wake()


def _one_from_each(inputs: list[Input]) -> int:
    """How many of the first have different senders. So each input gets an answer of its own."""
    if len(inputs) < 2:
        return len(inputs)
    senders = set()
    for one in inputs:
        if one.sender in senders:
            break
        senders.add(one.sender)
    return len(senders)
