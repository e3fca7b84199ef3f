"""The Operate page's statistics: those of one process, and the sum of all."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from actors.runtime.lobby import Lobby

_ERRORS_SHOWN = 50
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


def measure(lobby: Lobby) -> bytes:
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
    overview.errors = list(metrics.latest_errors)[::-1]
    return msgspec.json.encode(overview, enc_hook=str)


def merge(measured: Iterable[bytes]) -> Overview:
    parts = [msgspec.json.decode(one, type=Overview) for one in measured if one]
    errors = [line for part in parts for line in part.errors]
    errors.sort(key=lambda line: str(line.get("timestamp", "")), reverse=True)
    return Overview(
        processes=len(parts),
        draining=sum(part.draining for part in parts),
        games=_add(part.games for part in parts),
        connections=_add(part.connections for part in parts),
        lateness=_add(part.lateness for part in parts),
        cpu_s=sum(part.cpu_s for part in parts),
        memory_bytes=sum(part.memory_bytes for part in parts),
        errors=errors[:_ERRORS_SHOWN],
    )


def _add(tables: Iterable[dict[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for table in tables:
        total.update(table)
    return dict(total)
