"""What a world actor sends to the store writer, and what the writer keeps until it is stored.

All of it is bytes that are already encoded, so no game's rules can make saving raise.
"""

from collections.abc import Sequence

from msgspec import Raw, Struct

from actors.storage.formats import Chunk, Fault, encode
from actors.storage.restricted import wrap_snapshot
from actors.storage.store import GameHeader, Write
from worlds.contract.world import digest_of

# History that waits for the store. When full, it is dropped and the replay has a gap.
UNSAVED_BYTES = 256 * 1024


class Opening(Struct, frozen=True):
    """Where a game's history stands when an actor takes it up."""

    header: GameHeader
    snapshot: bytes
    position: int = 0
    parts: Sequence[bytes] = ()
    stored_record: bytes = b""  # Empty unless the store has all this, undamaged.
    is_restricted: bool = False  # Whether its access is other than public, or it has a room.


class EncodedRecord(Struct, frozen=True):
    data: bytes
    keys: Sequence[str]  # Of its seats.


class Ending(Struct, frozen=True):
    state: str
    result: bytes
    fault: Fault | None


class Progress(Struct, frozen=True, gc=False):
    """What has happened in a game since its actor last sent one, in the order of the fields."""

    game_id: str
    opening: Opening | None
    entries: Sequence[bytes]
    record: EncodedRecord | None
    snapshot: bytes | None  # Empty if the last state of a failed game could not be saved.
    ending: Ending | None


class Unsaved:
    """One game, as the store writer knows it."""

    __slots__ = (
        "_chunks",
        "_ending",
        "_entries",
        "_is_restricted",
        "_parts",
        "_position",
        "_record",
        "_restates",
        "_saved_parts",
        "_saved_record",
        "_saved_snapshot",
        "_snapshot",
        "header",
        "lost",
    )

    def __init__(self, opening: Opening) -> None:
        self.header, self._snapshot = opening.header, opening.snapshot
        self._position, self._parts = opening.position, list(opening.parts)
        self._entries: list[bytes] = []
        self._chunks: list[tuple[int, bytes]] = []
        self._record, self._saved_record = EncodedRecord(b"", ()), opening.stored_record
        self._saved_snapshot = self._position if opening.stored_record else -1
        self._saved_parts = self._position + len(self._parts)
        self._ending: Ending | None = None
        self._restates, self._is_restricted = False, opening.is_restricted
        self.lost = False  # The store has refused it: the game has another owner.

    @property
    def has_news(self) -> bool:
        is_stored = self._saved_snapshot == self._position and not self._entries
        return not is_stored or self._record.data != self._saved_record

    def take_in(self, progress: Progress) -> bool:
        """False if older history had to be dropped."""
        self._entries += progress.entries
        if progress.record is not None:
            self._record = progress.record
        if progress.snapshot is None:
            return True
        self._ending = progress.ending
        return self._fold(progress.snapshot)

    def doubt_the_store(self) -> None:
        """It may have lost writes, so all is sent again, with a state for the replay."""
        self._saved_snapshot, self._saved_record, self._restates = -1, b"", True

    def _cut(self) -> None:
        if self._entries:
            self._parts.append(encode(list(map(Raw, self._entries))))
            self._entries = []

    def _fold(self, snapshot: bytes) -> bool:
        """Makes a chunk of the replay from the parts that lead to a new snapshot."""
        self._cut()
        if overflows := sum(len(chunk) for _, chunk in self._chunks) > UNSAVED_BYTES:
            self._chunks = []
        parts = self._parts or [encode([])]  # So that no two chunks have one position.
        start = self._snapshot if overflows or self._restates or self._position == 0 else None
        self._restates = False
        digest = digest_of(snapshot) if snapshot else ""
        fault = self._ending.fault if self._ending else None
        chunk = Chunk(self._position, list(map(Raw, parts)), digest, start, fault)
        self._chunks.append((self._position, encode(chunk)))
        self._snapshot, self._position, self._parts = snapshot, self._position + len(parts), []
        return not overflows

    def as_write(self) -> Write:
        """All that the store lacks."""
        self._cut()
        position, record = self._position, self._record
        new_snapshot = self._saved_snapshot != position
        first = 0 if new_snapshot else self._saved_parts - position
        write = Write(self.header, list(enumerate(self._parts[first:], position + first)))
        if new_snapshot:
            snapshot = wrap_snapshot(self._snapshot) if self._is_restricted else self._snapshot
            write.snapshot, write.chunks = (position, snapshot), self._chunks.copy()
            write.record = record.data
        if record.data != self._saved_record:
            write.record, write.keys = record.data, record.keys
        if self._ending is not None:
            write.result = self._ending.state, self._ending.result
        return write

    def saved(self, write: Write) -> None:
        if write.snapshot is not None:
            self._saved_snapshot = self._saved_parts = write.snapshot[0]
            self._chunks = [chunk for chunk in self._chunks if chunk[0] >= write.snapshot[0]]
        if write.parts:
            self._saved_parts = write.parts[-1][0] + 1
        self._saved_record = write.record or self._saved_record


def only_write(progress: Progress) -> Write:
    """For a game whose first progress is also its last."""
    assert progress.opening is not None
    (game := Unsaved(progress.opening)).take_in(progress)
    return game.as_write()
