"""Finds the node that has a game, a seat key or the lead. None always stands for this node."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from actors.cluster.leader import Leader
from actors.cluster.node_info import Peer
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.updates import Reason
from actors.storage.access import PUBLIC, Access
from actors.storage.store import Location, StoreError
from protocols.cluster.channel import PeerError
from protocols.cluster.messages import Has
from protocols.cluster.peers import Peers

LEADER = "the duty"  # Asked for as a game is. Other releases know it by this spelling.
MOVE_WITHIN_S = 12.0  # Longer than it takes to adopt a dead node's games.
_ASK_WITHIN_S = 1.0
_LOOK_EVERY_S = 0.1


class NotFound(Exception):
    """No node has it: the game has ended, never was, or cannot be played yet."""


@contextmanager
def _patiently(what: str) -> Iterator[None]:
    with trio.move_on_after(MOVE_WITHIN_S):
        yield
        return
    raise Unavailable(f"the node that runs {what} does not answer; try again soon")


class Finder:
    def __init__(
        self, lobby: Lobby, peers: Peers, leader: Leader, holds_key: Callable[[str], bool]
    ) -> None:
        self._lobby, self._peers, self._membership = lobby, peers, peers.membership
        self._leader, self._holds_key = leader, holds_key
        self._alone = peers.membership.info.address is None

    def has(self, id_or_key: str) -> bool:
        if id_or_key == LEADER:
            return self._leader.serving
        if (game := self._lobby.games.get(id_or_key)) is not None:
            return game.ending is not Reason.SHUTDOWN
        return self._holds_key(id_or_key)

    async def owner_of(self, id_or_key: str) -> Peer | None:
        """Waits while the game is between owners. Raises `NotFound` or `Unavailable`."""
        with _patiently("the game"):
            # After a freeze, what we have may no longer be ours.
            while not (self._alone or (self._membership.sound and self.has(id_or_key))):
                try:
                    where = await self._lobby.archive.locate(id_or_key)
                except StoreError as error:
                    return await self._ask_around(id_or_key, Unavailable(str(error)))
                if where is None:  # The store hears of a game or a seat half a second late.
                    return await self._ask_around(id_or_key, NotFound())
                if where.owner == self._membership.id and self.has(where.game_id):
                    break
                if not where.owner and self._waits_for_us_all(where):
                    raise NotFound
                if peer := await self._confirm(where.owner, where.game_id):
                    return peer
        return None

    async def leader(self) -> Peer | None:
        """Waits while the lead moves. Raises `Unavailable`."""
        with _patiently("competitions and the well-known games"):
            while not (self._alone or self._leader.serving):
                if peer := await self._confirm(self._membership.cluster.leader, LEADER):
                    return peer
        return None

    def lightest(self, kind: str, access: Access = PUBLIC) -> Peer | None:
        """The node for a new game. It counts there at once, as the registry is a beat behind."""

        def is_able(peer: Peer) -> bool:
            return peer.info.plays(kind) and peer.info.can_host(access)

        membership = self._membership
        able = list(filter(is_able, membership.adopters(membership.sample)))
        we_can = kind in self._lobby.kinds and not self._lobby.refusal
        if not (able or we_can):
            able = list(filter(is_able, membership.adopters()))
        peer = min(able, key=lambda one: one.games, default=None)
        if peer is None or (we_can and len(self._lobby.games) <= peer.games):
            return None
        peer.games, peer.placed_at = peer.games + 1, trio.current_time()
        return peer

    def _waits_for_us_all(self, where: Location) -> bool:
        """Whether no node is about to adopt an ownerless game."""
        if where.kind in self._lobby.kinds:
            return where.game_id in self._lobby.set_aside
        return not any(peer.info.plays(where.kind) for peer in self._membership.adopters())

    async def _confirm(self, node_id: str, name: str) -> Peer | None:
        """Takes a moment if the answer is no."""
        if (peer := self._membership.peers.get(node_id)) is not None:
            with suppress(PeerError):
                if await self._peers.ask(peer, Has(name), bool, _ASK_WITHIN_S):
                    return peer
        await trio.sleep(_LOOK_EVERY_S)
        return None

    async def _ask_around(self, id_or_key: str, otherwise: Exception) -> Peer | None:
        if self.has(id_or_key):
            return None
        everyone = self._membership.peers.values()
        for peer, has in await self._peers.ask_each(everyone, Has(id_or_key), bool, _ASK_WITHIN_S):
            if has:
                return peer
        raise otherwise
