"""What a start and a list of matches cost with 100 kept tournaments of nearly 5,000 matches."""

import random
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import httpx
import psutil
import trio
from msgspec.structs import replace

from actors.competition import records
from actors.competition.fixtures import draw_groups, group_matches
from actors.competition.index import MANIFESTS, decode_manifest
from actors.competition.records import Entry, Format, MatchState, Tournament, TournamentState
from actors.storage.packing import unpack
from actors.storage.sqlite_file import FILE_NAME
from actors.storage.sqlite_store import open_store
from actors.storage.store import Store
from benchmarks.meter import Cost, start_tickhall

_KEPT = 100
_BOTS = 71  # A round robin of 4,970 matches.
_INDEXED_WITHIN_S = 600


def _id(number: int) -> str:
    return f"c{number:015x}"


def _finished_tournament() -> Iterator[records.Record]:
    chance, format = random.Random(0), Format()
    entries = [Entry(f"b{number:015x}", f"Bot {number}") for number in range(_BOTS)]
    tournament = Tournament(
        id=_id(0),
        name="Cup",
        created_at=1.7e9,
        seed=0,
        settings={},
        format=format,
        entries=entries,
        groups=draw_groups([entry.id for entry in entries], format),
        state=TournamentState.FINISHED,
        winner=entries[0].id,
    )
    yield tournament
    for match in group_matches(tournament):
        yield replace(
            match,
            players=[replace(one, score=chance.randrange(5)) for one in match.players],
            state=MatchState.FINISHED,
            game=f"{chance.getrandbits(64):016x}",
            ticks=300,
            ended_at=tournament.created_at + match.number,
        )


async def _fill(store: Store) -> None:
    """With no index, so the first start also has the migration to do."""
    first = {one.document: records.encode(one) for one in _finished_tournament()}
    for number in range(_KEPT):
        old, new = _id(0), _id(number)
        await store.write_documents(
            {
                name.replace(old, new): data.replace(old.encode(), new.encode())
                for name, data in first.items()
            }
        )


def _count_indexed(folder: str) -> int:
    """From the file, since the server has the store to itself."""
    with closing(sqlite3.connect(Path(folder) / FILE_NAME)) as file:
        query = "SELECT name, data FROM documents WHERE name GLOB ?"
        rows = file.execute(query, [f"{MANIFESTS}*"]).fetchall()
    return sum(decode_manifest(name, unpack(blob, name)).summary is not None for name, blob in rows)


async def _milliseconds(client: httpx.AsyncClient, path: str) -> float:
    began = trio.current_time()
    (await client.get(f"/api/v1/tournaments/{path}")).raise_for_status()
    return (trio.current_time() - began) * 1000


async def history() -> Cost:
    """The note is the seconds to start. Each list is of a tournament that is not in memory."""
    details = {}
    with tempfile.TemporaryDirectory() as folder:
        with open_store(Path(folder)) as store:
            await _fill(store)
        began = trio.current_time()
        async with start_tickhall(folder=folder):
            details["start with no index, s"] = trio.current_time() - began
            with trio.fail_after(_INDEXED_WITHIN_S):
                while _count_indexed(folder) < _KEPT:  # noqa: ASYNC110
                    await trio.sleep(0.5)
            details["indexing, s"] = trio.current_time() - began
        began = trio.current_time()
        async with start_tickhall(folder=folder) as server:
            details["start, s"] = seconds = trio.current_time() - began
            details["MiB"] = psutil.Process(server.process.pid).memory_info().rss / 2**20
            async with httpx.AsyncClient(
                base_url=server.target.url, timeout=60, trust_env=False
            ) as client:
                await _milliseconds(client, f"{_id(0)}/matches?limit=1")  # It connects.
                page = await _milliseconds(client, f"{_id(1)}/matches?limit=100&cursor=2500")
                details["100 matches, ms"] = page
                details["all matches, ms"] = await _milliseconds(client, f"{_id(2)}/matches")
    return Cost(0, 0, note=seconds, details=details)
