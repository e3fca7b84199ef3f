"""A node's copy of the registry's members, to which each beat brings the changes."""

from collections.abc import Mapping
from typing import Any


class Members:
    def __init__(self) -> None:
        self.since_ms = 0  # By Redis' clock. Zero asks for all of them.
        self.live: Mapping[str, bytes] = {}  # Replaced when it changes, and only then.
        self._listed: dict[str, bytes] = {}
        self._lapsed: list[bytes] = []

    def take_in(self, answer: list[Any]) -> None:
        self.since_ms, is_whole, changes, count, lapsed = answer
        if is_whole:
            self._listed = {}
        for node_id, info in zip(changes[::2], changes[1::2], strict=True):
            if info is None:
                self._listed.pop(node_id.decode(), None)
            else:
                self._listed[node_id.decode()] = info
        if len(self._listed) != count:  # A failover has undone a change that we had seen.
            self.since_ms = 0
        if is_whole or changes or lapsed != self._lapsed:
            self._lapsed, gone = lapsed, {node_id.decode() for node_id in lapsed}
            self.live = {one: info for one, info in self._listed.items() if one not in gone}
