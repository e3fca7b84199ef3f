"""The registry of the nodes on Redis. A node is alive while it renews its lease.

A beat is one script on the registry's slot. What must reach the shards is done beside the beats, so
that a primary that is down costs no node its lease.
"""

import itertools
import random
from contextlib import suppress
from typing import Any

import structlog
import trio

from actors.storage.node_registry import ClusterState
from actors.storage.redis.documents import Documents
from actors.storage.redis.keys import FORMAT, REGISTRY_KEYS, SHARDS
from actors.storage.redis.link import Argument, RedisLink
from actors.storage.redis.members import Members
from actors.storage.redis.shard import Shard
from actors.storage.redis.shards import Shards, ask_each
from actors.storage.store import StoreError

log = structlog.get_logger()

_CHECK_EVERY_S = 1.0
_CHECKS_A_TURN = 2  # So every shard has its turn in about a minute.


class RedisRegistry:
    def __init__(self, link: RedisLink, shards: Shards, documents: Documents) -> None:
        self._link, self._shards, self._documents = link, shards, documents
        self._members = Members()
        self._leads = False
        self._reported_change = 0  # The lost change to documents that a beat last told of.
        # When it is full, the registry gives those nodes to another to free.
        self._evict, self._evicted = trio.open_memory_channel[list[str]](1)

    async def _call(self, name: str, *arguments: Argument) -> Any:
        return await self._link.call(f"registry/{name}", REGISTRY_KEYS, arguments)

    async def beat(
        self, info: bytes, lease_s: float, *, wants_to_lead: bool, evict: bool
    ) -> ClusterState:
        shards, change = self._shards, self._documents.acknowledged
        since_ms, self._members.since_ms = self._members.since_ms, 0  # In case this beat fails.
        ours = info, self._games(), round(lease_s * 1000), int(wants_to_lead), int(evict)
        answer = await self._call("beat", *ours, FORMAT, since_ms, change)
        members, sample, waiting, evicted, leader, newest, knew_us, lacks_documents = answer
        self._members.take_in(members)
        shards.waiting.take_in(waiting)
        self._leads = leader.decode() == self._link.node_id
        if evicted:
            with suppress(trio.WouldBlock):
                self._evict.send_nowait([node_id.decode() for node_id in evicted])
        if lacks_documents and change != self._reported_change:
            knew_us, self._reported_change = False, change  # The leader then reads them again.
        lost_writes = any(shard.lost_writes for shard in shards.all)
        for shard in shards.all if lost_writes else ():
            shard.lost_writes = False
        words = sample.decode().split()
        loads = dict(zip(words[::2], map(int, words[1::2]), strict=True))
        return ClusterState(
            self._members.live,
            loads | {self._link.node_id: self._games()},
            sum(shards.waiting.by_shard.values()),
            leader.decode(),
            newest,
            bool(knew_us),
            lost_writes,
        )

    def _games(self) -> int:
        return sum(shard.games for shard in self._shards.all)

    async def lead(self) -> tuple[str, int]:
        """The leader, if there is one, and the latest term."""
        leader, term = await self._call("read", "lead")
        return leader.decode(), term

    async def leave(self) -> None:
        await self._free([self._link.node_id])
        await self._call("change", "leave")
        self._leads, self._documents.acknowledged = False, 0

    async def _free(self, node_ids: list[str]) -> None:
        try:
            await ask_each(self._shards.all, lambda shard: shard.free(node_ids))
        except StoreError:
            await self._shards.waiting.exchange()  # Those that it did reach need not wait.
            raise
        await self._shards.waiting.exchange()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._check_shards)
            async for node_ids in self._evicted:
                with suppress(StoreError):  # The registry has it tried again.
                    await self._free(node_ids)
                    await self._call("change", "freed", *node_ids)
                    for node_id in node_ids:
                        log.error("a node has died", dead=node_id, cause="its lease ran out")

    async def _check_shards(self) -> None:
        """Any that is in doubt, and one in turn to find what a crash or a failover has left."""
        shards = self._shards
        for turn in itertools.count(random.randrange(SHARDS * _CHECKS_A_TURN)):
            await trio.sleep(_CHECK_EVERY_S)
            due = {one for one in shards.all if one.needs_a_check}
            if turn % _CHECKS_A_TURN == 0:
                due.add(shards.all[turn // _CHECKS_A_TURN % SHARDS])
            with suppress(StoreError):
                await ask_each(due, self._check)
            with suppress(StoreError):
                if shards.waiting.unsent:
                    await shards.waiting.exchange()

    async def _check(self, shard: Shard) -> None:
        writers = await shard.check(wants_writers=self._leads)
        if unknown := [node_id for node_id in writers if node_id not in self._members.live]:
            await self._call("change", "suspect", *unknown)
