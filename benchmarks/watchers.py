"""What a crowd of watchers does to the game that it watches."""

import json
import math
from collections import Counter
from contextlib import suppress

import trio

from benchmarks.meter import MEASURE_S, WARM_UP_S, Cost, start_tickhall
from protocols.transport.websocket import SocketClosed, open_websocket
from tickhall.load.server_stats import ServerStats
from tickhall.load.service import open_service

_WATCHERS, _BOTS, _TICK_MS = 200, 8, 100


async def _watch(url: str, number: int, frames: Counter[int], latest: dict[int, str]) -> None:
    async def count(message: str | bytes) -> None:
        frames[number] += 1
        latest[number] = message if isinstance(message, str) else message.decode()

    async with open_websocket(url, 10) as socket:
        with suppress(SocketClosed):
            await socket.read(count)


async def two_hundred_watchers() -> Cost:
    """The CPU for each frame sent, and the watched arena's p99 tick lateness.

    The arena ticks five times as often as usual. Its lateness is the bound of a histogram's bucket.
    """
    frames: Counter[int] = Counter()
    latest: dict[int, str] = {}
    readings: list[tuple[ServerStats, Counter[int]]] = []
    bots = [{"name": f"bot {number}", "url": "builtin"} for number in range(_BOTS)]
    settings = {"tick_ms": _TICK_MS, "ticks": 10 * 1000 * (WARM_UP_S + MEASURE_S) // _TICK_MS}
    async with (
        start_tickhall() as server,
        open_service(server.target) as api,
        trio.open_nursery() as nursery,
    ):

        async def frames_sent() -> float:
            stats = ServerStats.read(await api.metrics(server.target.url, 10))
            readings.append((stats, frames.copy()))
            return frames.total()

        game = await api.create({"game": "arena", "settings": settings, "bots": bots})
        url = f"ws://127.0.0.1:{server.port}/ws/watch/{game['id']}"
        for number in range(_WATCHERS):
            nursery.start_soon(_watch, url, number, frames, latest)
            await trio.sleep(0.004)
        cost = await server.measure(frames_sent)
        nursery.cancel_scope.cancel()
    (before, frames_before), (after, frames_after) = readings
    played = after.since(before)
    fewest = min(frames_after[one] - frames_before[one] for one in range(_WATCHERS))
    if fewest < 0.9 * played.ticks["arena"] or not played.ticks["arena"]:
        raise RuntimeError(f"a watcher got {fewest} frames of {played.ticks['arena']} ticks")
    if behind := [text for text in latest.values() if _tick_of(text) < after.ticks["arena"] - 5]:
        raise RuntimeError(f"{len(behind)} watchers are behind the game")
    cost.note = played.lateness_ms("arena", 99) or math.inf
    return cost


def _tick_of(frame: str) -> int:
    return int(json.loads(frame)["tick"])
