"""Each case starts a fresh server, loads it, and returns what one unit of work cost it."""

import math
import socket
import statistics
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack
from functools import partial
from pathlib import Path

import trio

from benchmarks import traffic
from benchmarks.disturbances import DISTURBANCES
from benchmarks.environments import ENVIRONMENTS
from benchmarks.history import history
from benchmarks.meter import (
    MEASURE_S,
    PYTHON,
    WARM_UP_S,
    Cost,
    Program,
    on_one_core,
    start,
    start_peer,
    start_tickhall,
)
from benchmarks.plug_ins import example_game, template_game
from benchmarks.recovery import recovery
from benchmarks.redis_traffic import on_redis
from benchmarks.traffic import send_four_commands_a_second
from benchmarks.watchers import two_hundred_watchers
from tickhall.load.plan import Behaviour
from tickhall.load.pool import open_pool
from tickhall.load.recorder import Recorder, Snapshot
from tickhall.load.service import open_service

Case = Callable[[], Awaitable[Cost]]
Starter = Callable[[], AbstractAsyncContextManager[Program]]
_COLYSEUS = Path(__file__).parent / "peers/colyseus"
_BARE_SHAPE = (*PYTHON, "benchmarks.peers.bare_shape")
_GAMES = 500


def _reader(counts: Counter[str], name: str) -> Callable[[], Awaitable[float]]:
    async def read() -> float:
        return counts[name]

    return read


def _at_four_a_second(cost: Cost, games: int) -> Cost:
    """A run in which games were refused, or fell behind, does not count."""
    frames_a_second = cost.core_percent * 1e4 / cost.cpu_us / games
    if not 3.8 < frames_a_second < 4.2:
        raise RuntimeError(f"a game sent {frames_a_second:.2f} frames a second, and not 4")
    return cost


async def simulated(
    kind: str, games: int, unit: str, flags: Sequence[str] = (), **behaviour: float
) -> Cost:
    """The load tester's clients, which really play. A run with errors does not count."""
    recorder, snapshots = Recorder(), list[Snapshot]()
    async with (
        start_tickhall(more=flags) as server,
        open_pool(server.target, Behaviour(**behaviour), 1) as pool,  # type: ignore[arg-type]
    ):

        async def work_done() -> float:
            snapshots.append((await pool.order())[0].snapshot)
            recorder.merge(snapshots[-1])
            return recorder.counts[f"{kind}.{unit}"]

        await pool.order({kind: games}, ramp_up_s=2)
        with trio.fail_after(60):
            while (await pool.order())[0].live[kind] < games:  # noqa: ASYNC110
                await trio.sleep(0.2)
        cost = await server.measure(work_done, games)
    if recorder.violations or recorder.errors.total() > recorder.counts[f"{kind}.{unit}"] / 1000:
        raise RuntimeError(f"{kind} shed work: {recorder.errors} {recorder.violations}")
    (measured := Recorder()).merge(snapshots[-1])
    if (lateness_ms := measured.percentile_ms(f"{kind}.lateness", 99)) is not None:
        cost.details["p99_lateness_ms"] = lateness_ms
    return cost


async def outward() -> Cost:
    with example_game():
        return await simulated("outward", _GAMES, "actions", actions_per_second=1)


async def _send_commands(start_server: Starter) -> Cost:
    counts: Counter[str] = Counter()
    async with start_server() as server, trio.open_nursery() as nursery:
        url = f"ws://127.0.0.1:{server.port}/ws/dynablaster"
        start_game, commands = b'{"command":"START"}', [b'{"command":"ACT_LEFT"}']
        for _ in range(_GAMES):
            nursery.start_soon(send_four_commands_a_second, url, commands, counts, start_game)
            await trio.sleep(0.004)
        cost = await server.measure(_reader(counts, "frames"), _GAMES)
        nursery.cancel_scope.cancel()
    return cost


async def plain_sockets(start_server: Starter) -> Cost:
    return _at_four_a_second(await _send_commands(start_server), _GAMES)


async def bare_game() -> Cost:
    """For each tick. One in ten changes nothing, and so sends no frame."""
    cost = await _send_commands(partial(start_peer, *_BARE_SHAPE, "rules"))
    tick_us = cost.core_percent * 1e4 / (4 * _GAMES)
    if tick_us < 0.85 * cost.cpu_us:
        raise RuntimeError(f"only {tick_us / cost.cpu_us:.0%} of the ticks sent a frame")
    return Cost(tick_us, cost.core_percent, cost.kib_a_game)


async def new_game() -> Cost:
    """What `tickhall new-game` writes, at a Colyseus room's pace. Each has a bot and a client."""
    games = 200  # Its bot is written to be read, and 500 of them overload a core.
    counts: Counter[str] = Counter()
    commands = [b'{"action":"%b"}' % way for way in (b"up", b"down", b"left", b"right")]
    with template_game() as kind:
        order = {
            "game": kind,
            "settings": {"tick_ms": 250, "rounds": 100},
            "bots": [{"name": "bot", "url": "builtin"}],
        }
        async with (
            start_tickhall() as server,
            open_service(server.target) as api,
            trio.open_nursery() as nursery,
        ):
            for _ in range(games):
                game = await api.create(order)
                url = f"ws://127.0.0.1:{server.port}/ws/{kind}?game={game['id']}&name=benchmark"
                nursery.start_soon(send_four_commands_a_second, url, commands, counts)
            cost = await server.measure(_reader(counts, "frames"), games)
            nursery.cancel_scope.cancel()
    return _at_four_a_second(cost, games)


