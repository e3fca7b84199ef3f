"""Documents on Redis. They lie with the registry, so one script can check the lead and write."""

import itertools
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from actors.storage.node_registry import OTHER_LEADER
from actors.storage.packing import pack, unpack
from actors.storage.redis.keys import REGISTRY, REGISTRY_KEYS
from actors.storage.redis.link import Argument, RedisLink
from actors.storage.redis.shard import A_SCRIPT
from actors.storage.store import StoreError


async def read_documents(
    read: Callable[[list[Argument]], Awaitable[Any]], prefix: str
) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    start, end = b"[%b" % prefix.encode(), b"(%b\xff" % prefix.encode()
    while rows := await read(["documents", start, end, A_SCRIPT]):
        for name, blob in rows:
            found[name.decode()] = unpack(blob, f"the stored {name.decode()}")
        start = b"(%b" % rows[-1][0]
    return found


def names_and_blobs(changes: Mapping[str, bytes | None]) -> list[Argument]:
    arguments: list[Argument] = []
    for name, data in changes.items():
        arguments += name, b"" if data is None else pack(data)
    return arguments


class Documents:
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._numbers = itertools.count(
            1
        )  # So that a change that we gave up on undoes no later one.
        # While Redis lacks this change, it takes no more from us. A new term starts from none.
        self.acknowledged = 0

    async def read(self, prefix: str) -> dict[str, bytes]:
        return await read_documents(
            partial(self._link.call, "registry/read", REGISTRY_KEYS), prefix
        )

    async def write(self, changes: Mapping[str, bytes | None]) -> None:
        keys = [*REGISTRY_KEYS, f"{REGISTRY}order:{self._link.node_id}"]
        arguments = [number := next(self._numbers), self.acknowledged, *names_and_blobs(changes)]
        if not await self._link.call("registry/documents", keys, arguments):
            raise StoreError(OTHER_LEADER)
        self.acknowledged = max(self.acknowledged, number)
