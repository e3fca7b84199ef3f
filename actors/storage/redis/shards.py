"""All the shards: which has what, where a node's new games go, and calls to many at once."""

import itertools
import random
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import trio

from actors.storage.redis.keys import SHARD_SLOTS, SHARDS, shard_of
from actors.storage.redis.link import RedisLink
from actors.storage.redis.shard import Shard
from actors.storage.redis.waiting import WaitingCounts
from actors.storage.store import StoreError, random_game_id

T = TypeVar("T")


async def ask_each(shards: Iterable[Shard], ask: Callable[[Shard], Awaitable[T]]) -> list[T]:
    """In no order. One that fails stops no other, and its error is raised once all are done."""
    answers: list[T] = []
    errors: list[StoreError] = []

    async def ask_one(shard: Shard) -> None:
        try:
            answers.append(await ask(shard))
        except StoreError as error:
            errors.append(error)

    async with trio.open_nursery() as nursery:
        for shard in shards:
            nursery.start_soon(ask_one, shard)
            await trio.lowlevel.checkpoint()  # So that a tick waits for a few at most.
    if errors:
        raise errors[0]
    return answers


class Shards:
    def __init__(self, link: RedisLink) -> None:
        self._link, self.waiting = link, WaitingCounts(link)
        self.all = [Shard(link, index, self.waiting) for index in range(SHARDS)]
        self._turns = itertools.count(random.randrange(SHARDS))

    def of(self, id_or_key: str) -> Shard:
        return self.all[shard_of(id_or_key)]

    def group(self, items: Iterable[T], name_of: Callable[[T], str]) -> dict[Shard, list[T]]:
        groups = defaultdict(list)
        for item in items:
            groups[self.all[shard_of(name_of(item))]].append(item)
        return groups

    def homes(self, node_id: str) -> list[Shard]:
        """One on each primary. A node's new games go to these, so it saves them in few scripts."""
        by_primary = defaultdict(list)
        for shard in self.all:
            by_primary[self._link.primary_of(SHARD_SLOTS[shard.index])].append(shard)
        number = zlib.crc32(node_id.encode())
        return [shards[number % len(shards)] for shards in by_primary.values()]

    def new_game_id(self, node_id: str) -> str:
        homes = self.homes(node_id)
        homes = [shard for shard in homes if not shard.is_failing] or homes
        home = homes[next(self._turns) % len(homes)]
        while shard_of(game_id := random_game_id()) != home.index:
            pass
        return game_id
