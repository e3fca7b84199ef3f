"""One world, with the record of all that was done to it.

The snapshot, the parts and the entries always lead to the world's present state. A tick only
appends to a list. All encoding happens in `cut`, between ticks.
"""

import math
from collections.abc import Callable
from typing import Any

import trio
from msgspec import Raw

from actors.storage import formats
from actors.storage.formats import KEYED, Chunk, Entry, Fault, Input, Record, Report, encode
from actors.storage.store import GameHeader, Write
from worlds.contract.world import AnyWorld, Refused, Role, Seat, Updates, digest_of

# Recovery plays a game forward from its snapshot, so these bound the time that a start takes.
_SNAPSHOT_EVERY_S = 10
_FEWEST_ENTRIES, _MOST_ENTRIES = 16, 2000
# History that waits for the store. When full, it is dropped and the replay has a gap.
UNSAVED_BYTES = 256 * 1024


class Journal:
    def __init__(
        self,
        header: GameHeader,
        record: Record,
        world: AnyWorld,
        on_change: Callable[["Journal"], None],
    ) -> None:
        """For a new game. `on_change` is called when there is something new to save."""
        self.header, self.record, self.world, self.on_change = header, record, world, on_change
        self._snapshot, self._position = world.save(), 0
        self._parts: list[bytes] = []
        self._entries: list[Entry] = []
        self._count = 0  # Entries since the snapshot.
        # Games that start together must not all take their snapshots together.
        self._snapshot_at = trio.current_time() + _SNAPSHOT_EVERY_S * (header.number % 97) / 97
        self._attempt: Input | None = None
        self._fault: Fault | None = None
        self._result: Report | None = None
        self._chunks: list[tuple[int, bytes]] = []
        self._saved_parts, self._saved_snapshot, self._saved_record = 0, -1, b""
        self._record: bytes | None = encode(record)  # None: it has changed since.
        self._restates = False
        self.gaps = 0
        self.lost = False  # The store has refused it: the game has another owner.

    @property
    def has_ended(self) -> bool:
        return self._result is not None

    def resume(self, position: int, parts: list[bytes], *, damaged: bool) -> None:
        """For a stored game, whose snapshot is the world that we were given."""
        for entry in formats.read_parts(type(self.world), parts):
            formats.apply(self.world, entry)
            self._count += 1
        self._position, self._parts = position, parts
        self._saved_parts, self._saved_record = position + len(parts), encode(self.record)
        self._saved_snapshot = position
        if damaged:  # A new snapshot clears away what could not be read.
            self._saved_snapshot = -1
            self.on_change(self)

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[Any]]:
        self._attempt = formats.Join(name, role)
        try:
            seat, updates = self.world.join(name, role)
        except Refused:
            self._attempt = None
            raise
        return seat, self._done(updates)

    def leave(self, seat: Seat) -> Updates[Any]:
        self._attempt = formats.Leave(seat)
        return self._done(self.world.leave(seat))

    def step(self, actions: list[tuple[Seat, Any]]) -> Updates[Any]:
        self._attempt = formats.Step(actions)
        return self._done(self.world.step(actions))

    def end(self) -> Updates[Any]:
        self._attempt = formats.End()
        return self._done(self.world.end())

    def _done(self, updates: Updates[Any]) -> Updates[Any]:
        if self._attempt is not None:
            self.add(self._attempt)
        self._attempt = None
        return updates

    def add(self, entry: Entry) -> None:
        if not self._entries:
            self.on_change(self)
        self._entries.append(entry)

    def record_changed(self) -> None:
        self._record = None
        self.on_change(self)

    def doubt_the_store(self) -> None:
        """It may have lost writes, so all is sent again, with a state for the replay."""
        self._saved_snapshot, self._saved_record, self._restates = -1, b"", True
        self.on_change(self)

    def rewind(self, error: Exception) -> None:
        """Replaces a world that has raised with one in its last good state."""
        attempt, self._attempt = self._attempt, None
        self._fault = Fault(type(error).__name__, Raw(encode([attempt] if attempt else [])))
        rules = type(self.world)
        world = rules.restore(self._snapshot)
        for entry in (*formats.read_parts(rules, self._parts), *self._entries):
            formats.apply(world, entry)
        self.world = world

    def finish(self, result: Report) -> None:
        self._result, self._snapshot_at, self._count = result, -math.inf, _MOST_ENTRIES
        if result.state is not formats.GameState.FAILED:
            self._fault = None

    def cut(self, now: float) -> None:
        """Encodes the entries as a part, and takes a snapshot if one is due."""
        if self._entries:
            self._parts.append(encode(self._entries))
            self._count += len(self._entries)
            self._entries = []
        due = now >= self._snapshot_at and self._count >= _FEWEST_ENTRIES
        if due or self._count >= _MOST_ENTRIES:
            self._snapshot_at, self._count = now + _SNAPSHOT_EVERY_S, 0
            self._fold()

    def _fold(self) -> None:
        snapshot = self.world.save()
        overflows = sum(len(chunk) for _, chunk in self._chunks) > UNSAVED_BYTES
        if overflows:
            self._chunks = []
            self.gaps += 1
        parts = self._parts or [encode([])]  # So that no two chunks have one position.
        start = self._snapshot if overflows or self._restates or self._position == 0 else None
        self._restates = False
        fault = self._fault if self._result else None
        chunk = Chunk(self._position, list(map(Raw, parts)), digest_of(snapshot), start, fault)
        self._chunks.append((self._position, encode(chunk)))
        self._snapshot, self._position, self._parts = snapshot, self._position + len(parts), []

    def unsaved(self) -> Write:
        """All that the store lacks, up to the last cut. Call it straight after one."""
        position = self._position
        new_snapshot = self._saved_snapshot != position
        first = 0 if new_snapshot else self._saved_parts - position
        write = Write(self.header, list(enumerate(self._parts[first:], position + first)))
        if self._record is None:
            self._record = encode(self.record)
        if new_snapshot:
            write.snapshot, write.chunks = (position, self._snapshot), self._chunks.copy()
        if new_snapshot or self._record != self._saved_record:
            write.record = self._record
        if self._record != self._saved_record:
            write.keys = [key for key in self.record.bindings.values() if key.startswith(KEYED)]
        if self._result is not None:
            write.result = self._result.state.value, encode(self._result)
        return write

    def saved(self, write: Write) -> None:
        if write.snapshot is not None:
            self._saved_snapshot = self._saved_parts = write.snapshot[0]
            self._chunks = [chunk for chunk in self._chunks if chunk[0] >= write.snapshot[0]]
        if write.parts:
            self._saved_parts = write.parts[-1][0] + 1
        self._saved_record = write.record or self._saved_record
