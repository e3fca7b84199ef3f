"""Writes for the tests of stores."""

import trio

from actors.storage.store import GameHeader, Playable, Write
from tests.support.waiting import PATIENCE_S

BIG = bytes(range(256)) * 20
PLAYABLE = Playable(["tally", "other"])


def header(number, kind="tally", epoch=1, house=False):
    return GameHeader(f"g{number}", number, kind, epoch, house)


def begin(number, keys=(), **facts):
    parts = [(0, b"a"), (1, b"b")]
    return Write(header(number, **facts), parts, (), (0, BIG), b"record", keys=keys)


def finish(number, state="finished", **facts):
    result = state, b"r%d" % number
    return Write(header(number, **facts), [], [(0, b"c" * 500)], (1, b""), None, result)


async def beat(store, *, wants_to_lead=False, evict=True, info=b"card"):
    return await store.node_registry.beat(info, wants_to_lead=wants_to_lead, evict=evict)


async def beat_until(store, condition, **how):
    with trio.fail_after(PATIENCE_S):
        while not condition(cluster := await beat(store, **how)):  # noqa: ASYNC110
            await trio.sleep(0.02)
    return cluster


async def adopt_own(store):
    await store.node_registry.leave()
    return await store.adopt(PLAYABLE)
