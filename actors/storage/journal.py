"""One world, with the record of all that was done to it since its last snapshot.

The snapshot and the entries always lead to the world's last good state. An input is encoded before
it is played, and is entered only once the rules have taken it and the scores can be stored.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import trio
from msgspec import Raw
from msgspec.structs import replace

from actors.storage import formats
from actors.storage.access import PUBLIC
from actors.storage.formats import KEYED, Fault, GameState, PollRecord, Record, Report, Room, encode
from actors.storage.restricted import stored_result
from actors.storage.store import GameHeader, Orphan
from actors.storage.unsaved import EncodedRecord, Ending, Opening, Progress
from worlds.contract.world import AnyWorld, Refused, Role, Seat, Updates

# Recovery plays a game forward from its snapshot, so these bound the time that a start takes.
_SNAPSHOT_EVERY_S = 10
_FEWEST_ENTRIES, _MOST_ENTRIES, _MOST_BYTES = 16, 2000, 128 * 1024
_ARRAY = b"\xdd"  # In MessagePack, before a count of four bytes.


class Journal:
    def __init__(
        self, header: GameHeader, record: Record, world: AnyWorld, opening: Opening | None = None
    ) -> None:
        self.header, self.record, self.world = header, record, world
        opening = opening or Opening(header, world.save())
        is_restricted = record.access != PUBLIC or record.room is not None
        self._opening: Opening | None = replace(opening, is_restricted=is_restricted)
        self._snapshot, self._stored_parts = opening.snapshot, opening.parts
        self._entries, self._count = bytearray(), 0  # In one piece, which takes least memory.
        self._stored_count = 0
        # Games that start together must not all take their snapshots together.
        self._snapshot_at = trio.current_time() + _SNAPSHOT_EVERY_S * (header.number % 97) / 97
        self.tick, self.standings = world.state.tick, formats.checked_standings(world)
        self.is_full = bool(world.is_full)
        self._attempt: bytes | None = None
        self._fault: Fault | None = None
        self._is_sound, self._cut_short = True, False
        self.has_news = True  # For the store writer. What follows is that news.
        self._unsent: list[bytes] = []
        self._new_record: EncodedRecord | None = _encode_record(record)
        self._new_snapshot: bytes | None = None
        self._ending: Ending | None = None

    @classmethod
    def reopen(cls, orphan: Orphan, record: Record, world: AnyWorld, count: int) -> Self:
        """For a world that has played the `count` stored entries. Damage will be cleared away."""
        stored = b"" if orphan.damage else encode(record)
        opening = Opening(orphan.header, orphan.snapshot, orphan.position, orphan.parts, stored)
        journal = cls(orphan.header, record, world, opening)
        journal._stored_count = count
        return journal

    @property
    def is_open(self) -> bool:
        """Whether the store writer knows of it."""
        return self._opening is None

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[Any]]:
        self._attempt = entry = encode(formats.Join(name, role))
        try:
            joined = self.world.join(name, role)
        except Refused:
            self._attempt = None
            raise
        seat, updates = (joined, ()) if isinstance(joined, str) else joined
        if not (isinstance(seat, str) and seat in self.world.seats() and seat):
            raise TypeError(f"join must return one of `seats`, as text, and not {seat!r}")
        updates = self._commit(entry, updates)
        if self.tick:
            self._note_reseating()
        return seat, updates

    def leave(self, seat: Seat) -> Updates[Any]:
        self._attempt = entry = encode(formats.Leave(seat))
        updates = self._commit(entry, self.world.leave(seat))
        self._note_reseating()
        return updates

    def _note_reseating(self) -> None:
        if self.record.access.invitation_hash:
            self.change_record(reseated=True)

    def step(self, actions: list[tuple[Seat, Any]]) -> Updates[Any]:
        self._attempt = entry = encode(formats.Step(actions))
        return self._commit(entry, self.world.step(actions))

    def end(self) -> Updates[Any]:
        self._attempt = entry = encode(formats.End())
        self._cut_short = bool(self.record.access.invitation_hash)
        return self._commit(entry, self.world.end())

    def _commit(self, entry: bytes, updates: Updates[Any] | None) -> Updates[Any]:
        world = self.world
        if tuple(world.standings()) != self.standings:
            self.standings = formats.checked_standings(world)
        self.is_full = bool(world.is_full)
        self.tick, self._attempt = world.state.tick, None
        self._enter(entry)
        return updates or ()

    def scores(self) -> dict[Seat, int]:
        """Where the standings list a seat twice, the later is its present player's."""
        return {one.id: one.score for one in self.standings}

    def add(self, poll: PollRecord) -> None:
        self._enter(encode(poll))

    def _enter(self, entry: bytes) -> None:
        self._unsent.append(entry)
        self._entries += entry
        self._count += 1
        self.has_news = True

    def change_record(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)
        self._new_record, self.has_news = _encode_record(self.record), True

    def rewind(self, error: Exception) -> list[tuple[Seat, Any]]:
        """Puts back the last good state. If it was a step that raised, returns its actions."""
        attempt, self._attempt, self._is_sound = self._attempt, None, False
        failed_part = encode([Raw(attempt)] if attempt else [])
        self._fault = Fault(type(error).__name__, Raw(failed_part))
        rules = type(self.world)
        world = rules.restore(self._snapshot)
        latest_part = _ARRAY + self._count.to_bytes(4) + self._entries
        for entry in formats.read_parts(rules, [*self._stored_parts, latest_part]):
            formats.apply(world, entry)
        self.world, self._is_sound = world, True
        failed = next(formats.read_parts(rules, [failed_part]), None)
        return failed.actions if isinstance(failed, formats.Step) else []

    def could_step(self, actions: Sequence[tuple[Seat, Any]]) -> bool:
        """Tries it on a copy of the world."""
        try:
            (copy := self.world.restore(self.world.save())).step(actions)
            formats.checked_standings(copy)
        except Exception:
            return False
        return True

    def snapshot_if_due(self, now: float) -> None:
        """Call it just before `take_progress`, which puts the snapshot after all its entries."""
        if (count := self._stored_count + self._count) < _FEWEST_ENTRIES:
            return
        is_long = count >= _MOST_ENTRIES or len(self._entries) >= _MOST_BYTES
        if is_long or now >= self._snapshot_at:
            self._new_snapshot = self._snapshot = self.world.save()
            self._snapshot_at = now + _SNAPSHOT_EVERY_S
            self._stored_parts, self._stored_count = (), 0
            self._entries, self._count = bytearray(), 0

    def finish(self, failed: bool, on_fault: Callable[[Exception], None]) -> Report:
        """Ends the history. A game whose last state cannot be saved has failed."""
        try:
            self._new_snapshot = self.world.save() if self._is_sound else b""
        except Exception as error:
            on_fault(error)
            failed, self._new_snapshot = True, b""
            self._fault = Fault(type(error).__name__, Raw(encode([])))
        header, state = self.header, GameState.FAILED if failed else GameState.FINISHED
        result = Report(
            header.id, header.kind, state, self.tick, list(self.standings), self.record.seed
        )
        if holders := self.record.holders:
            scores = self.scores()
            holders = tuple(
                replace(one, score=scores.get(one.seat, 0)) if one.left_tick is None else one
                for one in holders
            )
            result = replace(result, holders=holders, custom=self.record.custom)
        if room := self.record.room:
            people = sum(
                seat in self.record.bindings for seat in {one.id for one in self.standings}
            )
            result = replace(result, room=Room(expected=people, bots=room.bots))
        result = replace(
            result,
            access=self.record.access,
            cut_short=self._cut_short,
            reseated=self.record.reseated,
        )
        self._ending = Ending(*stored_result(result), self._fault if failed else None)
        return result

    def take_progress(self) -> Progress:
        """All that the store writer has not been given."""
        progress = Progress(
            self.header.id,
            self._opening,
            self._unsent,
            self._new_record,
            self._new_snapshot,
            self._ending,
        )
        self._opening = self._new_record = self._new_snapshot = None
        self._unsent, self.has_news = [], False
        return progress


def _encode_record(record: Record) -> EncodedRecord:
    keys = [binding for binding in record.bindings.values() if binding.startswith(KEYED)]
    return EncodedRecord(encode(record), keys)
