"""The arguments of `lua/shard/write.lua`, for the writes that Redis checks one by one."""

from collections.abc import Sequence

import msgspec

from actors.storage.packing import pack
from actors.storage.redis.log import entries_of, has_only_parts
from actors.storage.store import Write


class Plan:
    """A blob is named by its first and last byte, and all follow in one argument."""

    def __init__(self, writes: Sequence[Write]) -> None:
        self.keys: list[str] = []  # Those of games, beside the shard's own.
        self._blobs = bytearray()
        plan = [(one.header.id, str(one.header.epoch), self._beside_parts(one)) for one in writes]
        self.arguments = entries_of(writes), msgspec.json.encode(plan), bytes(self._blobs)

    def _span(self, data: bytes) -> tuple[int, int]:
        first = len(self._blobs) + 1
        self._blobs += pack(data)
        return first, len(self._blobs)

    def _beside_parts(self, write: Write) -> dict[str, object]:
        header = write.header
        rare: dict[str, object] = {}
        if has_only_parts(write):
            return rare
        self.keys.append(f"game:{header.id}")
        if write.snapshot or write.result:
            rare["title"] = str(header.number), header.kind, int(header.house)
        if write.chunks:
            self.keys.append(f"history:{header.id}")
            rare["chunks"] = [(str(at), self._span(chunk)) for at, chunk in write.chunks]
        if write.result:
            return rare | {"result": (write.result[0], self._span(write.result[1]))}
        if write.snapshot:
            rare["snapshot"] = str(write.snapshot[0]), self._span(write.snapshot[1])
        if write.record:
            rare["record"] = self._span(write.record)
        if write.keys:
            rare["keys"] = write.keys
        return rare
