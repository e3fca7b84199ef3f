"""What a resharding and a killed primary do to real nodes under load.

It starts three primaries with a replica each on loopback, and prints a Markdown table. It exits
with 1 if a game is lost, or a result is missing, changed or counted twice.
"""

import argparse
import itertools
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

from actors.storage.redis.keys import REGISTRY
from tests.support.redis import RedisCluster
from tests.support.servers import TICKHALL, TOKEN, ServerProcess
from tests.support.services import Service, check_the_tournament, listed, open_a_long_tournament
from tests.support.waiting import eventually

_NODES, _CLIENTS, _ENDLESS_GAMES = 3, 200, 100
_PATIENCE_S, _CALM_S, _LOOK_EVERY_S = 90, 3, 0.4
_RESHARD_S = 150


def _reshard(cluster: RedisCluster, program: str) -> None:
    """Gives a quarter of the slots to a new primary, with Redis' own tool."""
    added = cluster.add_primary()
    command = program.replace("-server", "-cli"), "--cluster", "rebalance"
    options = f"127.0.0.1:{added.port}", "--cluster-use-empty-masters", "--cluster-yes"
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL, timeout=_RESHARD_S)
    if not int(added.say("DBSIZE")[1:]):
        raise RuntimeError("no game has moved")


def _kill_a_primary(cluster: RedisCluster, _program: str, *, has_the_registry: bool) -> None:
    registry = cluster.primary_of(f"{REGISTRY}leases")
    victim = next(one for one in cluster.primaries if (one is registry) == has_the_registry)
    victim.kill()
    eventually(lambda: victim.replica.is_primary, _PATIENCE_S)


_FAULTS = {
    "reshard": _reshard,
    "primary": partial(_kill_a_primary, has_the_registry=False),
    "registry": partial(_kill_a_primary, has_the_registry=True),
}


@contextmanager
def _under_load(service: Service, folder: Path) -> Iterator[None]:
    flags = f"--dynablaster={_CLIENTS} --duration=300 --ramp-up=3 --token={TOKEN}"
    command = [*TICKHALL, "load", *(node.url for node in service.nodes), *flags.split()]
    quiet = subprocess.DEVNULL
    load = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    try:
        eventually(lambda: len(listed(service.nodes[0], "running")) >= _CLIENTS, _PATIENCE_S)
        yield
    finally:
        load.send_signal(signal.SIGINT)
        load.wait(_PATIENCE_S)


def _start_an_arena(node: ServerProcess, ticks: int) -> str | None:
    bots = [{"name": name, "url": "builtin:easy"} for name in "ab"]
    answer = node.api("POST", "", {"game": "arena", "bots": bots, "settings": {"ticks": ticks}})
    return answer.json["id"] if answer.status == 201 else None


def _logged(node: ServerProcess, event: str, since: float) -> list[tuple[float, dict]]:
    lines = (
        (datetime.fromisoformat(one["timestamp"]).timestamp(), one) for one in node.events(event)
    )
    return [(at, line) for at, line in lines if at >= since]


def _paused_s(node: ServerProcess, since: float) -> float:
    starts, ends = (_logged(node, event, since) for event in ("pausing all games", "games go on"))
    return sum(end - start for (start, _), (end, _) in zip(starts, ends, strict=True))


def _watch(service: Service, fault: Callable[[], None]) -> list[str]:
    """Until all is calm. Returns how long the fault took, and the worst that any node saw."""
    began = troubled_at = faulty_at = time.time()
    most_unsaved_s = 0.0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(fault)
        while (now := time.time()) < troubled_at + _CALM_S:
            if now > began + _RESHARD_S + _PATIENCE_S:
                raise RuntimeError("the nodes have not recovered")
            if not running.done():
                faulty_at = troubled_at = now
            for node in service.nodes:
                unsaved_s = node.metric("tickhall_unsaved_seconds")
                most_unsaved_s = max(most_unsaved_s, unsaved_s)
                if unsaved_s > 1 or not node.metric("tickhall_lease_held"):
                    troubled_at = now
            time.sleep(_LOOK_EVERY_S)
        running.result()
    paused_s = max(_paused_s(node, began) for node in service.nodes)
    stalls = [
        (line["ms"], line["task"])
        for node in service.nodes
        for _, line in _logged(node, "a task held up all others", began)
    ]
    longest = "{} ms in {}".format(*max(stalls)) if stalls else "none"
    return [*(f"{one:.1f}" for one in (faulty_at - began, most_unsaved_s, paused_s)), longest]


