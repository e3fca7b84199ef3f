"""Carries a store over from format 1 while nodes play, and says which format to use meanwhile.

Older nodes know only format 1, so all use it for as long as one of them is registered. Then the
registry and the documents move at once, the live games while calls wait, and the ended games in the
background. Every step is one script, `lua/upgrade/step.lua`, which any node may run.
"""

import enum
from contextlib import suppress

import msgspec
import trio

from actors.storage.redis import keys
from actors.storage.redis.link import RedisLink
from actors.storage.redis.shard import Shard
from actors.storage.redis.shards import Shards, ask_each
from actors.storage.store import StoreError

_LOOK_EVERY_S = 0.5  # For the older nodes to have gone, or for Redis to be back.
_STEP_EVERY_S = 0.01


class Stage(enum.Enum):
    SHARED = b"shared"  # With older nodes.
    MOVING_LIVE_GAMES = b"live"
    MOVING_ENDED_GAMES = b"ended"
    DONE = b""


class Upgrade:
    def __init__(self, link: RedisLink, shards: Shards) -> None:
        self._link, self._shards = link, shards
        self._stage: Stage | None = None  # None if Redis must be asked.
        self._asking = trio.Lock()
        self._asked, self._has_stepped = trio.Event(), False
        self.on_format_2, self.done = trio.Event(), trio.Event()

    async def stage(self) -> Stage:
        """Waits while live games move. Raises `StoreError`."""
        if self._stage is None:
            async with self._asking:
                if self._stage is None:
                    await self._enter(await self._step() if await self._is_due() else Stage.DONE)
        assert self._stage is not None
        return self._stage

    def ask_again(self) -> None:
        if self._stage is Stage.SHARED:
            self._stage = None

    async def run(self) -> None:
        await self._asked.wait()
        while not self.done.is_set():
            with suppress(StoreError):
                async with self._asking:
                    await self._enter(await self._step())
                if self._stage is not Stage.SHARED:
                    await trio.sleep(_STEP_EVERY_S)
                    continue
            await trio.sleep(_LOOK_EVERY_S)

    async def _is_due(self) -> bool:
        # Older releases read this key too, and do not start if it is newer than they are.
        stored = int(await self._link.call("claim_for_good", [keys.FORMAT_KEY], [keys.FORMAT]))
        if stored > keys.FORMAT:
            raise StoreError(
                f"the store is from a newer release (format {stored};"
                f" this one reads {keys.FORMAT}): upgrade Tickhall"
            )
        is_due = stored < keys.FORMAT or bool(await self._link.call("get", [keys.UPGRADE_KEY]))
        if is_due and self._link.is_cluster:
            raise StoreError(
                "Redis: this cluster holds data of format 1: finish the upgrade on a single Redis,"
                " and then copy the data"
            )
        return is_due

    async def _step(self) -> Stage:
        shards = [prefix.removeprefix(keys.ROOT) for prefix in keys.SHARD_PREFIXES]
        arguments = keys.REGISTRY.removeprefix(keys.ROOT), msgspec.json.encode(shards)
        self._has_stepped = True
        return Stage(await self._link.call("upgrade/step", (), arguments))

    async def _enter(self, stage: Stage) -> None:
        while stage is Stage.MOVING_LIVE_GAMES:
            stage = await self._step()
        if stage is not Stage.SHARED and not self.on_format_2.is_set():
            if self._has_stepped:  # Nobody has counted the games that have moved.
                await ask_each(self._shards.all, Shard.check)
                await self._shards.waiting.exchange()
            self.on_format_2.set()
        self._stage = stage
        self._asked.set()
        if stage is Stage.DONE:
            self.done.set()
