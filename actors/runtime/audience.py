"""Everyone whom a world tells things, and what happens when one of them falls behind."""

from actors.runtime.link import Link
from actors.runtime.messages import Question, Reason
from actors.runtime.metrics import KindMetrics
from actors.storage.journal import Journal
from worlds.contract.world import AnyWorld, Seat, Updates


class Audience:
    __slots__ = ("_journal", "_metrics", "_watchers", "links")

    def __init__(self, journal: Journal, metrics: KindMetrics) -> None:
        self._journal, self._metrics = journal, metrics
        self.links: dict[Seat, Link] = {}
        self._watchers: list[Link] = []

    @property
    def _world(self) -> AnyWorld:
        return self._journal.world  # A restart replaces it.

    def seat(self, link: Link, seat: Seat) -> None:
        self.dismiss(seat, Reason.REPLACED)
        link.seat = seat
        self.links[seat] = link

    def add_watcher(self, link: Link) -> None:
        self._watchers.append(link)
        self.show(link)

    def drop_watcher(self, link: Link) -> None:
        self._watchers.remove(link)
        link.dismiss(Reason.LEFT)

    def dismiss(self, seat: Seat, why: Reason) -> None:
        if link := self.links.pop(seat, None):
            link.dismiss(why)

    def dismiss_all(self, why: Reason) -> None:
        for link in (*self.links.values(), *self._watchers):
            link.dismiss(why)
        self.links.clear()
        self._watchers.clear()

    def tell(self, updates: Updates[object]) -> None:
        """A reader whose outbox is full gets one fresh view in place of its backlog."""
        for seat, update in updates:
            link = self.links.get(seat)
            if link is not None and not link.outbox.offer(update):
                # No view stands for a game's last words.
                self._replace_backlog(
                    link, update if self._world.state.over else self._world.view(seat)
                )
        if self._watchers:
            view = self._world.view(None)
            for link in self._watchers:
                self._send(link, view)

    def show(self, link: Link) -> None:
        if not link.seat or self.links.get(link.seat) is link:
            self._send(link, self._world.view(link.seat or None))

    def ask(self, deadline: float) -> list[Link]:
        asked = []
        for seat, link in self.links.items():
            if (view := self._world.view(seat)) is not None:
                self._send(link, Question(view, self._world.state.tick, deadline))
                asked.append(link)
        return asked

    def _send(self, link: Link, whole: object) -> None:
        if not link.outbox.offer(whole):
            self._replace_backlog(link, whole)

    def _replace_backlog(self, link: Link, whole: object) -> None:
        self._metrics.backlogged.inc()
        link.outbox.clear()
        link.outbox.force(whole)
