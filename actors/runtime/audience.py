"""Everyone whom a world tells things, and what happens when one of them falls behind."""

from actors.runtime.kind import PollTally
from actors.runtime.messages import Input
from actors.runtime.services import Services
from actors.runtime.subscriber import Feed, Subscriber
from actors.runtime.supervision import report_fault
from actors.runtime.updates import CANNOT_SHOW, Drawing, Question, Reason, Summary, View
from actors.storage.formats import GameState
from actors.storage.journal import Journal
from worlds.contract.world import Seat, Updates

_UPDATES = Feed.UPDATES  # An enum's members are slow to look up.


class Audience:
    """Part of the world actor."""

    __slots__ = ("_changes", "_journal", "_services", "polled", "polls", "seated", "viewers")

    def __init__(self, journal: Journal, services: Services) -> None:
        self._journal, self._services = journal, services
        self.seated: dict[Seat, Subscriber] = {}
        self.polled: tuple[Subscriber, ...] = ()  # Those that are fed questions.
        self.viewers: tuple[Subscriber, ...] = ()  # Those that are fed views or drawings.
        self.polls: dict[Seat, PollTally] = {}
        self._changes = 0

    def seat(self, client: Subscriber, seat: Seat) -> None:
        self.dismiss_seat(seat, Reason.REPLACED)
        client.seat, self.seated[seat] = seat, client
        self.add(client)

    def add(self, client: Subscriber) -> None:
        if client.feed is Feed.QUESTIONS:
            self.polled += (client,)
        elif client.feed is not Feed.UPDATES:
            self.viewers += (client,)

    def dismiss_seat(self, seat: Seat, reason: Reason) -> None:
        if client := self.seated.pop(seat, None):
            self.dismiss(client, reason)

    def dismiss(self, client: Subscriber, reason: Reason, text: str = "") -> None:
        client.dismiss(reason, text)
        self.polled = tuple(one for one in self.polled if one is not client)
        self.viewers = tuple(one for one in self.viewers if one is not client)

    def dismiss_all(self, reason: Reason) -> None:
        for client in (*self.seated.values(), *self.viewers):
            client.dismiss(reason)
        self.seated, self.polled, self.viewers = {}, (), ()

    def tell(self, updates: Updates[object]) -> None:
        """Notes a change. A reader whose channel is full gets one fresh view in place of it all."""
        self._changes += 1
        for seat, update in updates:
            client = self.seated.get(seat)
            if client and client.feed is _UPDATES and not client.outbox.offer(update):
                world = self._journal.world
                # No view stands for a game's last words.
                self._replace_backlog(client, update if world.state.over else world.view(seat))

    def refresh(self, client: Subscriber) -> None:
        if client.feed is Feed.UPDATES and self.seated.get(client.seat) is client:
            self._send(client, self._journal.world.view(client.seat))
        elif client.feed is Feed.VIEWS:
            client.shown = -1
        client.wants = True

    def show_changes(self, summary: Summary) -> None:
        """Once at the end of a turn, since one view stands for all changes before it."""
        for client in self.viewers:
            if client.shown != self._changes and (client.wants or summary.ending):
                if client.feed is Feed.VIEWS:
                    self._send(client, self._view_for(client.seat, summary))
                else:
                    self._draw_for(client, summary)
                client.shown = self._changes

    def _view_for(self, seat: Seat, summary: Summary) -> View:
        world = self._journal.world
        roles = dict(world.seats())
        is_on = summary.state is GameState.RUNNING and not summary.ending
        can_act = is_on and seat in roles and world.can_act(seat)
        return View(world.view(seat or None), summary, roles, can_act)

    def _draw_for(self, watcher: Subscriber, summary: Summary) -> None:
        """Drawing that raises ends the watching, and not the game."""
        world, renderer, watcher.wants = self._journal.world, self._services.kind.renderer, False
        try:
            scenery = renderer.scenery(world) if watcher.shown < 0 else b""
            watcher.outbox.force(Drawing(scenery, renderer.frame(world, summary.state, self.polls)))
        except Exception as error:
            report_fault(self._services.metrics, "broadcast", error, self._journal.header.id)
            self.dismiss(watcher, Reason.FAILED, CANNOT_SHOW)

    def await_all(self) -> list[Subscriber]:
        can_act = self._journal.world.can_act
        awaited = [client for seat, client in self.seated.items() if can_act(seat)]
        for client in awaited:
            client.awaited = True
        return awaited

    def ask(self, deadline: float, for_this_tick: bool, unplayed: list[Input]) -> None:
        """A question that outlasts ticks is not put again until its answer has been played."""
        world, senders = self._journal.world, {one.sender for one in unplayed} if unplayed else ()
        for client in self.polled:
            is_due = for_this_tick or not (client.awaited or client in senders)
            if is_due and world.can_act(client.seat):
                view, client.awaited = world.view(client.seat), True
                self._send(client, Question(view, world.state.tick, deadline, for_this_tick))

    def _send(self, client: Subscriber, whole: object) -> None:
        if not client.outbox.offer(whole):
            self._replace_backlog(client, whole)

    def _replace_backlog(self, client: Subscriber, whole: object) -> None:
        self._services.kind_metrics.backlogged.inc()
        client.outbox.replace(whole)
