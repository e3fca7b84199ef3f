"""What one live game asks of Redis."""

from typing import NamedTuple

import coredis
import trio

from actors.storage.redis.keys import SHARD_PREFIXES
from benchmarks.meter import WARM_UP_S, Cost, start_redis, start_tickhall
from tickhall.load.plan import Behaviour
from tickhall.load.pool import open_pool

_GAMES = 200
_MEASURE_S = 10  # One snapshot of each game.


class RedisCost(NamedTuple):
    """For one game and one second."""

    bytes_in: float
    commands: float
    redis_cpu_us: float
    growth_bytes: float


async def _history_bytes(redis: coredis.Redis[bytes]) -> int:
    sizes = [await redis.hget(f"{prefix}facts", "history_bytes") for prefix in SHARD_PREFIXES]
    return sum(int(size or 0) for size in sizes)


async def _work(redis: coredis.Redis[bytes]) -> tuple[float, float, float]:
    info = await redis.info()
    cpu_us = 1e6 * (info["used_cpu_sys"] + info["used_cpu_user"])
    return info["total_net_input_bytes"], info["total_commands_processed"], cpu_us


async def on_redis(kind: str) -> Cost:
    """The load tester's default clients, with Redis set up as the docs ask."""
    async with (
        start_redis() as url,
        coredis.Redis.from_url(url) as redis,
        start_tickhall(more=[f"--store={url}"]) as server,
        open_pool(server.target, Behaviour(), 1) as pool,
    ):
        empty = (await redis.info())["used_memory"]
        await pool.order({kind: _GAMES}, ramp_up_s=2)
        with trio.fail_after(60):  # Starting a game costs more than playing it.
            while (await pool.order())[0].live[kind] < _GAMES:  # noqa: ASYNC110
                await trio.sleep(0.5)
        await trio.sleep(WARM_UP_S)
        history = await _history_bytes(redis)
        before = *await _work(redis), history
        await trio.sleep(_MEASURE_S)
        after = *await _work(redis), await _history_bytes(redis)
        held = (await redis.info())["used_memory"] - empty
        if (live := (await pool.order())[0].live[kind]) < 0.95 * _GAMES:
            raise RuntimeError(f"only {live} games were being played")
    rates = [(now - then) / _MEASURE_S / _GAMES for now, then in zip(after, before, strict=True)]
    return Cost(0, 0, held / 1024 / _GAMES, details=RedisCost(*rates)._asdict())
