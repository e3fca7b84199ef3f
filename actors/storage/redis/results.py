"""Reads ended games from the shards."""

import heapq
import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter

import msgspec

from actors.storage.packing import unpack, unpack_or_nothing
from actors.storage.redis.shard import Shard, in_scripts
from actors.storage.redis.shards import Shards, ask_each
from actors.storage.store import Query, ReplayCursor

_FEW = 32


def index_of(query: Query) -> str:
    return f"{query.kind or ''}:{'' if query.state in (None, 'ended') else query.state}"


def by_position(flat: list[bytes]) -> dict[int, bytes]:
    return {int(position): blob for position, blob in zip(flat[::2], flat[1::2], strict=True)}


def unpack_history(flat: list[bytes]) -> list[bytes] | None:
    chunks = by_position(flat)
    return [unpack(chunks[at], "the game's history") for at in sorted(chunks)] or None


def replays_from(start: ReplayCursor, count: int) -> tuple[str, str, int]:
    """The arguments of the script that lists them."""
    latest = "+inf" if math.isinf(start.ended_at) else str(round(start.ended_at * 1000))
    return "replays", latest, count


def read_ends(answer: bytes) -> list[tuple[float, str]]:
    words = answer.decode().split()
    return [(float(ms) / 1000, one) for one, ms in zip(words[::2], words[1::2], strict=True)]


class Results:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def result(self, game_id: str) -> bytes | None:
        (blob,) = await _read_results(self._shards.of(game_id), [game_id])
        return None if blob is None else unpack(blob, "the game's result")

    async def history(self, game_id: str) -> list[bytes] | None:
        keys = f"game:{game_id}", f"history:{game_id}"
        return unpack_history(await self._shards.of(game_id).read("history", game_id, keys=keys))

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        """Every shard gives a page of its index, and only the results that come first are read."""
        index = index_of(query)
        ends = [f"[{index} ", f"({index}!"]
        if query.newest_first:
            ends.reverse()
        if query.past is not None:
            ends[0] = f"({index} {query.past:019}{'' if query.newest_first else '!'}"
        page: list[tuple[bytes, bytes]] = []

        async def add_to_the_page(shard: Shard) -> None:
            words = (await shard.read("index", *ends, int(query.newest_first), query.limit)).split()
            page.extend(zip(words[1::3], words[2::3], strict=True))
            page.sort(reverse=query.newest_first)
            del page[query.limit :]

        await ask_each(self._shards.all, add_to_the_page)
        numbers = {game_id.decode(): int(number) for number, game_id in page}
        rows = [(numbers[one], result) for one, result in (await self.by_id(numbers)).items()]
        return sorted(rows, key=itemgetter(0), reverse=query.newest_first)

    async def ends(self, start: ReplayCursor, limit: int) -> list[tuple[float, str]]:
        """The times and ids of a page of replays, and of those that `start` has passed.

        Every shard gives a few, and only those that may have more of the page give a whole one.
        """
        wanted = start.passed + limit
        few = min(wanted, _FEW)
        given: dict[Shard, list[tuple[float, str]]] = {}

        async def ask(count: int, shard: Shard) -> None:
            given[shard] = read_ends(await shard.read(*replays_from(start, count)))

        def page() -> list[tuple[float, str]]:
            return list(islice(heapq.merge(*given.values(), reverse=True), wanted))

        await ask_each(self._shards.all, partial(ask, few))
        so_far = set(page()) if few < wanted else set()
        unsure = [shard for shard, ends in given.items() if len(ends) == few and ends[-1] in so_far]
        await ask_each(unsure, partial(ask, wanted))
        return page()

    async def by_id(self, game_ids: Iterable[str]) -> dict[str, bytes]:
        """One that is damaged or gone comes as no bytes."""
        groups = self._shards.group(game_ids, str)
        found: dict[str, bytes] = {}

        async def add(shard: Shard) -> None:
            for some in in_scripts(groups[shard]):
                blobs = await _read_results(shard, some)
                found.update(zip(some, map(unpack_or_nothing, blobs), strict=True))

        await ask_each(groups, add)
        return found


async def _read_results(shard: Shard, game_ids: Sequence[str]) -> list[bytes | None]:
    keys = (f"game:{game_id}" for game_id in game_ids)
    return list(await shard.read("results", msgspec.json.encode(game_ids), keys=keys))
