"""Takes this node's share of the games that wait for an owner, and hands its own to others."""

import math
from contextlib import suppress

import structlog

from actors.cluster.membership import Membership
from actors.runtime.lobby import Lobby
from actors.storage.store import StoreError

log = structlog.get_logger()

_PATIENT_BEATS = 3  # Then we take the shares of those who have not come for them.
_A_TURN = 250


class Ownership:
    def __init__(self, lobby: Lobby, membership: Membership) -> None:
        self._lobby, self._membership, self._store = lobby, membership, lobby.archive.store
        self._beats_with_orphans = 0

    async def adopt_our_share(self, expected_nodes: int = 1, *, starting: bool = False) -> None:
        """As many as bring us up to the average. Raises `StoreError`."""
        membership = self._membership
        waiting, ours = membership.cluster.waiting, len(self._lobby.games)
        self._beats_with_orphans = self._beats_with_orphans + 1 if waiting else 0
        others = [peer.games for peer in membership.adopters()]
        nodes = max(expected_nodes, len(others) + 1)
        share = math.ceil((waiting + ours + sum(others)) / nodes) - ours
        wanted = waiting if self._beats_with_orphans > _PATIENT_BEATS else min(waiting, share)
        at_once = starting and math.isinf(
            membership.node_registry.lease_s
        )  # Nobody waits for a turn.
        while wanted > 0 and membership.sound and membership.may_adopt(membership.info):
            orphans = await self._store.adopt(wanted if at_once else min(wanted, _A_TURN))
            await self._lobby.recover(orphans, {}, at_once=at_once)
            self._lobby.metrics.games_moved.labels("adopted").inc(len(orphans))
            wanted = wanted - len(orphans) if orphans else 0

    async def run(self) -> None:
        while True:
            await self._membership.next_beat()
            with suppress(StoreError):  # The next beat brings another try.
                await self._release_strays()
                await self.adopt_our_share()

    async def hand_over(self) -> None:
        """Stops every game that can go on elsewhere, and lets it go once it is stored."""
        games = self._lobby.games.values()
        movable = [game for game in games if not (game.record.label or game.is_tied_here)]
        for start in range(0, len(movable), _A_TURN):
            some = movable[start : start + _A_TURN]
            await self._lobby.put_down(some)
            with suppress(StoreError):  # Then they are strays.
                await self._store.release([game.id for game in some])
            self._lobby.metrics.games_moved.labels("handed_over").inc(len(some))
            self._membership.announce()

    async def _release_strays(self) -> None:
        """Those that the store has as ours and we do not play, as when its answer was lost."""
        membership = self._membership
        stored = sum(one.games for one in membership.cluster.members if one.id == membership.id)
        if stored <= len(self._lobby.games) or membership.info.address is None:
            return
        if strays := await self._store.owned() - self._lobby.games.keys():
            await self._store.release(sorted(strays))
