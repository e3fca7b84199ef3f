"""Keeps a node's list of bans as the store has it, and removes the banned who are already in.

Keeping them out is for whatever lets a client in, which looks the client up in that list. Nothing
is checked for a message or a tick.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import trio

from actors.operators.bans import LOG_KEPT_S, Bans
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.updates import Reason
from actors.storage.store import StoreError
from protocols.cluster.messages import RefreshBans
from protocols.cluster.peers import Peers
from protocols.limits.ban_list import BanList
from protocols.transport.served import POLICY_VIOLATION, ServedSocket

_LOOK_EVERY_S = 2.0  # For a node that missed being told.
_READ_ALL_EVERY_S = LOG_KEPT_S / 4  # It also mends what a failover of the store has lost.
_SWEEP_EVERY_S = 10.0  # For games taken over from other nodes, and clients that were on their way.
_GOODBYES_S = 0.2


class BanEnforcer:
    def __init__(self, stored: Bans, bans: BanList, lobby: Lobby, peers: Peers) -> None:
        self._stored, self._bans, self._lobby, self._peers = stored, bans, lobby, peers
        self._reading, self._added = trio.Lock(), trio.Event()
        self._last_change, self._read_all_at = "", -math.inf

    async def tell_everyone(self) -> None:
        """Has every node that answers read the latest changes."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.refresh)
            await self._peers.ask_each(self._peers.membership.peers.values(), RefreshBans(), None)

    async def refresh(self) -> None:
        """While the store is away, the bans stay as they were."""
        with suppress(StoreError):
            async with self._reading:
                if trio.current_time() > self._read_all_at + _READ_ALL_EVERY_S:
                    await self._read_all()
                await self._read_changes()

    async def _read_all(self) -> None:
        last_change, lifted = await self._stored.last_change(), set(self._bans.by_id)
        before, slices = None, self._lobby.spare.slices()
        while True:
            page, before = await self._stored.page(before)
            for ban in page:
                await slices.pace()
                self._bans.add(ban)
                lifted.discard(ban.id)
            if before is None:
                break
        for ban_id in lifted:
            await slices.pace()
            self._bans.discard(ban_id)
        self._last_change, self._read_all_at = last_change, trio.current_time()

    async def _read_changes(self) -> None:
        while True:
            changes, self._last_change = await self._stored.changes_after(self._last_change)
            if not changes:
                return
            for ban_id, ban in changes.items():
                if ban is None:
                    self._bans.discard(ban_id)
                else:
                    self._bans.add(ban)
                    self._added.set()

    async def run(self, open_sockets: Callable[[], Iterable[ServedSocket]]) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_looking)
            while True:
                with trio.move_on_after(_SWEEP_EVERY_S):
                    await self._added.wait()
                self._added = trio.Event()
                if self._bans.by_id:
                    await self._sweep(open_sockets)

    async def _keep_looking(self) -> None:
        while True:
            await trio.sleep(_LOOK_EVERY_S)
            await self.refresh()

    async def _sweep(self, open_sockets: Callable[[], Iterable[ServedSocket]]) -> None:
        slices, bans = self._lobby.spare.slices(), self._bans
        for game in list(self._lobby.games.values()):
            await slices.pace()
            self._remove_the_banned(game)
        await trio.sleep(_GOODBYES_S)  # A wire first tells those removed, in its protocol's form.
        for socket in list(open_sockets()):
            await slices.pace()
            by_player = bans.of_player(socket.player.id) if socket.player else None
            if ban := by_player or bans.of_address(socket.peer):
                socket.close(POLICY_VIOLATION, ban.notice)

    def _remove_the_banned(self, game: GameHandle) -> None:
        for link, address in game.clients.items():
            if self._bans.of_address(address):
                link.leave(Reason.REMOVED)
        for holder in game.summary.holders:
            if holder.left_tick is None and self._bans.of_player(holder.player):
                game.remove(holder.seat, game.summary.occupant(holder.seat))
