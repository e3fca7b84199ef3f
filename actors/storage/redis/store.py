"""The store and the registry on Redis or Valkey, in whichever format Redis holds at the moment."""

import math
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import trio

from actors.storage.node_registry import ClusterState
from actors.storage.redis.format1 import Format1, Upgraded
from actors.storage.redis.format2 import Format2
from actors.storage.redis.keys import FORMAT, claim_key
from actors.storage.redis.link import RedisLink
from actors.storage.redis.table import RedisTable
from actors.storage.redis.upgrade import Stage, Upgrade
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Query,
    ReplayCursor,
    Retention,
    Write,
)

T = TypeVar("T")
LEASE_S = 5.0


class RedisStore:
    format = FORMAT

    def __init__(self, link: RedisLink, lease_s: float) -> None:
        self._link, self.node_id, self.lease_s = link, link.node_id, lease_s
        self._old, self._new = Format1(link), Format2(link)
        self._upgrade = Upgrade(link, self._new.shards)
        self.node_registry = self

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._link.run)
            nursery.start_soon(self._upgrade.run)
            await self._upgrade.on_format_2.wait()
            await self._new.registry.run()

    async def _do(self, action: Callable[[Format1 | Format2], Awaitable[T]]) -> T:
        while await self._upgrade.stage() is Stage.SHARED:
            try:
                return await action(self._old)
            except Upgraded:
                self._upgrade.ask_again()
        return await action(self._new)

    async def _is_upgrading(self) -> bool:
        """Then ended games are read from the old format first, so one that moves is not missed."""
        return await self._upgrade.stage() is not Stage.DONE

    async def beat(self, info: bytes, *, wants_to_lead: bool, evict: bool) -> ClusterState:
        return await self._do(
            lambda one: one.registry.beat(
                info, self.lease_s, wants_to_lead=wants_to_lead, evict=evict
            )
        )

    async def leave(self) -> None:
        await self._do(lambda one: one.registry.leave())

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        if math.isinf(keep_s):
            first = await self._link.call("claim_for_good", [claim_key(name)], [value])
        else:
            keep_ms = math.ceil(keep_s * 1000)
            first = await self._link.call("claim", [claim_key(name)], [value, keep_ms])
        return str(first.decode())

    def new_game_id(self, node_id: str = "") -> str:
        return self._new.shards.new_game_id(node_id or self.node_id)

    async def adopt(self, playable: Playable, most: int | None = None) -> list[Orphan]:
        return await self._do(lambda one: one.adopt(playable, most))

    async def waiting_kinds(self) -> dict[str, int]:
        return await self._do(lambda one: one.waiting_kinds())

    async def adopt_house_games(self) -> list[Orphan]:
        return await self._do(lambda one: one.adopt_house_games())

    async def release(self, game_ids: Sequence[str]) -> None:
        await self._do(lambda one: one.release(game_ids))

    async def owned(self) -> set[str]:
        return await self._do(lambda one: one.owned())

    async def refused(self, headers: Sequence[GameHeader]) -> set[str]:
        return await self._do(lambda one: one.refused(headers))

    async def locate(self, id_or_key: str) -> Location | None:
        return await self._do(lambda one: one.locate(id_or_key))

    async def write(self, writes: Sequence[Write]) -> set[str]:
        return await self._do(lambda one: one.write(writes))

    async def result(self, game_id: str) -> bytes | None:
        old = await self._old.ended.result(game_id) if await self._is_upgrading() else None
        return old or await self._new.ended.result(game_id)

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        old = await self._old.ended.results(query) if await self._is_upgrading() else []
        new = await self._new.ended.results(query)
        return sorted({*old, *new} if old else new, reverse=query.newest_first)[: query.limit]

    async def replays(self, start: ReplayCursor, limit: int) -> list[tuple[float, bytes]]:
        old = await self._old.ended.ends(start, limit) if await self._is_upgrading() else []
        new = await self._new.ended.ends(start, limit)
        page = sorted({*old, *new}, reverse=True)[start.passed :][:limit]
        game_ids = [game_id for _, game_id in page]
        unmoved = await self._old.ended.by_id(game_ids) if old else {}
        moved = await self._new.ended.by_id(game_ids)
        return [(ended_at, unmoved.get(one) or moved[one]) for ended_at, one in page]

    async def history(self, game_id: str) -> list[bytes] | None:
        old = await self._old.ended.history(game_id) if await self._is_upgrading() else None
        return old or await self._new.ended.history(game_id)

    async def prune(self, retention: Retention) -> None:
        """Older nodes prune for as long as they run, and we once all has moved."""
        await self._upgrade.stage()
        await self._upgrade.done.wait()
        await self._new.prune(retention)

    async def unannounced(self, most: int) -> list[str]:
        """Format 1 keeps no such list."""
        return await self._new.unannounced(most)

    async def announced(self, game_ids: Sequence[str]) -> None:
        await self._new.announced(game_ids)

    def table(self, name: str) -> RedisTable:
        return RedisTable(name, self._link)

    async def documents(self, prefix: str) -> dict[str, bytes]:
        return await self._do(lambda one: one.documents(prefix))

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        await self._do(lambda one: one.write_documents(changes))


@asynccontextmanager
async def open_redis_store(url: str, lease_s: float | None = None) -> AsyncIterator[RedisStore]:
    store = RedisStore(RedisLink(url, secrets.token_hex(6)), lease_s or LEASE_S)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(store.run)
        yield store
        nursery.cancel_scope.cancel()
