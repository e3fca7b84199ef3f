"""What players' pages and results cost with 100,000 rated players: python -m benchmarks.players"""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
import psutil
import trio

from actors.players import rows
from actors.players.accounts import Accounts
from actors.runtime.events import GAME_ENDED, Event
from actors.storage.formats import GameState, Holder, Report, encode
from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import SqliteStore, open_store
from benchmarks.meter import start_tickhall

_PLAYERS, _RESULTS, _REQUESTS = 100_000, 5000, 100
_KIND = "dynablaster"


def _player(player_id: str, mu: float) -> dict[str, bytes]:
    entry = rows.Entry(rating=rows.Rating(mu, 3), games=20)
    stats = rows.Stats(played=20, overall=entry, week=rows.week_of(time.time()), weekly=entry)
    account = rows.Account(id=player_id, name=f"Player {player_id}", created_at=0, credential="")
    found = {
        rows.account_name(player_id): account,
        rows.career_name(player_id): rows.Career(stats={_KIND: stats}),
        **rows.board_rows(player_id, _KIND, stats),
    }
    return {name: encode(row) for name, row in found.items()}


async def _fill(folder: Path) -> tuple[str, str]:
    """Returns the id and key of the player in last place, who has a full history."""
    chance = random.Random(0)
    with open_store(folder) as store:
        table = store.table(rows.TABLE)
        for start in range(0, _PLAYERS, 250):
            made = (_player(f"{n:012x}", chance.gauss(25, 5)) for n in range(start, start + 250))
            await table.commit({name: row for one in made for name, row in one.items()})
        last, key = await Accounts(table).create("Last")
        played = rows.Played(game_id="0" * 16, kind=_KIND, ended_at=0, score=1, place=1, players=4)
        history = {rows.history_name(last.id, n): encode(played) for n in range(1000)}
        await table.commit(_player(last.id, -50) | history)
    return last.id, key


async def _log_results(folder: Path, last: str) -> None:
    chance, events = random.Random(1), []
    for number in range(_RESULTS):
        group = [f"{n:012x}" for n in chance.sample(range(_PLAYERS), 4)]
        group[0] = last if number == _RESULTS - 1 else group[0]
        holders = tuple(Holder(player=one, seat=one, score=n) for n, one in enumerate(group))
        result = Report(f"{number:016x}", _KIND, GameState.FINISHED, 9, [], holders=holders)
        events.append(encode(Event(type=GAME_ENDED, game=result)))
    with closing(SqliteStore(folder / FILE_NAME)) as store:  # Beside the server, as a worker does.
        await store.table("events").commit({}, appended=events)


def _cpu_ms(process: psutil.Process) -> tuple[float, float]:
    """Of all its threads, and of the event loop's."""
    loop = next(one for one in process.threads() if one.id == process.pid)
    return 1000 * sum(process.cpu_times()[:2]), 1000 * (loop.user_time + loop.system_time)


def _report(what: str, process: psutil.Process, before: tuple[float, float], count: int) -> None:
    whole, loop = ((now - then) / count for now, then in zip(_cpu_ms(process), before, strict=True))
    print(f"{what:55} {whole:5.1f} ms of CPU, {loop:4.1f} on the event loop")


async def _has_been_rated(client: httpx.AsyncClient) -> bool:
    (latest,) = (await client.get("players/me/history?limit=1")).json()["games"]
    return latest["rating"] is not None


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        last, key = await _fill(Path(folder))
        board, own = f"leaderboards/{_KIND}", {"Authorization": f"Bearer {key}"}
        paths = [board, f"{board}?around=me", f"{board}?around=me&period=week&limit=100"]
        async with (
            start_tickhall(folder=folder) as server,
            httpx.AsyncClient(
                base_url=f"{server.target.url}/api/v1/", headers=own, timeout=60, trust_env=False
            ) as client,
        ):
            process = psutil.Process(server.process.pid)
            for path in [*paths, "players/me", "players/me/history?limit=100"]:
                before = _cpu_ms(process)
                for _ in range(_REQUESTS):
                    (await client.get(path)).raise_for_status()
                _report(path, process, before, _REQUESTS)
            before = _cpu_ms(process)
            await _log_results(Path(folder), last)
            with trio.fail_after(600):
                while not await _has_been_rated(client):  # noqa: ASYNC110
                    await trio.sleep(1)
            _report("counting a result with four players", process, before, _RESULTS)


if __name__ == "__main__":
    trio.run(main)
