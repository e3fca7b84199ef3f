"""How evenly a Redis Cluster's primaries work, and what grows with a service's games and nodes.

It starts three primaries with a replica each on loopback, and prints Markdown tables.
"""

import argparse
import gc
import random
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import msgspec
import trio

from actors.storage.redis import registry as redis_registry
from actors.storage.store import GameHeader, Query
from benchmarks.meter import WARM_UP_S, start_tickhall
from benchmarks.redis_stand_in import KIND, ROUNDS_A_SNAPSHOT, StandIn, ending, run_stand_in
from protocols.api import models
from protocols.cluster.listing import list_live_games
from tests.support.redis import RedisCluster, RedisServer
from tickhall.load.plan import Behaviour
from tickhall.load.pool import open_pool
from tickhall.system.process import raise_open_file_limit

_MOST_UNEVEN = 1.25
_REAL_NODES, _REAL_GAMES, _REAL_S = 3, 300, 20
_DEAD_NODES_GAMES = 500
_NODES_AT_ONCE = 5  # More would only wait for the one core that they share.
_PAGE = Query(limit=101)


def _counters(primary: RedisServer) -> dict[str, float]:
    info = primary.info("everything")
    scripts = [info.get(f"cmdstat_{name}", "calls=0,usec=0") for name in ("eval", "evalsha")]
    scripts = [dict(pair.split("=") for pair in one.split(",")) for one in scripts]
    return {
        "cpu_us": 1e6 * (float(info["used_cpu_sys"]) + float(info["used_cpu_user"])),
        "commands": int(info["total_commands_processed"]),
        "bytes_in": int(info["total_net_input_bytes"]),
        "scripts": sum(int(one["calls"]) for one in scripts),
        "script_us": sum(int(one["usec"]) for one in scripts),
    }


class Meter:
    """Adds up the work of each primary, and of this process, over the blocks that it measures."""

    def __init__(self, cluster: RedisCluster) -> None:
        self._primaries, self.our_us = cluster.primaries, 0.0
        self.work = [dict.fromkeys(_counters(one), 0.0) for one in self._primaries]

    @contextmanager
    def measuring(self) -> Iterator[None]:
        before, began = list(map(_counters, self._primaries)), time.process_time()
        yield
        self.our_us += 1e6 * (time.process_time() - began)
        for work, primary, then in zip(self.work, self._primaries, before, strict=True):
            for name, now in _counters(primary).items():
                work[name] += now - then[name]

    def total(self, name: str) -> float:
        return sum(work[name] for work in self.work)

    def unevenness(self) -> list[float]:
        figures = (
            [work[name] for work in self.work] for name in ("cpu_us", "commands", "bytes_in")
        )
        return [max(values) / statistics.mean(values) for values in figures]

    def cost(self, times: int) -> str:
        scripts, in_redis = self.total("scripts") / times, self.total("script_us") / times / 1000
        return f"{scripts:.0f}; {in_redis:.2f}; {self.our_us / times / 1000:.2f}"


@contextmanager
def _start_cluster(program: str) -> Iterator[RedisCluster]:
    """A busy machine must not cause a failover."""
    options = "--appendfsync", "always", "--cluster-node-timeout", 15_000
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisCluster(Path(folder), *options, replicas=True, program=program) as cluster,
    ):
        yield cluster


async def with_real_nodes(cluster: RedisCluster) -> Meter:
    async with AsyncExitStack() as stack:
        first, *others = [
            await stack.enter_async_context(start_tickhall(more=[f"--store={cluster.url}"]))
            for _ in range(_REAL_NODES)
        ]
        urls = tuple(one.target.url for one in others)
        target = msgspec.structs.replace(first.target, other_urls=urls)
        pool = await stack.enter_async_context(open_pool(target, Behaviour(), 1))
        await pool.order({"dynablaster": _REAL_GAMES}, ramp_up_s=2)
        await trio.sleep(2 + WARM_UP_S)
        with (meter := Meter(cluster)).measuring():
            await trio.sleep(_REAL_S)
        if (live := (await pool.order())[0].live["dynablaster"]) < 0.95 * _REAL_GAMES:
            raise RuntimeError(f"only {live} games were being played")
    return meter


async def _on_each(nodes: list[StandIn], action: Callable[[StandIn], Awaitable[object]]) -> None:
    waiting = iter(nodes)

    async def work() -> None:
        for node in waiting:
            await action(node)

    async with trio.open_nursery() as nursery:
        for _ in range(_NODES_AT_ONCE):
            nursery.start_soon(work)


