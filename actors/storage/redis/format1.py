"""Format 1, which a node uses until the last node that knows no other has gone.

`lua/format1/common.lua` describes its keys.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from actors.storage.node_registry import OTHER_LEADER, ClusterState
from actors.storage.packing import pack, unpack, unpack_or_nothing, unpack_orphan
from actors.storage.redis.documents import names_and_blobs, read_documents
from actors.storage.redis.keys import FORMAT
from actors.storage.redis.link import Argument, RedisLink
from actors.storage.redis.results import (
    by_position,
    index_of,
    read_ends,
    replays_from,
    unpack_history,
)
from actors.storage.redis.shard import A_SCRIPT, in_scripts
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Query,
    ReplayCursor,
    StoreError,
    Write,
)


class Upgraded(StoreError):
    """Redis has left format 1 behind, and did nothing of the last script."""


async def _call(link: RedisLink, name: str, arguments: Sequence[Argument] = ()) -> Any:
    try:
        return await link.call(f"format1/{name}", (), arguments)
    except StoreError as error:
        if "has been left behind" in str(error):
            raise Upgraded(*error.args) from None
        raise


class Format1:
    def __init__(self, link: RedisLink) -> None:
        self._call = partial(_call, link)
        self.registry, self.ended = _Registry(link), _Results(link)
        self._order = itertools.count(1)  # So that a write that we gave up on undoes no later one.

    async def adopt(self, playable: Playable, most: int | None) -> list[Orphan]:
        orphans: list[Orphan] = []
        which = msgspec.json.encode(playable)
        while wanted := A_SCRIPT if most is None else min(A_SCRIPT, most - len(orphans)):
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
        for some in in_scripts(headers):
            games = [(one.id, one.epoch, one.house) for one in some]
            not_ours = await self._call("read", ["refused", msgspec.json.encode(games)])
            refused |= {game_id.decode() for game_id in not_ours}
        return refused

    async def locate(self, id_or_key: str) -> Location | None:
        found = await self._call("read", ["locate", id_or_key])
        return Location(*(one.decode() for one in found)) if found else None

    async def write(self, writes: Sequence[Write]) -> set[str]:
        refused = set()
        for some in in_scripts(writes):
            blobs: list[bytes] = []
            plan = [_plan(write, blobs) for write in some]
            arguments: list[Argument] = [next(self._order), msgspec.json.encode(plan)]
            not_ours = await self._call("write", [*arguments, b"".join(blobs)])
            refused |= {game_id.decode() for game_id in not_ours}
        return refused

    async def documents(self, prefix: str) -> dict[str, bytes]:
        return await read_documents(partial(self._call, "read"), prefix)

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        if not await self._call("documents", [next(self._order), *names_and_blobs(changes)]):
            raise StoreError(OTHER_LEADER)


class _Registry:
    def __init__(self, link: RedisLink) -> None:
        self._call = partial(_call, link)

    async def beat(
        self, info: bytes, lease_s: float, *, wants_to_lead: bool, evict: bool
    ) -> ClusterState:
        alive, waiting, leader, newest, is_new = await self._call(
            "beat", [info, round(lease_s * 1000), int(wants_to_lead), int(evict), FORMAT]
        )
        members = {node_id.decode(): theirs for node_id, theirs, _ in alive}
        loads = {node_id.decode(): games for node_id, _, games in alive}
        return ClusterState(members, loads, waiting, leader.decode(), newest, knew_us=not is_new)

    async def leave(self) -> None:
        await self._call("leave")


class _Results:
    """Those that have not moved to format 2 yet."""

    def __init__(self, link: RedisLink) -> None:
        self._read = partial(link.call, "upgrade/read", ())

    async def result(self, game_id: str) -> bytes | None:
        blob = await self._read(["result", game_id])
        return None if blob is None else unpack(blob, "the game's result")

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        start = "+inf" if query.newest_first else "-inf"
        if query.past is not None:
            start = f"({query.past}"
        order = int(query.newest_first)
        rows = await self._read(["results", index_of(query), start, order, query.limit])
        return [(int(number), unpack_or_nothing(blob)) for number, blob in rows]

    async def ends(self, start: ReplayCursor, limit: int) -> list[tuple[float, str]]:
        return read_ends(await self._read(replays_from(start, start.passed + limit)))

    async def by_id(self, game_ids: Sequence[str]) -> dict[str, bytes]:
        blobs = await self._read(["by_id", msgspec.json.encode(game_ids)])
        return dict(zip(game_ids, map(unpack_or_nothing, blobs), strict=True))

    async def history(self, game_id: str) -> list[bytes] | None:
        return unpack_history(await self._read(["history", game_id]))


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


def _orphan(row: list[Any]) -> Orphan:
    game_id, epoch, (number, kind, house, record, position, snapshot), parts = row
    header = GameHeader(game_id.decode(), int(number), kind.decode(), epoch, house == b"1")
    return unpack_orphan(header, record, int(position or 0), snapshot, by_position(parts))
