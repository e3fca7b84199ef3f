"""Reads ended games from the shards."""

from collections.abc import Sequence
from operator import itemgetter

import msgspec

from actors.storage.packing import unpack, unpack_or_nothing
from actors.storage.redis.shard import Shard, in_scripts
from actors.storage.redis.shards import Shards, ask_each
from actors.storage.store import Query


def index_of(query: Query) -> str:
    return f"{query.kind or ''}:{'' if query.state in (None, 'ended') else query.state}"


def by_position(flat: list[bytes]) -> dict[int, bytes]:
    return {int(position): blob for position, blob in zip(flat[::2], flat[1::2], strict=True)}


def unpack_history(flat: list[bytes]) -> list[bytes] | None:
    chunks = by_position(flat)
    return [unpack(chunks[at], "the game's history") for at in sorted(chunks)] or None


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
        groups = self._shards.group(numbers, str)
        rows: list[tuple[int, bytes]] = []

        async def add_rows(shard: Shard) -> None:
            for some in in_scripts(groups[shard]):
                for game_id, blob in zip(some, await _read_results(shard, some), strict=True):
                    rows.append((numbers[game_id], unpack_or_nothing(blob)))

        await ask_each(groups, add_rows)
        return sorted(rows, key=itemgetter(0), reverse=query.newest_first)


async def _read_results(shard: Shard, game_ids: Sequence[str]) -> list[bytes | None]:
    keys = (f"game:{game_id}" for game_id in game_ids)
    return list(await shard.read("results", msgspec.json.encode(game_ids), keys=keys))