@asynccontextmanager
async def _open_service(url: str, count: int, games: int) -> AsyncIterator[list[StandIn]]:
    """With as many results as live games. The last node is one more, which is to die."""
    gc.disable()  # One collection of all the nodes' objects would outlast a call's deadline.
    async with trio.open_nursery() as nursery:
        nodes = [await nursery.start(run_stand_in, url) for _ in range(count + 1)]
        writes = {node: [] for node in nodes}
        for node in random.choices(nodes[:-1], k=games):
            writes[node].append(ending(node.new_header()))
        owners = nodes[:-1] * (games // count) + nodes[-1:] * _DEAD_NODES_GAMES
        for node in random.sample(owners, len(owners)):
            writes[node].append(node.open(node.new_header()))
        for node in nodes:
            await node.store.write(writes.pop(node))
        gc.freeze()  # A real node has no other nodes' objects to look through.
        gc.enable()
        yield nodes
        gc.unfreeze()
        nursery.cancel_scope.cancel()


async def _play(nodes: list[StandIn], rounds: int) -> None:
    for turn in range(rounds):
        await _on_each(nodes, StandIn.save_a_round)
        if turn % 2:
            await _on_each(nodes, StandIn.beat)


async def _place_a_game(front: StandIn, nodes: dict[str, StandIn]) -> None:
    peer = front.finder.lightest(KIND)
    owner = nodes.get(peer.id, front) if peer else front
    header = GameHeader(front.store.new_game_id(owner.store.node_id), time.time_ns() // 1000, KIND)
    await owner.store.write([owner.open(header)])


async def _adopt(dead: StandIn, nodes: list[StandIn], meter: Meter) -> None:
    """The beats that tell of the waiting games would be made anyway, and are not counted."""
    dead.store.lease_s = 0
    await dead.store.beat(b"", wants_to_lead=False, evict=False)
    with trio.fail_after(120):
        with meter.measuring():
            await nodes[0].store.beat(
                msgspec.msgpack.encode(nodes[0].membership.info), wants_to_lead=True, evict=True
            )
            await trio.sleep(2)
        while sum(len(node.adopted) for node in nodes) < len(dead.games):
            await _on_each(nodes, StandIn.beat)
            with meter.measuring():
                await _on_each(nodes, lambda node: node.ownership.adopt_our_share())
    ids = sorted(orphan.header.id for node in nodes for orphan in node.adopted if not orphan.damage)
    if ids != sorted(dead.games):
        raise RuntimeError("the dead node's games were not each adopted once, and whole")


async def with_stand_ins(cluster: RedisCluster, count: int, games: int) -> tuple[Meter, list[str]]:
    usual_check_s = redis_registry._CHECK_EVERY_S
    async with _open_service(cluster.url, count, games) as everyone:
        *nodes, dead = everyone
        await _play(everyone, ROUNDS_A_SNAPSHOT)
        began = time.monotonic()
        with (saving := Meter(cluster)).measuring():
            await _play(everyone, ROUNDS_A_SNAPSHOT)
        played_s = ROUNDS_A_SNAPSHOT / 2
        game_seconds = (games + _DEAD_NODES_GAMES) * played_s
        figures = [f"{played_s / (time.monotonic() - began):.2f}"]
        figures += [f"{saving.total(name) / game_seconds:.1f}" for name in ("bytes_in", "cpu_us")]

        redis_registry._CHECK_EVERY_S = 3600  # So that Redis counts only what is measured.
        await trio.sleep(2 * usual_check_s)
        by_id = {node.store.node_id: node for node in nodes}
        for times, action in [
            (400, lambda: random.choice(nodes).beat()),
            (40, lambda: nodes[0].store.results(_PAGE)),
            (40, lambda: list_live_games(nodes[0].peers, _PAGE, "host", models.Game)),
            (400, lambda: _place_a_game(random.choice(nodes), by_id)),
        ]:
            await action()
            with (meter := Meter(cluster)).measuring():
                for _ in range(times):
                    await action()
            figures.append(meter.cost(times))
        await _adopt(dead, nodes, meter := Meter(cluster))
        figures.append(meter.cost(1))
    redis_registry._CHECK_EVERY_S = usual_check_s
    return saving, figures


_ROWS = [
    "Pace, as a share of real time",
    "Bytes to Redis, a game and a second",
    "Primaries' CPU, µs a game and a second",
    "A heartbeat",
    "A page of 100 results",
    "A page of 100 live games",
    "Placing and storing a new game",
    f"Adopting a dead node's {_DEAD_NODES_GAMES} games",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="redis-server")
    cases = ["real", "20x10000", "200x10000", "200x100000"]
    parser.add_argument("cases", nargs="*", default=cases, help="real, or NODESxGAMES of stand-ins")
    options = parser.parse_args()
    raise_open_file_limit()
    meters, columns = {}, {}
    for case in options.cases:
        with _start_cluster(options.program) as cluster:
            if case == "real":
                meters[case] = trio.run(with_real_nodes, cluster)
            else:
                sizes = map(int, case.split("x"))
                meters[case], columns[case] = trio.run(with_stand_ins, cluster, *sizes)
    print("| The busiest primary, beside the mean | CPU | Commands | Bytes |\n|---|---|---|---|")
    for case, meter in meters.items():
        print(f"| {case} | {' | '.join(f'{ratio:.2f}' for ratio in meter.unevenness())} |")
    if columns:
        print("\nEach action: scripts; ms in them; ms of CPU in all the nodes together.\n")
        print(f"| Nodes x games | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
        for title, *cells in zip(_ROWS, *columns.values(), strict=True):
            print(f"| {title} | {' | '.join(cells)} |")
    sys.exit(any(max(meter.unevenness()) > _MOST_UNEVEN for meter in meters.values()))


if __name__ == "__main__":
    main()
