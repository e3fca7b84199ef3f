"""Applies retention to all the shards as one store.

Each shard lists its games in the order that they should go, and the lists are merged. A page comes
with the shard's total at that moment, so two nodes that prune at once remove no more than one.
"""

import heapq
from collections.abc import Sequence

import msgspec
import trio

from actors.storage.redis.shard import A_SCRIPT, Shard
from actors.storage.redis.shards import ask_each
from actors.storage.store import Retention

_FIRST_PAGE = 8  # Most shards have little to give up. Each later page is longer.


async def prune(shards: Sequence[Shard], retention: Retention) -> None:
    """The too old, then the oldest, and as a last resort the longest games still being played."""
    most_bytes = retention.replay_bytes
    if await _remove(shards, "replays", most_bytes, retention.replay_age_s * 1000) > most_bytes:
        await _remove(shards, "growing", most_bytes)
    await _remove(shards, "results", retention.results)


class _Queue:
    """One shard's games, a page at a time."""

    def __init__(self, shard: Shard, which: str) -> None:
        self._shard, self._which, self._limit = shard, which, _FIRST_PAGE
        self.page: list[tuple[float, str, int]] = []  # Rank, id and size. The next is the last.
        self.total = 0  # The shard's bytes of history or its results, without the chosen.
        self.now_ms = 0
        self._chosen: list[str] = []

    async def turn_the_page(self) -> None:
        await self.remove_the_chosen()
        rows, self.total, self.now_ms = await self._shard.read(
            "first_to_go", self._which, self._limit
        )
        words = rows.decode().split()
        ranks, sizes = map(float, words[::3]), map(int, words[2::3])
        self.page = list(zip(ranks, words[1::3], sizes, strict=True))[::-1]
        self._limit = min(4 * self._limit, A_SCRIPT)

    def choose_the_next(self) -> None:
        _, game_id, size = self.page.pop()
        self._chosen.append(game_id)
        self.total -= size

    async def remove_the_chosen(self) -> None:
        if ids := self._chosen:
            lists = ([], ids) if self._which == "results" else (ids, [])
            keys = (f"{key}:{game_id}" for game_id in ids for key in ("game", "history"))
            await self._shard.call("expire", list(map(msgspec.json.encode, lists)), keys)
            self._chosen = []


async def _remove(
    shards: Sequence[Shard], which: str, most: int, age_ms: float | None = None
) -> int:
    """In order, until the total is at most `most` and none is that old. Returns the total."""
    queues = {shard: _Queue(shard, which) for shard in shards}
    await ask_each(shards, lambda shard: queues[shard].turn_the_page())
    total = sum(one.total for one in queues.values())
    heads = [(one.page[-1][0], shard.index, one) for shard, one in queues.items() if one.page]
    heapq.heapify(heads)
    while heads:
        rank, index, queue = heapq.heappop(heads)
        if total <= most and (age_ms is None or rank > queue.now_ms - age_ms):
            break
        elsewhere = total - queue.total
        queue.choose_the_next()
        if not queue.page:
            await queue.turn_the_page()
        elif len(queue.page) % 16 == 0:
            await trio.lowlevel.checkpoint()
        total = elsewhere + queue.total
        if queue.page:
            heapq.heappush(heads, (queue.page[-1][0], index, queue))
    await ask_each(shards, lambda shard: queues[shard].remove_the_chosen())
    return total
