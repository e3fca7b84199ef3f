"""Writes for the tests of stores."""

from actors.storage.store import GameHeader, Playable, Write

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


async def adopt_own(store):
    await store.node_registry.leave()
    return await store.adopt(PLAYABLE)
