import pytest
import trio

from actors.competition.cache import Cache


def kept(cache):
    return "".join(key for key in "abcd" if cache.find(key))


def test_the_least_lately_used_go_first_by_number_and_by_weight():
    cache = Cache(3, 10, len)
    for key in "abc":
        cache.put(key, "x")
    cache.find("a")
    cache.put("d", "x")
    assert kept(cache) == "acd"
    cache.put("b", "x" * 9)
    assert kept(cache) == "bd"
    cache.put("a", "x" * 99)
    assert kept(cache) == "a"


async def test_callers_share_one_making_of_each_version_but_no_failure(autojump_clock):
    cache, made = Cache(3, 10, len), []

    async def make():
        await trio.sleep(1)
        made.append("x")
        return "".join(made)

    async def fail():
        raise OSError

    with pytest.raises(OSError):
        await cache.get("a", fail, 1)
    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(cache.get, "a", make, 1)
    assert [await cache.get("a", make, version) for version in (1, 2, 1)] == ["x", "xx", "xx"]
