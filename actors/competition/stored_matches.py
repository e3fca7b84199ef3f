"""Reads a tournament's matches from the store, a block at a time.

A match's document is named by its number with leading zeros, so each hundred share a prefix.
"""

from collections.abc import Mapping
from typing import Protocol, cast

from actors.competition.fixtures import match_count
from actors.competition.records import Match, Tournament, decode, match_document
from actors.competition.series import TournamentSeries
from actors.runtime.spare_time import Slices
from actors.storage.store import StoreError

_BLOCK_DIGITS = 2
BLOCK = 10**_BLOCK_DIGITS  # Also the most documents in one write of a long job.


class Documents(Protocol):
    async def documents(self, prefix: str) -> dict[str, bytes]: ...

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None: ...


def blocks(tournament: Tournament, past: int = 0) -> range:
    """The first number of each block that may have a match after number `past`."""
    last = match_count(tournament.groups, tournament.format)
    return range((past + 1) // BLOCK * BLOCK, last + 1, BLOCK) if past < last else range(0)


async def read_block(store: Documents, series: str, first: int, slices: Slices) -> list[Match]:
    found = []
    stored = await store.documents(match_document(series, first)[:-_BLOCK_DIGITS])
    for name, data in stored.items():
        await slices.pace()
        found.append(cast(Match, decode(name, data)))
    return found


async def read_one(store: Documents, name: str) -> bytes:
    if (data := (await store.documents(name)).get(name)) is None:
        raise StoreError(f"the stored {name} is missing")
    return data


async def read_match(store: Documents, series: str, number: int) -> Match:
    name = match_document(series, number)
    return cast(Match, decode(name, await read_one(store, name)))


async def read_series(store: Documents, tournament: Tournament, slices: Slices) -> TournamentSeries:
    series = TournamentSeries(tournament)
    for first in blocks(tournament):
        for match in await read_block(store, tournament.id, first, slices):
            await slices.pace()
            series.put(match)
    return series
