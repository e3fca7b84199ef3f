"""Takes this node's share of the games that wait for an owner, and hands its own to others."""

import math
from contextlib import suppress

import structlog
import trio

from actors.cluster.membership import Membership
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.recovery import Recovery
from actors.storage.store import StoreError

log = structlog.get_logger()

_PATIENT_BEATS = 3  # Then we take the shares of those who have not come for them.
_A_TURN = 250
_LOOK_AGAIN_AFTER_S = 5.0  # While as many games wait as we could not play.


class Ownership:
    def __init__(self, lobby: Lobby, membership: Membership, recovery: Recovery) -> None:
        self._lobby, self._membership, self._store = lobby, membership, lobby.archive.store
        self._recovery = recovery
        self._beats_with_orphans = 0
        self._unplayable = 0  # Of the waiting games, when we last looked.
        self._look_again_at = 0.0

    async def adopt_our_share(self, expected_nodes: int = 1, *, starting: bool = False) -> None:
        """As many as bring us up to the average. Raises `StoreError`."""
        membership = self._membership
        waiting, ours = membership.cluster.waiting, len(self._lobby.games)
        if waiting == self._unplayable and trio.current_time() < self._look_again_at:
            waiting = 0
        self._beats_with_orphans = self._beats_with_orphans + 1 if waiting else 0
        if not waiting:
            return
        others = len(membership.adopters())
        loads = [peer.games for peer in membership.adopters(membership.sample)] or [ours]
        theirs = others * sum(loads) // len(loads)
        share = math.ceil((waiting + ours + theirs) / max(expected_nodes, others + 1)) - ours
        wanted = waiting if self._beats_with_orphans > _PATIENT_BEATS else min(waiting, share)
        at_once = starting and math.isinf(
            membership.node_registry.lease_s
        )  # Nobody waits for a turn.
        while wanted > 0 and membership.sound and membership.may_adopt(membership.info):
            most = wanted if at_once else min(wanted, _A_TURN)
            if not (orphans := await self._store.adopt(self._recovery.playable, most)):
                self._unplayable = await self._recovery.count_unplayable()
                self._look_again_at = trio.current_time() + _LOOK_AGAIN_AFTER_S
                return
            await self._recovery.recover(orphans, at_once=at_once)
            self._lobby.metrics.games_moved.labels("adopted").inc(len(orphans))
            wanted -= len(orphans)

    async def run(self) -> None:
        while True:
            await self._membership.next_beat()
            with suppress(StoreError):  # The next beat brings another try.
                await self._release_strays()
                await self.adopt_our_share()

    async def hand_over(self) -> None:
        """Stops every game that can go on elsewhere, and lets it go once it is stored."""
        movable = list(filter(self._can_move, self._lobby.games.values()))
        for start in range(0, len(movable), _A_TURN):
            some = movable[start : start + _A_TURN]
            await self._lobby.put_down(some)
            with suppress(StoreError):  # Then they are strays.
                await self._store.release([game.id for game in some])
            self._lobby.metrics.games_moved.labels("handed_over").inc(len(some))
            self._membership.announce()

    def _can_move(self, game: GameHandle) -> bool:
        if game.label or game.is_tied_here:
            return False
        rules = game.kind.name, game.rules.version
        nodes = [peer.info for peer in self._membership.adopters()]
        if game.had_room:  # Rooms came in the same release as `Access`.
            nodes = [node for node in nodes if node.access_version]
        return any(node.plays(*rules) and node.can_host(game.access) for node in nodes)

    async def _release_strays(self) -> None:
        """Those that the store has as ours and we do not play, as when its answer was lost."""
        membership = self._membership
        stored = membership.cluster.loads.get(membership.id, 0)
        if stored <= len(self._lobby.games) or membership.info.address is None:
            return
        async with self._recovery.taking_house_games:
            if strays := await self._store.owned() - self._lobby.games.keys():
                await self._store.release(sorted(strays))
