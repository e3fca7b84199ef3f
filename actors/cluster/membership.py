"""Keeps this node on the registry, and knows who else is.

Games are played only while the lease holds. When the store has been out of reach, the others'
leases say nothing about them, so we evict nobody until they have had a whole lease to renew.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import msgspec
import structlog
import trio

from actors.cluster.node_info import NodeInfo, Peer
from actors.runtime.archive import STORE_WITHIN_S
from actors.runtime.channels import Wakeup
from actors.runtime.lobby import Lobby
from actors.storage.node_registry import ClusterState, NodeRegistry
from actors.storage.store import StoreError

log = structlog.get_logger()

_LONGEST_BEAT_S = 1.0
_BEATS_A_LEASE = 5
_BEATS_TO_HEAR = 2  # Of a new game: one of its node, and then one of ours.
_BEAT_WHEN_ALONE_S = 10.0  # Only to try again what the store has failed.
_read_info = msgspec.msgpack.Decoder(NodeInfo).decode


class Membership:
    def __init__(self, lobby: Lobby, node_registry: NodeRegistry, info: NodeInfo) -> None:
        self._lobby, self.node_registry, self.info, self.id = (
            lobby,
            node_registry,
            info,
            node_registry.node_id,
        )
        self.beat_s = min(_LONGEST_BEAT_S, node_registry.lease_s / _BEATS_A_LEASE)
        if info.address is None:
            self.beat_s = _BEAT_WHEN_ALONE_S
        self.cluster = ClusterState({}, {}, 0, "", info.format)
        self.peers: dict[str, Peer] = {}
        self.family: list[Peer] = []
        self.sample: list[Peer] = []  # Those whose games the last beat counted.
        self.wants_to_lead = True
        self.life = 0  # Rises each time that the store turns out not to know us.
        self.news = Wakeup()  # Set when the registry has news from us for the others.
        self._has_news = False
        self._beats_begun = self._beats_ended = 0
        self._beating = trio.Semaphore(1)
        self._beaten = trio.Event()
        self._hurry = Wakeup()
        self._lease_ends = math.inf
        self._evict_from = -math.inf
        self._in_doubt = self._held = False

    @property
    def is_leader(self) -> bool:
        return self.cluster.leader == self.id

    @property
    def sound(self) -> bool:
        """Whether the store is there, and agrees with us on which games are ours."""
        return self._lobby.outage is None and trio.current_time() < self._lease_ends

    def may_adopt(self, info: NodeInfo) -> bool:
        return info.takes_games and info.format >= self.cluster.newest_format

    def adopters(self, among: Iterable[Peer] | None = None) -> list[Peer]:
        """The others that can take our games. Our family cannot when it is draining with us."""
        draining = self.info.family if self.info.drain else None
        peers = self.peers.values() if among is None else among
        able = (peer for peer in peers if self.may_adopt(peer.info))
        return [peer for peer in able if peer.info.family != draining]

    def announce(self, **changes: object) -> None:
        """Changes our entry in the registry, and has the others read it as soon as it is there."""
        self.info = msgspec.structs.replace(self.info, **changes)
        self._has_news = True
        self.hurry()

    def hurry(self) -> None:
        self._hurry.set()

    async def next_beat(self) -> None:
        await self._beaten.wait()

    async def look_now(self) -> None:
        """Returns once the cluster's state is one read after this call, or after a beat's time."""
        taken = self._beats_begun
        self.hurry()
        with trio.move_on_after(self.beat_s):
            await self.until(lambda: self._beats_ended > taken)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._beaten.wait()

    async def join(self) -> None:
        """Raises `StoreError` if the store is out of reach, or the service cannot have us."""
        self._put_off_evictions()
        await self._beat(first=True)
        if (newest := self.cluster.newest_format) > self.info.format:
            await self.leave()
            raise StoreError(
                f"the store is from a newer release (format {newest};"
                f" this one reads {self.info.format}): upgrade Tickhall"
            )
        for peer in self.peers.values():
            if not self.info.understands(peer.info):
                await self.leave()
                raise StoreError(
                    f"a running node speaks protocol {peer.info.protocol} and this one speaks"
                    f" {self.info.protocol}: upgrade through the releases between them"
                )
        self._lobby.metrics.lease_held.set(1)

    async def leave(self) -> None:
        """If the store is away, the lease's end does the same later."""
        with trio.move_on_after(STORE_WITHIN_S / 2), suppress(StoreError):
            await self._beating.acquire()  # For good: a later beat would register us again.
            await self.node_registry.leave()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._mind_the_lease)
            nursery.start_soon(self._settle_doubts)
            while True:
                with trio.move_on_after(self.beat_s):
                    await self._hurry.wait()
                try:
                    async with self._beating:
                        await self._beat()
                except StoreError as error:
                    self._lose_touch(str(error))

    async def _beat(self, *, first: bool = False) -> None:
        sent_at, news, self._has_news = trio.current_time(), self._has_news, False
        self._beats_begun += 1
        evict = self._evict_from <= sent_at < self._lease_ends
        cluster = await self.node_registry.beat(
            msgspec.msgpack.encode(self.info), wants_to_lead=self.wants_to_lead, evict=evict
        )
        forgotten = not (first or cluster.knew_us)
        if forgotten or trio.current_time() >= self._lease_ends:
            self._lose_touch("our lease has lapsed")
        if forgotten:
            self.life += 1
        if self._in_doubt:
            self._in_doubt = False
            self._put_off_evictions()
            self._lobby.writer.doubt_the_store()
        elif cluster.lost_writes:
            log.warning("the store has lost recent writes, so all games are stored again")
            self._lobby.writer.doubt_the_store()
        self._lease_ends = sent_at + self.node_registry.lease_s
        took_the_lead = cluster.leader == self.id and not self.is_leader
        self._take_in(cluster)
        if news or took_the_lead:
            self.news.set()

    def _take_in(self, cluster: ClusterState) -> None:
        if cluster.members is not self.cluster.members:
            self._take_in_members(cluster.members)
        self.cluster, self._beats_ended = cluster, self._beats_begun
        self.sample = [self.peers[one] for one in cluster.loads if one in self.peers]
        counted_until = trio.current_time() - _BEATS_TO_HEAR * self.beat_s
        for peer in self.sample:
            is_behind = peer.placed_at > counted_until
            peer.games = max(cluster.loads[peer.id], peer.games if is_behind else 0)
        self._lobby.metrics.nodes.set(len(cluster.members))
        beaten, self._beaten = self._beaten, trio.Event()
        beaten.set()

    def _take_in_members(self, members: Mapping[str, bytes]) -> None:
        before, self.peers = self.peers, {}
        for node_id, info in members.items():
            if node_id == self.id:
                continue
            peer = self.peers[node_id] = before.get(node_id) or Peer(node_id, _read_info(info))
            if info != self.cluster.members.get(node_id, info):
                peer.info = _read_info(info)
        self.family = [peer for peer in self.peers.values() if peer.info.family == self.info.family]

    def _put_off_evictions(self) -> None:
        if math.isfinite(self.node_registry.lease_s):
            self._evict_from = trio.current_time() + self.node_registry.lease_s

    def _lose_touch(self, cause: str) -> None:
        if math.isinf(
            self.node_registry.lease_s
        ):  # A lock says who is alive, so nothing is in doubt.
            self._lobby.metrics.store_errors.inc()
            return
        if self._lobby.outage is None:
            log.error("out of touch with the store", cause=cause)
        self._lobby.outage = f"the store is out of reach ({cause}); try again soon"
        self._in_doubt, self._evict_from = True, math.inf

    async def _mind_the_lease(self) -> None:
        while True:
            await trio.sleep_until(self._lease_ends)
            if trio.current_time() >= self._lease_ends:
                self._lose_touch("our lease has lapsed")
                self._hold(True)
                await self.next_beat()

    async def _settle_doubts(self) -> None:
        """Games go on only once the store has said which are still ours."""
        while True:
            await self.next_beat()
            if not self.sound:
                with suppress(StoreError):
                    await self._confirm_our_games()
                    if not self._in_doubt:
                        self._lobby.outage = None
                        self._hold(False)
                        log.info("in touch with the store again")

    async def _confirm_our_games(self) -> None:
        try:
            await self._lobby.writer.save_all(self._lobby.games)
        except StoreError:  # It may only be full, and then games go on unsaved.
            await self._lobby.writer.give_up_the_lost()

    def _hold(self, held: bool) -> None:
        if not (held or self._held):
            return
        if held != self._held:
            self._held = held
            self._lobby.metrics.lease_held.set(not held)
            log.warning(
                "pausing all games" if held else "games go on", games=len(self._lobby.games)
            )
        for game in self._lobby.games.values():
            game.hold(held)
