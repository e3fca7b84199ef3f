"""Finds out what a URL leads to: a single Redis, a Redis Cluster, or the Sentinels of a primary."""

from typing import Any

import coredis
import trio
from msgspec import Struct

from actors.storage.redis.address import Endpoint, RedisAddress
from actors.storage.redis.errors import describe
from actors.storage.store import StoreError

_ANSWER_WITHIN_S = 2.0
_ASK_THE_NEXT_AFTER_S = 0.25


class Primary(Struct, frozen=True):
    endpoint: Endpoint
    is_watched: bool = False  # By Sentinels, which may name another at any time.


class Cluster(Struct, frozen=True):
    endpoint: Endpoint  # The node that said so.
    slots: frozenset[
        tuple[int, int, Endpoint]
    ]  # The first and last of each range, and its primary.


class Discovery:
    def __init__(self, address: RedisAddress) -> None:
        self._address = address
        self._given = [address.endpoint, *address.fallbacks]
        self._learned: list[Endpoint] = []  # The other nodes or Sentinels.
        self._turn = 0

    async def find(self) -> Primary | Cluster:
        """Raises `StoreError`. Each call begins with another server, since one may be cut off."""
        known = list(dict.fromkeys(self._given + self._learned))
        self._turn = (self._turn + 1) % len(known) if self._learned else 0
        found: list[Primary | Cluster] = []
        causes: list[str] = []

        async def ask(endpoint: Endpoint, failed: trio.Event) -> None:
            try:
                found.append(await self._ask(endpoint))
                nursery.cancel_scope.cancel()
            except Exception as error:
                causes.append(describe(error, self._address.passwords))
                failed.set()

        with trio.move_on_after(_ANSWER_WITHIN_S):
            async with trio.open_nursery() as nursery:
                for endpoint in known[self._turn :] + known[: self._turn]:
                    nursery.start_soon(ask, endpoint, failed := trio.Event())
                    with trio.move_on_after(_ASK_THE_NEXT_AFTER_S):
                        await failed.wait()
        if not found:
            raise StoreError(causes[0] if causes else f"no answer in {_ANSWER_WITHIN_S:.0f} s")
        return found[0]

    async def _ask(self, endpoint: Endpoint) -> Primary | Cluster:
        async with self._address.probe(endpoint) as client:
            mode = (await client.hello())[b"mode"]
            if mode == b"cluster":
                return await self._ask_a_cluster(client, endpoint)
            if mode == b"sentinel":
                return await self._ask_a_sentinel(client, endpoint)
        if self._address.primary_name or self._address.fallbacks:
            option = "sentinel_primary" if self._address.primary_name else "fallback"
            raise StoreError(f"{endpoint} is a single Redis: take {option} out of the URL")
        return Primary(endpoint)

    async def _ask_a_cluster(self, client: coredis.Redis[bytes], endpoint: Endpoint) -> Cluster:
        if self._address.names_a_database:
            raise StoreError(f"{endpoint} is in a Redis Cluster: end the URL with /0")
        # What coredis routes by, although its own method for this command is deprecated.
        rows: Any = await client.create_request(b"CLUSTER SLOTS", callback=lambda rows: rows)
        ranges = {
            (first, last): [
                Endpoint(host.decode() if host else endpoint.host, port) for host, port, *_ in nodes
            ]
            for first, last, *nodes in rows
        }
        if not ranges:
            raise StoreError(f"{endpoint} is in a Redis Cluster that has no slots assigned yet")
        self._learned = sorted({node for nodes in ranges.values() for node in nodes})
        return Cluster(endpoint, frozenset((*slots, nodes[0]) for slots, nodes in ranges.items()))

    async def _ask_a_sentinel(self, client: coredis.Redis[bytes], endpoint: Endpoint) -> Primary:
        names = sorted(map(_text, await client.sentinel_masters()))
        if not names:
            raise StoreError(f"{endpoint} is a Sentinel that watches no primary")
        name = self._address.primary_name or (names[0] if len(names) == 1 else "")
        if name not in names or not (found := await client.sentinel_get_master_addr_by_name(name)):
            raise StoreError(
                f"{endpoint} is a Sentinel: set sentinel_primary in the URL to {' or '.join(names)}"
            )
        others: Any = await client.sentinel_sentinels(name)
        learned = (Endpoint(_text(one["ip"]), int(one["port"])) for one in others)
        self._learned = sorted({endpoint, *learned})
        return Primary(Endpoint(_text(found[0]), found[1]), is_watched=True)


def _text(word: str | bytes) -> str:
    """coredis decodes some of a Sentinel's answers and not others."""
    return word if isinstance(word, str) else word.decode()
