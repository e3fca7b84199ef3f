"""The task that owns one world. It holds no socket and waits for nothing but its inbox."""

import math
from collections.abc import Callable
from typing import assert_never

import trio
from msgspec import Struct

from actors.runtime import messages
from actors.runtime.audience import Audience
from actors.runtime.cadence import TURN_S, Cadence
from actors.runtime.link import Link
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Act, Message, Reason, Request
from actors.runtime.metrics import KindMetrics
from actors.runtime.metronome import Metronome
from actors.runtime.seats import Seats
from actors.storage.formats import GameState
from actors.storage.journal import Journal
from worlds.contract.world import Bot, Seat, Updates

# When the inbox is full, a newcomer is refused and a request for a view is dropped. Inputs have
# their own limit for each link, and the other requests come once from a link or a waiting task.
_INBOX_LIMIT = 8192
# A world that raises is restarted, unless it has done so this often with few ticks between.
MOST_FAULTS = 3
_TICKS_TO_FORGIVE = 100


class Helpers(Struct, frozen=True):
    """What a world actor is given to work with."""

    make_cadence: Callable[[], Cadence]
    make_bot: Callable[[Seat], Bot]
    report_fault: Callable[[Exception], None]
    metronome: Metronome
    metrics: KindMetrics


class WorldActor:
    def __init__(self, journal: Journal, helpers: Helpers) -> None:
        self.journal, self.record, self._helpers = journal, journal.record, helpers
        self.metronome, self.metrics = helpers.metronome, helpers.metrics
        self.cadence = helpers.make_cadence()
        self.inbox: Mailbox[Message] = Mailbox(_INBOX_LIMIT)
        self.state = GameState.WAITING  # The last while it was live.
        self.paused, self.resumed_at = self.record.paused, -math.inf
        self._held = False
        self.ending: Reason | None = None
        self._audience = Audience(journal, helpers.metrics)
        self._seats = Seats(journal, self._audience, helpers.make_bot)
        self._unread: list[Message] = []
        self._in_hand: Request | None = None
        self._faults = self._last_fault_tick = 0

    @property
    def running(self) -> bool:
        return self.state is GameState.RUNNING and self.ending is None

    @property
    def busy(self) -> bool:
        return self.journal.world.busy

    @property
    def heavy(self) -> bool:
        return self.journal.world.heavy

    def wake(self) -> None:
        self.inbox.wake()

    def request(self, request: Request) -> None:
        if self.ending is not None:
            _turn_away(request, self.ending)
        elif not isinstance(request, messages.Join | messages.Watch | messages.Refresh):
            self.inbox.force(request)
        elif not self.inbox.offer(request):
            self.metrics.flooded.inc()
            _turn_away(request, Reason.REFUSED, "the game is too busy")

    async def run(self) -> None:
        """Returns when the game ends. However it stops, every link and request is answered."""
        self.metrics.games[self.state].inc()
        try:
            while self.ending is None:
                try:
                    await self._play()
                except Exception as error:
                    self._restart(error)
        except Exception:
            self.ending = Reason.FAILED
            raise
        finally:
            self._close(self.ending or Reason.SHUTDOWN)

    async def _play(self) -> None:
        self._seats.review()
        self._publish(())
        self._unread += self.inbox.take_nowait()
        while True:
            if self._read_inbox():
                self._advance()
            if self.ending is not None:
                return
            self._unread += await self.inbox.take()

    def _restart(self, error: Exception) -> None:
        """Goes back to the last good state, and on without the input that raised."""
        self._helpers.report_fault(error)
        self.journal.rewind(error)
        tick, request, self._in_hand = self.journal.world.state.tick, self._in_hand, None
        self._faults = 1 if tick > self._last_fault_tick + _TICKS_TO_FORGIVE else self._faults + 1
        self._last_fault_tick = tick
        if request is not None:
            _turn_away(request, Reason.FAILED)
        if self._faults >= MOST_FAULTS or isinstance(request, messages.End):
            self.ending = Reason.FAILED
            return
        self.cadence = self._helpers.make_cadence()
        if self.running:
            self.cadence.start(self)
        self._seats.start_afresh()
        for link in self._audience.links.values():
            link.waiting = 0
            self._unread.append(messages.Refresh(link))

    def _read_inbox(self) -> bool:
        """False if this turn has taken long enough, and the rest is left for the next."""
        unread, done, stop_at = self._unread, 0, math.inf
        try:
            while done < len(unread) and self.ending is None:
                if isinstance(message := unread[done], Act):
                    self.cadence.acts.append(message)
                    done += 1
                elif (now := trio.current_time()) > (stop_at := min(stop_at, now + TURN_S)):
                    self._update_state()
                    self.wake()
                    return False
                elif self.cadence.acts and self.cadence.wakes_on_input and self._advance():
                    continue  # So that a last key counts before its sender leaves.
                else:
                    self._in_hand, done = message, done + 1
                    self._obey(message)
                    self._in_hand = None
        finally:
            del unread[:done]
        return True

    def _update_state(self) -> None:
        playing = GameState.RUNNING if self.record.started else GameState.WAITING
        state = GameState.PAUSED if self.paused else playing
        if state is not self.state:
            self.metrics.games[self.state].dec()
            self.metrics.games[state].inc()
            self.state = state
            if self.running:
                self.cadence.start(self)

    def _advance(self) -> bool:
        """Plays what is due, and says whether that was anything."""
        self._update_state()
        if not self.running:
            return False
        acts = self.cadence.acts
        self.cadence.advance(self)
        return self.cadence.acts is not acts

    def _obey(self, request: Request) -> None:  # noqa: C901
        match request:
            case messages.Join(link, name, role, binding):
                self._publish(self._seats.join(link, name, role, binding))
                self._refresh(link)
            case messages.TakeOver(link, previous):
                self._seats.take_over(link, previous)
                self._refresh(link)
            case messages.Watch(link):
                self._audience.add_watcher(link)
            case messages.Refresh(link):
                self._refresh(link)
            case messages.Leave(link):
                self._publish(self._seats.leave(link))
            case messages.Remove(seat):
                self._publish(self._seats.free(seat, Reason.REMOVED))
            case messages.Pause(paused):
                self._pause(paused, self._held)
            case messages.Hold(held):
                self._pause(self.record.paused, held)
            case messages.End(why):
                self._end(why)
            case messages.Settle(done):
                done.set()
            case _:
                assert_never(request)

    def _refresh(self, link: Link) -> None:
        if link.dismissal is None and not self.cadence.asks:
            self._audience.show(link)

    def _pause(self, by_operator: bool, held: bool) -> None:
        if self.paused and not (by_operator or held):
            self.resumed_at = trio.current_time()
        self.record.paused, self._held, self.paused = by_operator, held, by_operator or held
        self.journal.record_changed()

    def _end(self, why: Reason) -> None:
        if why is Reason.FINISHED:
            self._publish(self.journal.end())
        self.ending = why

    def tick(self, acts: list[Act], *, bots_act: bool = True) -> None:
        actions = []
        for act in acts:
            act.link.waiting -= 1
            if act.link.dismissal is None:
                actions.append((act.link.seat, act.action))
        if bots_act:
            world = self.journal.world
            for seat, bot in self._seats.bots.items():
                for action in bot.decide(world.observe(seat)):
                    actions.append((seat, action))
        self._publish(self.journal.step(actions))
        self.metrics.ticks.inc()
        if self.journal.world.reseats and self.ending is None:
            self._seats.review()

    def ask(self, deadline: float) -> list[Link]:
        return self._audience.ask(deadline)

    def _publish(self, updates: Updates[object]) -> None:
        self._audience.tell(updates)
        if self.journal.world.state.over:
            self.ending = Reason.FINISHED

    def _close(self, why: Reason) -> None:
        self.ending = why
        self.metrics.games[self.state].dec()
        self._audience.dismiss_all(why)
        for message in (*self._unread, *self.inbox.take_nowait()):
            _turn_away(message, why)


def _turn_away(message: Message, why: Reason, text: str = "") -> None:
    match message:
        case messages.Join(link) | messages.TakeOver(link) | messages.Watch(link):
            link.dismiss(why, text)
        case messages.Settle(done):
            done.set()
