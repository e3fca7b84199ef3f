"""Who holds each seat of one world: a link, with a binding for recovery, or a built-in bot."""

from collections.abc import Callable

from actors.runtime.audience import Audience
from actors.runtime.link import Link
from actors.runtime.messages import Reason
from actors.storage.journal import Journal
from worlds.contract.world import Bot, Refused, Role, Seat, Updates


class Seats:
    """Part of the world actor. What it returns is for the actor to publish."""

    __slots__ = ("_audience", "_journal", "_make_bot", "bots")

    def __init__(
        self, journal: Journal, audience: Audience, make_bot: Callable[[Seat], Bot]
    ) -> None:
        self._journal, self._audience, self._make_bot = journal, audience, make_bot
        self.bots: dict[Seat, Bot] = {}

    def join(self, link: Link, name: str, role: Role, binding: str) -> Updates[object]:
        try:
            seat, updates = self._journal.join(name, role)
        except Refused as refusal:
            link.dismiss(Reason.REFUSED, str(refusal))
            return ()
        self._journal.record.bindings[seat] = binding
        self._journal.record_changed()
        self.review()
        link.seat = seat
        if role is not Role.BOT:
            self._audience.seat(link, seat)
        return [update for update in updates if update[0] != seat]

    def take_over(self, link: Link, previous: Link | Seat) -> None:
        """From another link or, after a recovery, from nobody."""
        if isinstance(previous, str):
            self._audience.seat(link, previous)
        elif previous.dismissal is None:
            self._audience.seat(link, previous.seat)
        else:
            link.dismiss(Reason.REFUSED, "that seat is no longer held")

    def leave(self, link: Link) -> Updates[object]:
        if link.dismissal is None and link.seat:
            return self.free(link.seat, Reason.LEFT)
        if link.dismissal is None:
            self._audience.drop_watcher(link)
        return ()

    def free(self, seat: Seat, why: Reason) -> Updates[object]:
        if seat not in self._journal.world.seats():
            return ()
        self._audience.dismiss(seat, why)
        updates = self._journal.leave(seat)
        self.review()
        return updates

    def review(self) -> None:
        """Catches up with the world, which may seat and unseat by rules of its own."""
        world, record = self._journal.world, self._journal.record
        seats = world.seats()
        self.bots = {
            seat: self.bots.get(seat) or self._make_bot(seat)
            for seat, role in seats.items()
            if role is Role.BOT
        }
        for seat in [seat for seat in record.bindings if seats.get(seat, Role.BOT) is Role.BOT]:
            self._audience.dismiss(seat, Reason.UNSEATED)
            del record.bindings[seat]
            self._journal.record_changed()
        if not record.started and world.ready:
            record.started = True
            self._journal.record_changed()

    def start_afresh(self) -> None:
        """A bot's plans may be what raised."""
        self.bots = {}
