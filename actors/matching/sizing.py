"""Finds out how many people a game takes, by seating them in one that is then thrown away."""

from collections.abc import Collection
from contextlib import suppress

from actors.matching.grouping import GroupSize
from actors.matching.settings import MOST_PLAYERS
from actors.runtime.drafts import Draft
from actors.runtime.kind import BUILT_IN
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from worlds.contract.world import Refused, Role


class GroupSizes:
    def __init__(self, lobby: Lobby, kinds: Collection[str], wanted: int) -> None:
        """A group has `wanted` people, unless the rules need more to start or have fewer seats."""
        self._lobby, self._kinds, self._wanted = lobby, kinds, wanted
        self._known: dict[str, GroupSize | None] = {}

    def measure_again(self, wanted: int) -> None:
        self._wanted, self._known = wanted, {}

    def of(self, kind: str) -> GroupSize | None:
        """None if it has no queue, or its rules raise."""
        if kind in self._kinds and kind not in self._known:
            self._known[kind] = None
            with Boundary(self._lobby.metrics, "world"):
                self._known[kind] = self._measure(kind)
        return self._known.get(kind)

    def _measure(self, name: str) -> GroupSize | None:
        kind, seated, needed = self._lobby.kinds[name], 0, 0
        world = Draft(self._lobby.kinds, name, kind.room_settings).take_world()
        with suppress(Refused):
            while seated < (self._wanted if needed else MOST_PLAYERS):
                world.join(f"player {seated + 1}", Role.PLAYER)
                seated += 1
                needed = needed or (seated if world.ready else 0)
        if not needed:
            return None
        return GroupSize(1 if BUILT_IN in kind.bots else min(seated, max(2, needed)), seated)