@contextmanager
def _with_short_games(service: Service) -> Iterator[None]:
    """Games start and end all through the block, and each that the API acknowledges is noted."""
    is_over = False

    def start_games() -> None:
        for node in itertools.cycle(service.nodes[:_NODES]):
            if is_over:
                return
            service.live |= {_start_an_arena(node, ticks=4)} - {None}
            time.sleep(0.1)

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(start_games)
        try:
            yield
        finally:
            is_over = True
        running.result()


def _all_games(node: ServerProcess) -> list[dict]:
    games, cursor = [], "0"
    while cursor:
        page = node.api("GET", f"?limit=1000&cursor={cursor}").json
        games, cursor = games + page["games"], page["next"]
    return games


def _audit(service: Service, endless: list[str]) -> tuple[int, int, int]:
    """Kills every node, so that a new one has only what Redis has. Returns what is wrong."""
    for node in service.nodes:
        node.kill()
    endings = service.endings_logged()
    node = service.add_node("--no-rate-limits")
    deadline = time.monotonic() + _PATIENCE_S / 3
    while not service.all_are_back(node) and time.monotonic() < deadline:
        time.sleep(1)
    games = _all_games(node)
    found = {game["id"]: game for game in games if game["state"] != "failed"}
    lost = service.live - found.keys()
    lost |= {one for one in endless if found.get(one, {}).get("state") != "running"}
    changed = sum(found.get(game_id) != shown for game_id, shown in service.ended.items())
    return len(lost), changed, len(endings) - len(set(endings))


def run(name: str, program: str, node_timeout_ms: int) -> tuple[list[object], bool]:
    options = "--appendfsync", "always", "--cluster-node-timeout", node_timeout_ms
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = RedisCluster(folder, *options, replicas=True, program=program)
        stack.enter_context(cluster)
        cluster.url += f"?fallback=127.0.0.1:{cluster.servers[1].port}"  # The first may be killed.
        service = Service(cluster, partial(ServerProcess, folder))
        stack.callback(lambda: [node.kill() for node in service.nodes])
        node, *_ = [service.add_node("--no-rate-limits") for _ in range(_NODES)]
        stack.enter_context(_under_load(service, folder))
        endless = [
            eventually(lambda: _start_an_arena(node, 100_000)) for _ in range(_ENDLESS_GAMES)
        ]
        cup = open_a_long_tournament(node)
        with _with_short_games(service):
            time.sleep(_CALM_S)
            service.take_stock(node)
            times = _watch(service, partial(_FAULTS[name], cluster, program))
        check_the_tournament(node, cup)
        service.take_stock(node)
        faults = _audit(service, endless)
    counts = len(service.live), len(service.ended)
    return [name, *times, *counts, *faults], any(faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="redis-server")
    parser.add_argument("--node-timeout-ms", type=int, default=2000)
    parser.add_argument("faults", nargs="*", default=list(_FAULTS), help=", ".join(_FAULTS))
    options = parser.parse_args()
    if unknown := set(options.faults) - _FAULTS.keys():
        parser.error(f"there is no fault named {min(unknown)}")
    titles = "Fault|It took, s|Unsaved, s|Paused, s|Stall|Games|Results|Lost|Changed|Ended twice"
    print(f"| {titles.replace('|', ' | ')} |\n{'|---' * 10}|")
    has_failed = False
    for name in options.faults:
        cells, is_wrong = run(name, options.program, options.node_timeout_ms)
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        has_failed |= is_wrong
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
