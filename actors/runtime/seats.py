"""Who holds each seat of one world: a client, with a binding for recovery, or a built-in bot."""

import secrets
from collections.abc import Mapping

from actors.runtime.audience import Audience
from actors.runtime.bots import Bots
from actors.runtime.holders import add_holder, release_holders
from actors.runtime.kind import BUILT_IN
from actors.runtime.seat_events import SeatEvents
from actors.runtime.subscriber import Subscriber
from actors.runtime.updates import Reason, occupant_of
from actors.storage.journal import Journal
from worlds.contract.world import Refused, Role, Seat, Updates


class Seats:
    """Part of the world actor, which sends the updates that it returns. None is for no change."""

    __slots__ = ("_audience", "_bots", "_events", "_journal", "_scores")

    def __init__(
        self, journal: Journal, audience: Audience, bots: Bots, events: SeatEvents
    ) -> None:
        self._events = events
        self._journal, self._audience, self._bots = journal, audience, bots
        self._scores: dict[Seat, int] = {}  # At the last review, while there are holders.

    def join(
        self, client: Subscriber, name: str, role: Role, binding: str, player: str = ""
    ) -> Updates[object] | None:
        journal = self._journal
        try:
            if role is Role.PLAYER:
                self._check_match(player)
            seat, updates = journal.join(name, role)
        except Refused as refusal:
            client.dismiss(Reason.REFUSED, str(refusal))
            return None
        changes = {"occupants": {**journal.record.occupants, seat: secrets.token_hex(4)}}
        if role is not Role.BOT:
            changes["bindings"] = {**journal.record.bindings, seat: binding}
        elif binding != BUILT_IN:
            changes["bots"] = {**journal.record.bots, seat: binding}
        journal.change_record(**changes)
        if journal.record.holders:  # The rules may have given away a seat that was held.
            release_holders(journal, [seat], self._scores, quit=False)
        if player and role is Role.PLAYER:
            add_holder(journal, player, seat)
        self._events.left(seat, Reason.UNSEATED)
        self.review()
        if role is Role.PLAYER and not binding.startswith(BUILT_IN):
            self._events.joined(seat, name, player)
        client.seat = seat
        if role is not Role.BOT:
            self._audience.seat(client, seat)
        return [update for update in updates if update[0] != seat]

    def _check_match(self, player: str) -> None:
        """A match has one seat for each of its people, however they share its invitation."""
        record = self._journal.record
        if record.room is None or not (record.room.starts_anyway and record.room.expected):
            return
        if any(one.player == player and one.left_tick is None for one in record.holders):
            raise Refused("you already have a seat in this game")
        if list(self._journal.world.seats().values()).count(Role.PLAYER) >= record.room.expected:
            raise Refused("the game is full")

    def take_over(self, client: Subscriber, previous: Subscriber | Seat) -> None:
        """From another client or, after a recovery, from nobody."""
        if isinstance(previous, str) and previous in self._journal.record.bindings:
            self._audience.seat(client, previous)
        elif isinstance(previous, Subscriber) and previous.dismissal is None:
            self._audience.seat(client, previous.seat)
        else:
            client.dismiss(Reason.REFUSED, "that seat is no longer held")

    def leave(self, client: Subscriber, reason: Reason) -> Updates[object] | None:
        if client.dismissal is None and client.seat:
            return self.free(client.seat, reason)
        self._audience.dismiss(client, reason)
        return None

    def is_occupied_by(self, seat: Seat, occupant: str | None) -> bool:
        """With no `occupant`, by anyone."""
        journal = self._journal
        present = occupant_of(seat, journal.standings, journal.record.occupants)
        return seat in journal.world.seats() and occupant in (None, present)

    def free(self, seat: Seat, reason: Reason) -> Updates[object] | None:
        if seat not in self._journal.world.seats():
            return None
        self._audience.dismiss_seat(seat, reason)
        scores = self._journal.scores()
        updates = self._journal.leave(seat)
        release_holders(self._journal, [seat], scores, quit=True)
        self._forget_occupants([seat])  # The rules may have put a bot there.
        self._events.left(seat, reason)
        self.review()
        return updates

    def review(self) -> None:
        """Catches up with the world, which may seat and unseat by rules of its own."""
        journal = self._journal
        seats, record = journal.world.seats(), journal.record
        if gone := [seat for seat in record.bindings if seats.get(seat, Role.BOT) is Role.BOT]:
            for seat in gone:
                self._audience.dismiss_seat(seat, Reason.UNSEATED)
                self._events.left(seat, Reason.UNSEATED)
            journal.change_record(bindings=_without(record.bindings, gone))
        self._forget_occupants([*gone, *(record.occupants.keys() - seats.keys())])
        if record.holders:
            self._scores |= journal.scores()
            release_holders(journal, gone, self._scores, quit=False)
            self._scores = journal.scores()
        if gone := [seat for seat in record.bots if seats.get(seat) is not Role.BOT]:
            journal.change_record(bots=_without(record.bots, gone))
        if not record.started and record.room is None and journal.world.ready:
            journal.change_record(started=True)
        self._bots.review(seats)

    def _forget_occupants(self, gone: list[Seat]) -> None:
        if gone:
            self._journal.change_record(occupants=_without(self._journal.record.occupants, gone))


def _without(by_seat: Mapping[Seat, str], gone: list[Seat]) -> dict[Seat, str]:
    return {seat: value for seat, value in by_seat.items() if seat not in gone}
