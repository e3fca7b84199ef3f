"""The Operate page's statistics: those of one process, and the sum of all."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from actors.cluster.drain import DrainProgress
from actors.cluster.node_info import NodeInfo
from actors.runtime.lobby import Lobby
from actors.runtime.metrics import ERRORS_KEPT

# The samples that are read, each with the label that it is summed by.
_LABELS = {
    "tickhall_games": "game",
    "tickhall_connections": "wire",
    "tickhall_tick_lateness_seconds_bucket": "le",
    "process_cpu_seconds_total": "",
    "process_resident_memory_bytes": "",
}


class Overview(Struct):
    """Lateness and CPU count from each process's start: the page charts their growth."""

    processes: int = 0
    draining: int = 0
    games: dict[str, float] = {}  # By kind.
    connections: dict[str, float] = {}  # By wire.
    lateness: dict[str, float] = {}  # Ticks, by the seconds that they were late at most.
    cpu_s: float = 0
    memory_bytes: float = 0
    errors: list[dict[str, Any]] = []  # Log lines, the newest first.
    drains: dict[str, DrainProgress] = {}  # By server.
    # Those that a supervisor keeps, by server: its own, and its former workers'.
    family_errors: dict[str, list[dict[str, Any]]] = {}


def measure(
    lobby: Lobby, node: NodeInfo, drain: DrainProgress | None, family_errors: list[dict[str, Any]]
) -> bytes:
    metrics = lobby.metrics
    totals: dict[str, dict[str, float]] = {name: {} for name in _LABELS}
    for family in metrics.registry.collect():
        for sample in family.samples:
            if (total := totals.get(sample.name)) is not None:
                label = sample.labels.get(_LABELS[sample.name], "")
                total[label] = total.get(label, 0) + sample.value
    games, connections, lateness, cpu, memory = totals.values()
    overview = Overview(1, int(lobby.refusal is not None), games, connections, lateness)
    overview.cpu_s, overview.memory_bytes = cpu.get("", 0), memory.get("", 0)
    overview.errors = [{**line, "node": node.name} for line in list(metrics.latest_errors)[::-1]]
    overview.drains = {node.family: drain} if drain else {}
    server = node.name.partition(" ")[0]
    overview.family_errors = {node.family: [{**line, "server": server} for line in family_errors]}
    return msgspec.json.encode(overview, enc_hook=str)


def merge(measured: Iterable[bytes]) -> Overview:
    parts = [msgspec.json.decode(one, type=Overview) for one in measured if one]
    errors = [line for part in parts for line in part.errors]
    # Every worker has a copy, and one may be a second behind another.
    kept = [copy for part in parts for copy in part.family_errors.items() if copy[1]]
    latest = dict(sorted(kept, key=lambda copy: _time_of(copy[1][-1])))
    errors += [line for lines in latest.values() for line in lines]
    errors.sort(key=_time_of, reverse=True)
    drains = [drain for part in parts for drain in part.drains.items()]
    return Overview(
        processes=len(parts),
        draining=sum(part.draining for part in parts),
        games=_add(part.games for part in parts),
        connections=_add(part.connections for part in parts),
        lateness=_add(part.lateness for part in parts),
        cpu_s=sum(part.cpu_s for part in parts),
        memory_bytes=sum(part.memory_bytes for part in parts),
        errors=errors[:ERRORS_KEPT],
        drains=dict(sorted(drains, key=lambda drain: drain[1].done)),
    )


def _time_of(line: dict[str, Any]) -> str:
    return str(line.get("timestamp", ""))


def _add(tables: Iterable[dict[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for table in tables:
        total.update(table)
    return dict(total)
