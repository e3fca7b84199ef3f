"""How long 1,000 live games take to come back after `kill -9`."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import trio

from actors.storage.sqlite_file import FILE_NAME
from benchmarks.meter import Cost, start_tickhall
from tickhall.load.plan import Behaviour
from tickhall.load.pool import open_pool
from tickhall.load.service import open_service

_PLAYED = {"dynablaster": 84, "nuggets": 83, "arena": 83}
_COPIES = 4


async def _play_and_kill(folder: str) -> None:
    async with (
        start_tickhall(folder=folder) as server,
        open_pool(server.target, Behaviour(actions_per_second=1), 1) as pool,
    ):
        await pool.order(_PLAYED, ramp_up_s=2)
        with trio.fail_after(60):
            while (await pool.order())[0].live != _PLAYED:  # noqa: ASYNC110
                await trio.sleep(0.2)
        await trio.sleep(12)  # Long enough for snapshots of every age.
        server.process.kill()


def _multiply(path: Path) -> None:
    """A slow core cannot play 1,000 at full pace, and late games would leave less to recover."""
    columns = {
        "games": "kind, epoch, owner, house",
        "records": "data",
        "snapshots": "position, data",
        "parts": "position, data",
    }
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("CREATE TEMP TABLE played AS SELECT id FROM games WHERE NOT house")
        for copy in range(1, _COPIES):
            for table, kept in columns.items():
                store.execute(
                    f"INSERT INTO {table} (id, {kept})"
                    f" SELECT id || {copy}, {kept} FROM {table} WHERE id IN played"
                )


async def recovery() -> Cost:
    """Seconds from a start to its first answer."""
    with tempfile.TemporaryDirectory() as folder:
        await _play_and_kill(folder)
        _multiply(Path(folder) / FILE_NAME)
        began = trio.current_time()
        async with start_tickhall(folder=folder) as server, open_service(server.target) as api:
            running = sum(
                float(line.split()[-1])
                for line in (await api.metrics(server.target.url, 30)).splitlines()
                if line.startswith("tickhall_games{") and "running" in line
            )
            seconds = trio.current_time() - began
    if running < 1000:
        raise RuntimeError(f"only {running:.0f} games came back")
    return Cost(0, 0, note=seconds)
