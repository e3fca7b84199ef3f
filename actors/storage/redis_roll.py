"""The roll of the nodes on one Redis. A node is alive while it renews its lease."""

import math

from actors.storage.formats import VERSION
from actors.storage.redis_link import RedisLink
from actors.storage.roll import Census, Member


class RedisRoll:
    def __init__(self, link: RedisLink, lease_s: float) -> None:
        self._link, self.node_id, self.lease_s = link, link.node_id, lease_s

    async def beat(self, card: bytes, *, wants_duty: bool, bury: bool) -> Census:
        members, waiting, on_duty, newest, is_new = await self._link.call(
            "beat", [card, round(self.lease_s * 1000), int(wants_duty), int(bury), VERSION]
        )
        alive = [Member(node_id.decode(), their, games) for node_id, their, games in members]
        return Census(alive, waiting, on_duty.decode(), newest, knew_us=not is_new)

    async def leave(self) -> None:
        await self._link.call("leave")

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        keep_ms = 0 if math.isinf(keep_s) else math.ceil(keep_s * 1000)
        return str((await self._link.call("claim", [name, value, keep_ms])).decode())
