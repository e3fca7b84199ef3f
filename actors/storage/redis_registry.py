"""The registry of the nodes on one Redis. A node is alive while it renews its lease."""

import math

from actors.storage.formats import VERSION
from actors.storage.node_registry import ClusterState, Member
from actors.storage.redis_link import RedisLink


class RedisRegistry:
    def __init__(self, link: RedisLink, lease_s: float) -> None:
        self._link, self.node_id, self.lease_s = link, link.node_id, lease_s

    async def beat(self, info: bytes, *, wants_to_lead: bool, evict: bool) -> ClusterState:
        members, waiting, leader, newest, is_new = await self._link.call(
            "beat", [info, round(self.lease_s * 1000), int(wants_to_lead), int(evict), VERSION]
        )
        alive = [Member(node_id.decode(), their, games) for node_id, their, games in members]
        return ClusterState(alive, waiting, leader.decode(), newest, knew_us=not is_new)

    async def leave(self) -> None:
        await self._link.call("leave")

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        if math.isinf(keep_s):
            first = await self._link.call("claim_for_good", [name, value])
        else:
            first = await self._link.call("claim", [name, value, math.ceil(keep_s * 1000)])
        return str(first.decode())
