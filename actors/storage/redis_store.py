"""The store on Redis or Valkey. `lua/common.lua` describes its keys."""

import itertools
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import msgspec
import trio

from actors.storage.node_registry import OTHER_LEADER
from actors.storage.packing import pack, unpack, unpack_or_nothing, unpack_orphan
from actors.storage.redis_link import Argument, RedisLink
from actors.storage.redis_registry import RedisRegistry
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Query,
    Retention,
    StoreError,
    Write,
)

LEASE_S = 5.0
_A_SCRIPT = 250  # Games or documents. Redis does nothing else while a script runs.


class RedisStore:
    def __init__(self, link: RedisLink, lease_s: float) -> None:
        self._call = link.call
        self.node_registry = RedisRegistry(link, lease_s)
        self._order = itertools.count(1)  # So that a write that we gave up on undoes no later one.

    async def adopt(self, playable: Playable, most: int | None = None) -> list[Orphan]:
        orphans: list[Orphan] = []
        which = msgspec.json.encode(playable)
        while wanted := _A_SCRIPT if most is None else min(_A_SCRIPT, most - len(orphans)):
            orphans += (some := list(map(_orphan, await self._call("adopt", [wanted, which]))))
            if len(some) < wanted:
                break
        return sorted(orphans, key=lambda orphan: orphan.header.number)

    async def waiting_kinds(self) -> dict[str, int]:
        return Counter(kind.decode() for kind in await self._call("read", ["waiting_kinds"]))

    async def adopt_house_games(self) -> list[Orphan]:
        return list(map(_orphan, await self._call("adopt", ["house"])))

    async def release(self, game_ids: Sequence[str]) -> None:
        await self._call("release", game_ids)

    async def owned(self) -> set[str]:
        return {game_id.decode() for game_id in await self._call("read", ["owned"])}

    async def refused(self, headers: Sequence[GameHeader]) -> set[str]:
        refused = set()
        for start in range(0, len(headers), _A_SCRIPT):
            games = [(one.id, one.epoch, one.house) for one in headers[start : start + _A_SCRIPT]]
            not_ours = await self._call("read", ["refused", msgspec.json.encode(games)])
            refused |= {game_id.decode() for game_id in not_ours}
        return refused

    async def locate(self, id_or_key: str) -> Location | None:
        found = await self._call("read", ["locate", id_or_key])
        return Location(*(one.decode() for one in found)) if found else None

    async def write(self, writes: Sequence[Write]) -> set[str]:
        refused = set()
        for start in range(0, len(writes), _A_SCRIPT):
            blobs: list[bytes] = []
            plan = [_plan(write, blobs) for write in writes[start : start + _A_SCRIPT]]
            arguments: list[Argument] = [next(self._order), msgspec.json.encode(plan)]
            not_ours = await self._call("write", [*arguments, b"".join(blobs)])
            refused |= {game_id.decode() for game_id in not_ours}
        return refused

    async def result(self, game_id: str) -> bytes | None:
        blob = await self._call("read", ["result", game_id])
        return None if blob is None else unpack(blob, "the game's result")

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        index = f"{query.kind or ''}:{'' if query.state in (None, 'ended') else query.state}"
        start = "+inf" if query.newest_first else "-inf"
        if query.past is not None:
            start = f"({query.past}"
        rows = await self._call(
            "read", ["results", index, start, int(query.newest_first), query.limit]
        )
        return [(int(number), unpack_or_nothing(blob)) for number, blob in rows]

    async def history(self, game_id: str) -> list[bytes] | None:
        chunks = _by_position(await self._call("read", ["history", game_id]))
        return [unpack(chunks[at], "the game's history") for at in sorted(chunks)] or None

    async def prune(self, retention: Retention) -> None:
        limits = min(retention.replay_age_s, 1e12), retention.replay_bytes, retention.results
        while await self._call("prune", [*limits, _A_SCRIPT]):
            pass

    async def documents(self, prefix: str) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        start, end = b"[%b" % prefix.encode(), b"(%b\xff" % prefix.encode()
        while rows := await self._call("read", ["documents", start, end, _A_SCRIPT]):
            for name, blob in rows:
                found[name.decode()] = unpack(blob, f"the stored {name.decode()}")
            start = b"(%b" % rows[-1][0]
        return found

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        arguments: list[Argument] = [next(self._order)]
        for name, data in changes.items():
            arguments += name, b"" if data is None else pack(data)
        if not await self._call("documents", arguments):
            raise StoreError(OTHER_LEADER)


def _plan(write: Write, blobs: list[bytes]) -> list[object]:
    """What `write.lua` reads. A blob is named by its length, and all follow in one argument."""

    def length_of(data: bytes) -> int:
        blobs.append(pack(data))
        return len(blobs[-1])

    header = write.header
    rare: dict[str, object] = {}
    parts = [(position, length_of(part)) for position, part in write.parts]
    if write.chunks:
        rare["chunks"] = [(position, length_of(chunk)) for position, chunk in write.chunks]
    if write.snapshot:
        rare["snapshot"] = write.snapshot[0], length_of(write.snapshot[1])
    if write.record:
        rare["record"] = length_of(write.record)
    if write.result:
        rare["result"] = write.result[0], length_of(write.result[1])
    if write.snapshot or write.result:
        rare["title"] = str(header.number), header.kind, int(header.house)
    if write.keys:
        rare["keys"] = write.keys
    return [header.id, header.epoch, parts, rare]


def _by_position(flat: list[bytes]) -> dict[int, bytes]:
    return {int(position): blob for position, blob in zip(flat[::2], flat[1::2], strict=True)}


def _orphan(row: list[Any]) -> Orphan:
    game_id, epoch, (number, kind, house, record, position, snapshot), parts = row
    header = GameHeader(game_id.decode(), int(number), kind.decode(), epoch, house == b"1")
    return unpack_orphan(header, record, int(position or 0), snapshot, _by_position(parts))


@asynccontextmanager
async def open_redis_store(url: str, lease_s: float | None = None) -> AsyncIterator[RedisStore]:
    link = RedisLink(url, secrets.token_hex(6))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(link.run)
        yield RedisStore(link, lease_s or LEASE_S)
        nursery.cancel_scope.cancel()
