"""The lobby's dealings with the store: getting games in, and results and replays out.

Methods that wait for the store raise `StoreError` if it fails or takes too long.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import msgspec
import structlog
import trio

from actors.runtime.metrics import Metrics
from actors.runtime.store_writer import SAVE_EVERY_S, StoreWriter
from actors.storage import formats
from actors.storage.formats import GameState, Record, Report
from actors.storage.journal import Journal
from actors.storage.replay import write_replay
from actors.storage.store import Location, Orphan, Query, Store, StoreError, Write
from worlds.contract.world import AnyWorld

log = structlog.get_logger()

STORE_WITHIN_S = 5.0
# Ended games that wait for a store that is behind. When full, the oldest one's result is dropped.
UNSAVED_RESULTS = 2000

_read_report = msgspec.msgpack.Decoder(Report).decode


@contextmanager
def _in_good_time() -> Iterator[None]:
    with trio.move_on_after(STORE_WITHIN_S):
        yield
        return
    raise StoreError(f"the store has not answered in {STORE_WITHIN_S:.0f} s")


class Archive:
    def __init__(self, store: Store, metrics: Metrics, on_lost: Callable[[Journal], None]) -> None:
        self.store, self._metrics = store, metrics
        self.writer = StoreWriter(store, metrics, on_lost)
        self._unsaved_results: dict[Journal, trio.CancelScope] = {}

    async def save(self, journal: Journal) -> None:
        with _in_good_time():
            await (receipt := self.writer.save_now(journal)).done.wait()
        if receipt.error is not None:
            raise StoreError(receipt.error)
        if journal.lost:
            raise StoreError("the game has moved to another node; try again")

    async def save_all(self, journals: Iterable[Journal]) -> None:
        receipts = [self.writer.save_now(journal) for journal in journals]
        for receipt in receipts:
            await receipt.done.wait()
            if receipt.error is not None:
                raise StoreError(receipt.error)

    async def locate(self, id_or_key: str) -> Location | None:
        with _in_good_time():
            return await self.store.locate(id_or_key)

    async def save_for_good(self, journal: Journal) -> bool:
        """Tries until it works. False if it is not ours, or too many others wait behind it."""
        with trio.CancelScope() as scope:
            if journal.has_ended:  # One that is only put down takes no more room than it did.
                self._unsaved_results[journal] = scope
            if self.writer.is_behind:
                self._drop_the_excess()
            while True:
                await (receipt := self.writer.save_now(journal)).done.wait()
                if receipt.error is None:
                    self._unsaved_results.pop(journal, None)
                    return not journal.lost
                self._drop_the_excess()
                await trio.sleep(SAVE_EVERY_S)
        self.writer.forget(journal)
        self._metrics.unsaved_dropped.labels("result").inc()
        log.error("an unsaved result was dropped", game=journal.header.id)
        return False

    def _drop_the_excess(self) -> None:
        while len(self._unsaved_results) > UNSAVED_RESULTS:
            self._unsaved_results.pop(next(iter(self._unsaved_results))).cancel()

    async def reopen(self, orphan: Orphan, rules: type[AnyWorld]) -> Journal | None:
        """A game that cannot be read is marked as failed, with a log line that says why."""
        header = orphan.header
        try:
            if not orphan.snapshot:
                raise ValueError(orphan.damage)
            record = msgspec.msgpack.decode(orphan.record, type=Record)
            journal = Journal(
                header, record, rules.restore(orphan.snapshot), self.writer.note_change
            )
            journal.resume(orphan.position, orphan.parts, damaged=bool(orphan.damage))
        except Exception as error:
            self._metrics.errors.labels("recovery").inc()
            log.error("a stored game cannot go on", game=header.id, cause=str(error) or repr(error))
            result = formats.encode(Report(header.id, header.kind, GameState.FAILED, 0, []))
            await self.store.write([Write(header, [], result=(GameState.FAILED, result))])
            return None
        if orphan.damage:
            self._metrics.errors.labels("recovery").inc()
            log.error(
                "a stored game goes on from before damage", game=header.id, cause=orphan.damage
            )
        return journal

    async def result(self, game_id: str) -> Report | None:
        with _in_good_time():
            stored = await self.store.result(game_id)
        return _read_report(stored) if stored else None

    async def results(self, query: Query) -> list[tuple[int, Report]]:
        """In order, each with its number. Damaged ones are left out."""
        found: list[tuple[int, Report]] = []
        if query.search or query.state not in (None, "ended", GameState.FINISHED, GameState.FAILED):
            return found
        with _in_good_time():
            while rows := await self.store.results(query):
                found += [(number, _read_report(stored)) for number, stored in rows if stored]
                if len(found) >= query.limit or len(rows) < query.limit:
                    break
                query = msgspec.structs.replace(query, past=rows[-1][0])
        return found

    async def documents(self, prefix: str) -> dict[str, bytes]:
        with _in_good_time():
            return await self.store.documents(prefix)

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        """After a `StoreError` the changes may or may not have been made, but never a part."""
        with _in_good_time():
            await self.store.write_documents(changes)

    async def replay(self, result: Report) -> bytes | None:
        """None once it has expired."""
        with _in_good_time():
            chunks = await self.store.history(result.id)
        return await trio.to_thread.run_sync(write_replay, result, chunks) if chunks else None
