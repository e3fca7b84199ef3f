"""Applies retention to all the shards as one store.

Each shard lists its games in the order that they should go, and the lists are merged. Two nodes
that do this at once choose nearly the same games, so they do not remove twice as many.
"""

import heapq
import math
from collections.abc import Callable, Sequence

import msgspec
import trio

from actors.storage.redis.shard import A_SCRIPT, Shard
from actors.storage.redis.shards import ask_each
from actors.storage.store import Retention

_FIRST_PAGE = 8  # Most shards have little to give up. Each later page is longer.


async def prune(shards: Sequence[Shard], retention: Retention) -> None:
    """The too old, then the oldest, and as a last resort the longest games still being played."""
    totals = await ask_each(shards, lambda shard: shard.read("totals"))
    sizes, counts, clocks = zip(*totals, strict=True)
    excess_bytes = sum(sizes) - retention.replay_bytes
    excess_results = sum(counts) - retention.results
    oldest_ms = max(clocks) - retention.replay_age_s * 1000

    def takes_a_replay(ended_at_ms: float, size: int) -> bool:
        nonlocal excess_bytes
        if must_go := excess_bytes > 0 or ended_at_ms <= oldest_ms:
            excess_bytes -= size
        return must_go

    def takes_a_result(_number: float, _size: int) -> bool:
        nonlocal excess_results
        excess_results -= 1
        return bool(excess_results >= 0)

    await _remove(shards, "replays", takes_a_replay)
    if excess_bytes > 0:
        await _remove(shards, "growing", lambda _, size: takes_a_replay(math.inf, size))
    if excess_results > 0:
        await _remove(shards, "results", takes_a_result)


class _Queue:
    """One shard's games, a page at a time."""

    def __init__(self, shard: Shard, which: str) -> None:
        self._shard, self._which, self._limit = shard, which, _FIRST_PAGE
        self.page: list[tuple[float, str, int]] = []  # Rank, id and size. The next is the last.
        self.chosen: list[str] = []

    async def turn_the_page(self) -> None:
        await self.remove_the_chosen()
        words = (await self._shard.read("first_to_go", self._which, self._limit)).decode().split()
        ranks, sizes = map(float, words[::3]), map(int, words[2::3])
        self.page = list(zip(ranks, words[1::3], sizes, strict=True))[::-1]
        self._limit = min(4 * self._limit, A_SCRIPT)

    async def remove_the_chosen(self) -> None:
        if ids := self.chosen:
            lists = ([], ids) if self._which == "results" else (ids, [])
            keys = (f"{key}:{game_id}" for game_id in ids for key in ("game", "history"))
            await self._shard.call("expire", list(map(msgspec.json.encode, lists)), keys)
            self.chosen = []


async def _remove(shards: Sequence[Shard], which: str, takes: Callable[[float, int], bool]) -> None:
    """Goes through the games of all shards in order, until one is not taken."""
    queues = {shard: _Queue(shard, which) for shard in shards}
    await ask_each(shards, lambda shard: queues[shard].turn_the_page())
    heads = [(one.page[-1], shard.index, one) for shard, one in queues.items() if one.page]
    heapq.heapify(heads)
    while heads:
        (rank, game_id, size), index, queue = heapq.heappop(heads)
        if not takes(rank, size):
            break
        queue.chosen.append(game_id)
        queue.page.pop()
        if not queue.page:
            await queue.turn_the_page()
        elif len(queue.page) % 16 == 0:
            await trio.lowlevel.checkpoint()
        if queue.page:
            heapq.heappush(heads, (queue.page[-1], index, queue))
    await ask_each(shards, lambda shard: queues[shard].remove_the_chosen())
