"""A live game, as other tasks hold it: a way to send to its world actor, and its wires' tasks."""

import zlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio
from msgspec import Struct

from actors.runtime import messages
from actors.runtime.kind import GameKind, Wire
from actors.runtime.link import Link, Outbox
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Reason
from actors.runtime.metrics import KindMetrics, Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.supervision import Boundary, report_fault, start_apart
from actors.runtime.world_actor import Helpers, WorldActor
from actors.storage.formats import GameState, Report
from actors.storage.journal import Journal
from actors.storage.store import Query
from worlds.contract.world import Bot, Role, Seat, Standing

_FAREWELL_S = 1.0  # How long wires get to pass on a game's last words.

_Job = Callable[[], Awaitable[None]]


class Services(Struct, frozen=True):
    """What all games of one kind share."""

    kind: GameKind
    metronome: Metronome
    metrics: Metrics
    kind_metrics: KindMetrics


class Game:
    """Requests take effect in the order sent, and none waits: `settled` waits for them."""

    def __init__(self, services: Services, journal: Journal) -> None:
        self.journal, self.record = journal, journal.record
        self.id, self.number, self.kind = journal.header.id, journal.header.number, services.kind
        self.settings: Any = journal.world.state.settings
        self.metrics, self.kind_metrics = services.metrics, services.kind_metrics
        self.metronome = services.metronome
        self.wire = Wire()
        helpers = Helpers(
            partial(self.kind.cadence, self.settings),
            self._make_bot,
            self._report_fault,
            self.metronome,
            self.kind_metrics,
        )
        self._actor = WorldActor(journal, helpers)
        self._nursery: trio.Nursery | None = None
        self._early_jobs: list[tuple[str, _Job]] = []
        self.over = trio.Event()  # Set when the world has stopped.
        self.closed = trio.Event()  # Set when its wires have stopped too.

    @property
    def ending(self) -> Reason | None:
        """None while the game is live."""
        return self._actor.ending

    @property
    def state(self) -> GameState:
        """Never an ended one: that is for the store to say."""
        return self._actor.state

    @property
    def is_tied_here(self) -> bool:
        """Whether it has a client that could not find its seat again on another node."""
        return not self.record.label and "" in self.record.bindings.values()

    @property
    def paused_until(self) -> float:
        """The last moment, up to now, at which the game was paused."""
        return trio.current_time() if self._actor.paused else self._actor.resumed_at

    def join(self, name: str, role: Role, outbox: Outbox, binding: str = "") -> Link:
        """The outbox gets a whole view and then updates, or a dismissal that says why not.

        `binding` is what the wire will need, after a restart, to find this client again.
        """
        link = Link(self._actor, outbox)
        self._actor.request(messages.Join(link, name, role, binding))
        return link

    def add_built_in_bot(self, name: str) -> Link:
        """The link only reports the seat, or why there is none: the world actor plays it."""
        return self.join(name, Role.BOT, Mailbox(0))

    def take_over(self, previous: Link | Seat, outbox: Outbox) -> Link:
        """From another link, or a recovered game's seat by its name."""
        link = Link(self._actor, outbox)
        self._actor.request(messages.TakeOver(link, previous))
        return link

    def watch(self, outbox: Outbox) -> Link:
        """The outbox gets an onlooker's whole view after every change."""
        link = Link(self._actor, outbox)
        self._actor.request(messages.Watch(link))
        return link

    def remove(self, seat: Seat) -> None:
        self._actor.request(messages.Remove(seat))

    def pause(self, paused: bool) -> None:
        self._actor.request(messages.Pause(paused))

    def hold(self, held: bool) -> None:
        self._actor.request(messages.Hold(held))

    def end(self, why: Reason = Reason.FINISHED) -> None:
        """With `Why.SHUTDOWN` the game only stops here, and goes on from the store."""
        self._actor.request(messages.End(why))

    async def settled(self) -> None:
        """Waits until all that was sent so far has been handled. Cancelling withdraws nothing."""
        done = trio.Event()
        self._actor.request(messages.Settle(done))
        await done.wait()

    def matches(self, query: Query) -> bool:
        if query.kind not in (None, self.kind.name):
            return False
        if query.state not in (None, "live", self.state):
            return False
        if (wanted := query.search.casefold()) in self.id:
            return True
        return any(wanted in player.name.casefold() for player in self._tick_and_standings()[1])

    def report(self) -> Report:
        wire = self.wire if self.ending is None else Wire()
        facts = self.id, self.kind.name, self.state, *self._tick_and_standings()
        return Report(*facts, None, wire.udp_port, wire.websocket_path)

    def result(self) -> Report:
        state = GameState.FAILED if self.ending is Reason.FAILED else GameState.FINISHED
        return Report(self.id, self.kind.name, state, *self._tick_and_standings(), self.record.seed)

    def _tick_and_standings(self) -> tuple[int, list[Standing]]:
        players: list[Standing] = []
        with Boundary(self.metrics, "world", self.id):  # A failed world may be past reading.
            players = self.journal.world.standings()
        return self.journal.world.state.tick, players

    def spawn(self, part: str, job: _Job) -> None:
        """Runs a wire's task behind a boundary. It is cancelled soon after the game ends."""
        if self._nursery is None:
            self._early_jobs.append((part, job))
        elif self.ending is None:
            start_apart(self._nursery, partial(self._supervise, part, job))

    async def run(self) -> None:
        """For the lobby. It raises nothing but cancellation."""
        async with trio.open_nursery() as self._nursery:
            while self._early_jobs:
                self.spawn(*self._early_jobs.pop())
            await self._supervise("world", self._actor.run)
            self.over.set()
            self._nursery.cancel_scope.relative_deadline = _FAREWELL_S
        self.closed.set()

    async def _supervise(self, part: str, job: _Job) -> None:
        with Boundary(self.metrics, part, self.id):
            await job()

    def _report_fault(self, error: Exception) -> None:
        report_fault(self.metrics, "world", error, self.id)

    def _make_bot(self, seat: Seat) -> Bot:
        if self.kind.bot is None:
            raise TypeError(f"{self.kind.name} has no built-in bot")
        return self.kind.bot(seat, self.record.seed ^ zlib.crc32(seat.encode()), self.settings)
