"""Games and documents in format 2, which is the same on a single Redis and on a Redis Cluster."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, zip_longest

from actors.storage.redis.documents import Documents
from actors.storage.redis.link import RedisLink
from actors.storage.redis.pruning import prune
from actors.storage.redis.registry import RedisRegistry
from actors.storage.redis.results import Results
from actors.storage.redis.shard import A_SCRIPT, ANY_TERM, Seat, Shard
from actors.storage.redis.shards import Shards, ask_each
from actors.storage.store import (
    GameHeader,
    Location,
    Orphan,
    Playable,
    Retention,
    StoreError,
    Write,
)

_NO_TERM = 0


class Format2:
    def __init__(self, link: RedisLink) -> None:
        self._me = link.node_id
        self.shards, self._documents = Shards(link), Documents(link)
        self.registry = RedisRegistry(link, self.shards, self._documents)
        self.ended = Results(self.shards)
        self._has_pruned = False

    async def adopt(self, playable: Playable, most: int | None) -> list[Orphan]:
        """From our home shards first, and then in an order of our own, since others adopt too."""
        waiting, homes = self.shards.waiting, self.shards.homes(self._me)
        await waiting.exchange()
        shards = [self.shards.all[index] for index in waiting.by_shard]
        shards.sort(key=lambda shard: (shard.is_failing, shard not in homes, random.random()))
        orphans: list[Orphan] = []
        try:
            for shard in shards:
                while wanted := A_SCRIPT if most is None else min(A_SCRIPT, most - len(orphans)):
                    orphans += (some := await shard.adopt(playable, wanted))
                    if len(some) < wanted:
                        break
            if waiting.unsent:
                await waiting.exchange()
        except StoreError:
            if not orphans:
                raise
        return sorted(orphans, key=lambda orphan: orphan.header.number)

    async def waiting_kinds(self) -> dict[str, int]:
        shards = [self.shards.all[index] for index in self.shards.waiting.by_shard]
        kinds = await ask_each(shards, lambda shard: shard.read("waiting_kinds"))
        return Counter(b" ".join(kinds).decode().split())

    async def adopt_house_games(self) -> list[Orphan]:
        """Each shard learns of our term, and takes no new game of the house's from an older one."""
        leader, term = await self.registry.lead()
        if leader != self._me:
            return []
        self._documents.acknowledged = 0
        taken = await ask_each(self.shards.all, lambda shard: shard.adopt_house_games(term))
        return [orphan for orphans in taken for orphan in orphans]

    async def release(self, game_ids: Sequence[str]) -> None:
        groups = self.shards.group(game_ids, str)
        await ask_each(groups, lambda shard: shard.release(groups[shard]))
        await self.shards.waiting.exchange()

    async def owned(self) -> set[str]:
        return set[str]().union(*await ask_each(self.shards.all, Shard.owned))

    async def refused(self, headers: Sequence[GameHeader]) -> set[str]:
        groups, term = self.shards.group(headers, lambda one: one.id), await self._term_for(headers)
        refused = await ask_each(groups, lambda shard: shard.refused(groups[shard], term))
        return set[str]().union(*refused)

    async def locate(self, id_or_key: str) -> Location | None:
        game_id, found = id_or_key, await self.shards.of(id_or_key).read("locate", id_or_key)
        if isinstance(found, bytes):
            game_id = found.decode()
            found = await self.shards.of(game_id).read("locate", game_id)
        return Location(game_id, *map(bytes.decode, found)) if isinstance(found, list) else None

    async def write(self, writes: Sequence[Write]) -> set[str]:
        groups = self.shards.group(writes, lambda one: one.header.id)

        async def write_to(shard: Shard) -> set[str]:
            whole = (one.header for one in groups[shard] if one.snapshot or one.result)
            refused, seats = await shard.write(groups[shard], await self._term_for(whole))
            if seats:
                await self._write_seats([seat for seat in seats if seat[2]])
                with suppress(StoreError):  # A key that is left behind leads to no live game.
                    await self._write_seats([seat for seat in seats if not seat[2]])
            return refused

        return set[str]().union(*await ask_each(groups, write_to))

    async def _write_seats(self, seats: Sequence[Seat]) -> None:
        groups = self.shards.group(seats, lambda seat: seat[0])
        await ask_each(groups, lambda shard: shard.write_seats(groups[shard]))

    async def _term_for(self, headers: Iterable[GameHeader]) -> int:
        if not any(header.house for header in headers):
            return ANY_TERM
        leader, term = await self.registry.lead()
        return term if leader in ("", self._me) else _NO_TERM

    async def prune(self, retention: Retention) -> None:
        """Every node does it at its start, which applies new settings, and then only the leader."""
        if not self._has_pruned or (await self.registry.lead())[0] in ("", self._me):
            await prune(self.shards.all, retention)
            self._has_pruned = True

    async def unannounced(self, most: int) -> list[str]:
        """In turn from each shard that answers, so that one that is down holds up no other."""
        found: list[list[bytes]] = []

        async def ask(shard: Shard) -> None:
            with suppress(StoreError):
                found.append(await shard.call("unannounced", [most]))

        await ask_each(self.shards.all, ask)
        in_turn = (game_id for ids in zip_longest(*found) for game_id in ids if game_id)
        return [game_id.decode() for game_id in islice(in_turn, most)]

    async def announced(self, game_ids: Sequence[str]) -> None:
        groups = self.shards.group(game_ids, str)
        await ask_each(groups, lambda shard: shard.call("announced", groups[shard]))

    async def documents(self, prefix: str) -> dict[str, bytes]:
        return await self._documents.read(prefix)

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        await self._documents.write(changes)
