"""The task that indexes ended tournaments, and deletes what deleted ones have left in the store.

It goes by what is stored, so it also migrates a store that has no index, and finishes what a crash
has cut short. Nothing waits for it: a tournament that is not indexed yet is read whole.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import structlog
import trio
from msgspec.structs import replace

from actors.competition import index
from actors.competition.history import Deleted, History
from actors.competition.index import BotIndex, Manifest
from actors.competition.records import Tournament, match_document, tournament_document
from actors.competition.state import CompetitionState
from actors.competition.stored_matches import BLOCK
from actors.competition.tournaments import manifest_of
from actors.runtime.kind import Unavailable
from actors.runtime.metrics import Metrics
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError

log = structlog.get_logger()

_RETRY_S = 60.0
_BYTES_A_WRITE = 100_000


class Upkeep:
    def __init__(self, competition: CompetitionState, history: History, metrics: Metrics) -> None:
        self._competition, self._history, self._metrics = competition, history, metrics

    async def run(self) -> None:
        while True:
            outcomes = [await self._attempt(*job) for job in self._jobs().items()]
            with trio.move_on_after(float("inf") if all(outcomes) else _RETRY_S):
                await self._competition.upkeep_due.wait()

    def _jobs(self) -> dict[str, Callable[[], Awaitable[None]]]:
        """By tournament. Deleting comes first, since it makes room, and then the newest."""
        competition = self._competition
        jobs = {
            key: partial(self._delete, manifest)
            for key, manifest in competition.manifests.items()
            if key not in competition.tournaments and key not in competition.staged
        }
        for tournament in sorted(competition.tournaments.values(), key=lambda one: -one.created_at):
            manifest = competition.manifests.get(tournament.id)
            if tournament.id not in competition.live and not (manifest and manifest.summary):
                jobs[tournament.id] = partial(self._index, tournament)
        return dict(jobs)

    async def _attempt(self, tournament_id: str, job: Callable[[], Awaitable[None]]) -> bool:
        with Boundary(self._metrics, "competition"), suppress(Unavailable):
            try:
                with suppress(Deleted):
                    await job()
                return True
            except StoreError as error:
                log.warning(
                    "cannot index or delete a tournament",
                    tournament=tournament_id,
                    cause=str(error),
                )
        return False

    async def _index(self, tournament: Tournament) -> None:
        competition, manifest = self._competition, manifest_of(tournament)
        if tournament.id not in competition.manifests:
            async with competition.changing() as change:
                change.put(manifest)
        series = self._history.in_memory(tournament.id) or await self._history.read(tournament)
        prefix, slices = index.bot_indexes_prefix(tournament.id), competition.spare.slices()
        batch: dict[str, bytes] = {}
        for entry in tournament.entries:
            await slices.pace()
            if len(batch) == BLOCK or sum(map(len, batch.values())) > _BYTES_A_WRITE:
                await competition.write_unheld(batch)
                batch = {}
            endings = series.endings_by_bot.get(entry.id, [])
            batch[prefix + entry.id] = index.encode(BotIndex(endings))
        async with competition.changing() as change:
            change.unheld |= batch
            change.put(replace(manifest, summary=series.summary()))

    async def _delete(self, manifest: Manifest) -> None:
        competition, slices = self._competition, self._competition.spare.slices()
        # Its own document too: an earlier leader's last write may have arrived after our load.
        names = [tournament_document(manifest.id)]
        names += await competition.store.documents(index.bot_indexes_prefix(manifest.id))
        await slices.pace()
        names += [match_document(manifest.id, one + 1) for one in range(manifest.last_match)]
        for start in range(0, len(names), BLOCK):
            await slices.pace()
            await competition.write_unheld(dict.fromkeys(names[start : start + BLOCK]))
        async with competition.changing() as change:
            change.delete(manifest)
