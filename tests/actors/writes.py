"""Writes for the tests of stores."""

from actors.storage.store import Title, Write

BIG = bytes(range(256)) * 20


def title(number, kind="tally", epoch=1, house=False):
    return Title(f"g{number}", number, kind, epoch, house)


def begin(number, keys=(), **facts):
    parts = [(0, b"a"), (1, b"b")]
    return Write(title(number, **facts), parts, (), (0, BIG), b"record", keys=keys)


def finish(number, state="finished", **facts):
    result = state, b"r%d" % number
    return Write(title(number, **facts), [], [(0, b"c" * 500)], (1, b""), None, result)


async def beat(store, *, wants_duty=False, bury=True, card=b"card"):
    return await store.roll.beat(card, wants_duty=wants_duty, bury=bury)


async def adopt_own(store):
    await store.roll.leave()
    return await store.adopt()
