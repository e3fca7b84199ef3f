"""The task that owns one world. It holds no socket and waits for nothing but its inbox."""

import enum
import math
from collections.abc import Callable
from typing import assert_never

import trio

from actors import messages
from actors.audience import Audience
from actors.cadence import Cadence
from actors.link import Link
from actors.mailbox import Mailbox
from actors.messages import Act, Message, Request, Why
from actors.metrics import KindMetrics
from actors.metronome import Metronome
from worlds.world import AnyWorld, Bot, Refused, Role, Seat, Updates

# When the inbox is full, a newcomer is refused and a request for a view is dropped. Inputs have
# their own limit for each link, and the other requests come once from a link or a waiting task.
_INBOX_LIMIT = 8192


class GameState(enum.StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    FAILED = "failed"


class WorldActor:
    def __init__(
        self,
        world: AnyWorld,
        cadence: Cadence,
        make_bot: Callable[[Seat], Bot],
        metronome: Metronome,
        metrics: KindMetrics,
    ) -> None:
        self.world, self.cadence, self.metronome, self.metrics = world, cadence, metronome, metrics
        self.inbox: Mailbox[Message] = Mailbox(_INBOX_LIMIT)
        self.state = GameState.WAITING
        self.paused = False
        self.resumed_at = -math.inf
        self.ending: Why | None = None
        self._started = False
        self._audience = Audience(world, metrics)
        self._make_bot = make_bot
        self._bots: dict[Seat, Bot] = {}
        self._unread: list[Message] = []

    @property
    def running(self) -> bool:
        return self.state is GameState.RUNNING and self.ending is None

    def wake(self) -> None:
        self.inbox.wake()

    def request(self, request: Request) -> None:
        if self.ending is not None:
            self._turn_away(request, self.ending)
        elif not isinstance(request, messages.Join | messages.Watch | messages.Refresh):
            self.inbox.force(request)
        elif not self.inbox.offer(request):
            self.metrics.flooded.inc()
            self._turn_away(request, Why.REFUSED, "the game is too busy")

    async def run(self) -> None:
        """Returns when the game ends. However it stops, every link and request is answered."""
        self.metrics.games[self.state].inc()
        try:
            self._review_seats()
            while self.ending is None:
                self._unread = await self.inbox.take()
                self._read_inbox()
                self._set_state()
                if self.running:
                    self.cadence.advance(self)
        except Exception:
            self.ending = Why.FAILED
            raise
        finally:
            self._close(self.ending or Why.SHUTDOWN)

    def _read_inbox(self) -> None:
        unread = self._unread
        unread.reverse()
        while unread and self.ending is None:
            message = unread[-1]  # It stays until it is done, so that `_close` can answer it.
            if isinstance(message, Act):
                self.cadence.acts.append(message)
            else:
                self._play_earlier_input()
                if self.ending is not None:
                    return
                self._obey(message)
            unread.pop()

    def _play_earlier_input(self) -> None:
        """So that a last key counts before its sender leaves."""
        if self.cadence.wakes_on_input and self.cadence.acts:
            self._set_state()
            if self.running:
                self.cadence.advance(self)

    def _obey(self, request: Request) -> None:
        match request:
            case messages.Join(link, name, role):
                self._join(link, name, role)
            case messages.TakeOver(link, previous):
                self._take_over(link, previous)
            case messages.Watch(link):
                self._audience.add_watcher(link)
            case messages.Refresh(link):
                self._refresh(link)
            case messages.Leave(link):
                self._leave(link)
            case messages.Remove(seat):
                self._free_seat(seat, Why.REMOVED)
            case messages.Pause(paused):
                self._pause(paused)
            case messages.End(why):
                self._end(why)
            case messages.Settle(done):
                done.set()
            case _:
                assert_never(request)

    def _join(self, link: Link, name: str, role: Role) -> None:
        try:
            seat, updates = self.world.join(name, role)
        except Refused as refusal:
            link.dismiss(Why.REFUSED, str(refusal))
            return
        self._publish(updates)
        self._review_seats()
        if role is Role.BOT:
            link.seat = seat
        else:
            self._audience.seat(link, seat)
            self._refresh(link)

    def _take_over(self, link: Link, previous: Link) -> None:
        if previous.dismissal is not None:
            link.dismiss(Why.REFUSED, "that seat is no longer held")
            return
        self._audience.seat(link, previous.seat)
        self._refresh(link)

    def _refresh(self, link: Link) -> None:
        if link.dismissal is None and not self.cadence.asks:
            self._audience.show(link)

    def _leave(self, link: Link) -> None:
        if link.dismissal is not None:
            return
        if link.seat:
            self._free_seat(link.seat, Why.LEFT)
        else:
            self._audience.drop_watcher(link)

    def _free_seat(self, seat: Seat, why: Why) -> None:
        if seat in self.world.seats():
            self._audience.dismiss(seat, why)
            self._publish(self.world.leave(seat))
            self._review_seats()

    def _pause(self, paused: bool) -> None:
        if self.paused and not paused:
            self.resumed_at = trio.current_time()
        self.paused = paused

    def _end(self, why: Why) -> None:
        if why is Why.FINISHED:
            self._publish(self.world.end())
        self.ending = why

    def _review_seats(self) -> None:
        """A world may seat and unseat built-in bots by its own rules."""
        self._bots = {
            seat: self._bots.get(seat) or self._make_bot(seat)
            for seat, role in self.world.seats().items()
            if role is Role.BOT
        }
        self._started = self._started or self.world.ready

    def _set_state(self) -> None:
        playing = GameState.RUNNING if self._started else GameState.WAITING
        state = GameState.PAUSED if self.paused else playing
        if state is not self.state:
            self.metrics.games[self.state].dec()
            self.metrics.games[state].inc()
            self.state = state
            if self.running:
                self.cadence.start(self)

    def tick(self, acts: list[Act]) -> None:
        world = self.world
        actions = []
        for act in acts:
            act.link.waiting = 0
            if act.link.dismissal is None:
                actions.append((act.link.seat, act.action))
        for seat, bot in self._bots.items():
            for action in bot.decide(world.observe(seat)):
                actions.append((seat, action))
        self._publish(world.step(actions))
        self.metrics.ticks.inc()

    def ask(self, deadline: float) -> list[Link]:
        return self._audience.ask(deadline)

    def _publish(self, updates: Updates[object]) -> None:
        self._audience.tell(updates)
        if self.world.state.over:
            self.ending = Why.FINISHED

    def _close(self, why: Why) -> None:
        self.ending = why
        self.metrics.games[self.state].dec()
        self.state = GameState.FAILED if why is Why.FAILED else GameState.FINISHED
        self._audience.dismiss_all(why)
        for message in (*self._unread, *self.inbox.take_nowait()):
            self._turn_away(message, why)

    def _turn_away(self, message: Message, why: Why, text: str = "") -> None:
        match message:
            case messages.Join(link) | messages.TakeOver(link) | messages.Watch(link):
                link.dismiss(why, text)
            case messages.Settle(done):
                done.set()