async def colyseus() -> Cost:
    async with (
        start_peer("node", _COLYSEUS / "server.js") as server,
        start("node", _COLYSEUS / "clients.js", server.port, _GAMES) as clients,
    ):

        async def patches() -> float:
            assert clients.process.stdin is not None
            await clients.process.stdin.send_all(b"\n")
            return int(await anext(clients.lines))

        await anext(clients.lines)
        return _at_four_a_second(await server.measure(patches, _GAMES), _GAMES)


async def one_key_in_flight(start_server: Starter) -> Cost:
    """All on one core, since waking another costs more than an echo and varies with the machine."""
    counts, stop = Counter[str](), threading.Event()
    latencies_s: list[float] = []
    readings: list[int] = []

    async def keys() -> float:
        readings.append(counts["keys"])
        return readings[-1]

    with on_one_core():
        async with start_server() as server, trio.open_nursery() as nursery:
            press = partial(traffic.press_one_key_at_a_time, latencies_s=latencies_s)
            nursery.start_soon(trio.to_thread.run_sync, press, server.udp_port, counts, stop)
            try:
                cost = await server.measure(keys)
            finally:
                stop.set()
    cost.note = counts["displays"] / counts["keys"]
    percentiles = statistics.quantiles(latencies_s[readings[0] : readings[1]], n=100)
    cost.details["median_latency_us"] = percentiles[49] * 1e6
    cost.details["p99_latency_us"] = percentiles[98] * 1e6
    return cost


async def httpx_post() -> Cost:
    counts: Counter[str] = Counter()
    with socket.create_server(("127.0.0.1", 0)) as listening:
        threading.Thread(target=traffic.answer_posts, args=(listening, counts), daemon=True).start()
        port = listening.getsockname()[1]
        async with start_peer(*PYTHON, "benchmarks.peers.httpx_post", port) as poster:
            return await poster.measure(_reader(counts, "posts"))


async def idle_nuggets() -> Cost:
    """A thousand games, each with a player who has joined and says nothing."""

    async def seconds() -> float:
        return trio.current_time()

    with ExitStack() as stack:
        async with start_tickhall() as server, open_service(server.target) as api:
            for _ in range(1000):
                game = await api.create({"game": "nuggets"})
                player = stack.enter_context(trio.socket.socket(type=socket.SOCK_DGRAM))
                port = int(game["endpoints"]["udp"].rpartition(":")[2])
                await player.sendto(b"PLAY idle", ("127.0.0.1", port))
                await player.recv(16)
            return await server.measure(seconds, 1000)


async def beside_the_largest_map() -> Cost:
    """The p99 tick lateness of 100 Dynablaster games while it is loaded, and played by 26."""
    pillared = ("...+" * 64)[:254] + "\n" + ("." * 254 + "\n") * 3
    recorder, counts, stop = Recorder(), Counter[str](), threading.Event()
    async with (
        start_tickhall() as server,
        open_service(server.target) as api,
        open_pool(server.target, Behaviour(), 1) as pool,
        trio.open_nursery() as nursery,
    ):
        await pool.order({"dynablaster": 100}, ramp_up_s=1)
        await trio.sleep(WARM_UP_S)
        await pool.order()
        game = await api.create({"game": "nuggets", "settings": {"map": pillared * 64}})
        port = int(game["endpoints"]["udp"].rpartition(":")[2])
        press = partial(traffic.press_one_key_at_a_time, port, counts, stop, b"hjklyubnHJKL")
        nursery.start_soon(trio.to_thread.run_sync, press)
        await trio.sleep(MEASURE_S)
        stop.set()
        recorder.merge((await pool.order())[0].snapshot)
    if counts["keys"] < 26 * MEASURE_S:
        raise RuntimeError(f"only {counts['keys']} keys were played")
    return Cost(0, 0, note=recorder.percentile_ms("dynablaster.lateness", 99) or math.inf)


CASES: dict[str, Case] = {
    "dynablaster 500": partial(simulated, "dynablaster", 500, "actions"),
    "dynablaster 50": partial(simulated, "dynablaster", 50, "actions"),
    "one worker": partial(simulated, "dynablaster", 300, "actions", ["--workers=1"]),
    "two workers": partial(simulated, "dynablaster", 300, "actions", ["--workers=2"]),
    "no rules 500": partial(plain_sockets, partial(start_tickhall, "benchmarks.peers.no_rules")),
    "colyseus 500": colyseus,
    "bare shape 500": partial(plain_sockets, partial(start_peer, *_BARE_SHAPE)),
    "bare game 500": bare_game,
    "quart 500": partial(
        plain_sockets, partial(start_peer, *PYTHON, "benchmarks.peers.quart_route")
    ),
    "new game 200": new_game,
    "outward 500": outward,
    "nuggets key": partial(one_key_in_flight, start_tickhall),
    "udp echo": partial(
        one_key_in_flight, partial(start_peer, *PYTHON, "benchmarks.peers.udp_echo")
    ),
    "nuggets 500": partial(simulated, "nuggets", 500, "actions", actions_per_second=1),
    "nuggets 50": partial(simulated, "nuggets", 50, "actions", actions_per_second=1),
    "nuggets idle": idle_nuggets,
    "arena poll": partial(simulated, "arena", 50, "messages", tick_ms=100),
    "httpx post": httpx_post,
    "arena 500": partial(simulated, "arena", 500, "messages"),
    "arena 50": partial(simulated, "arena", 50, "messages"),
    "recovery": recovery,
    "history": history,
    "largest map": beside_the_largest_map,
    "watchers": two_hundred_watchers,
    **DISTURBANCES,
    **ENVIRONMENTS,
    **{f"redis {kind}": partial(on_redis, kind) for kind in ("dynablaster", "nuggets", "arena")},
}
# These start no Tickhall.
PEERS = ("colyseus 500", "bare shape 500", "bare game 500", "quart 500", "udp echo", "httpx post")
