"""Takes what journals have gathered to the store, in batches. No world ever waits for it."""

from collections.abc import Callable

import structlog
import trio

from actors.runtime.mailbox import Mailbox
from actors.runtime.metrics import Metrics
from actors.runtime.supervision import Boundary
from actors.storage.journal import Journal
from actors.storage.store import Retention, Store, StoreError, Write

log = structlog.get_logger()

SAVE_EVERY_S = 0.5
_PRUNE_EVERY_S = 60
_COMPLAIN_AFTER_S, _COMPLAIN_EVERY_S = 2, 30
_JOURNALS_A_TURN = 100


class Receipt:
    """Answers one request to save a game now."""

    def __init__(self) -> None:
        self.done = trio.Event()
        self.error: str | None = None

    def settle(self, error: str | None) -> None:
        self.error = error
        self.done.set()


class StoreWriter:
    def __init__(self, store: Store, metrics: Metrics, on_lost: Callable[[Journal], None]) -> None:
        """`on_lost` is given a game that the store now keeps for another owner."""
        self._store, self._metrics, self._on_lost = store, metrics, on_lost
        self._changed: dict[Journal, None] = {}
        self._receipts: dict[Journal, Receipt] = {}  # One for all who wait on a journal.
        self._bell: Mailbox[None] = Mailbox(0)
        self._round_due = False
        self._writing = 0
        self._saved_until = trio.current_time()
        self._complained_at: float | None = None
        self._trouble = "it is slow"

    @property
    def is_behind(self) -> bool:
        return trio.current_time() - self._saved_until >= _COMPLAIN_AFTER_S

    def note_change(self, journal: Journal) -> None:
        self._changed[journal] = None

    def save_now(self, journal: Journal) -> Receipt:
        """If that fails, the journal is tried again with every round."""
        self._changed[journal] = None
        self._bell.wake()
        return self._receipts.setdefault(journal, Receipt())

    def forget(self, journal: Journal) -> None:
        self._changed.pop(journal, None)
        self._receipts.pop(journal, None)

    async def run(self, retention: Retention) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write_batches)
            nursery.start_soon(self._prune, retention)
            while True:
                await trio.sleep(SAVE_EVERY_S)
                if self._round_due:  # The store is stuck, and cutting is what bounds memory.
                    await self._cut(list(self._changed))
                self._round_due = True
                self._bell.wake()
                self._watch_the_backlog()

    async def _write_batches(self) -> None:
        while True:
            await self._bell.take()
            await self._write_batch()

    async def _write_batch(self) -> None:
        """A whole round if one is due, or else the journals that someone waits for."""
        whole, self._round_due = self._round_due, False
        began, receipts, self._receipts = trio.current_time(), self._receipts, {}
        journals = list(self._changed if whole else receipts)
        for journal in journals:
            self._changed.pop(journal, None)
        error = await self._write(await self._cut(journals)) if journals else None
        if error is not None:
            self._changed |= dict.fromkeys(journals)
        elif whole:
            self._saved_until = began
        for receipt in receipts.values():
            receipt.settle(error)

    async def _cut(self, journals: list[Journal]) -> list[tuple[Journal, Write]]:
        batch = []
        for start in range(0, len(journals), _JOURNALS_A_TURN):
            now = trio.current_time()
            for journal in journals[start : start + _JOURNALS_A_TURN]:
                with Boundary(self._metrics, "journal", journal.header.id):
                    journal.cut(now)
                batch.append((journal, journal.unsaved()))
                if journal.gaps:
                    self._metrics.unsaved_dropped.labels("history").inc(journal.gaps)
                    log.error(
                        "unsaved history dropped: the replay has a gap", game=journal.header.id
                    )
                    journal.gaps = 0
            await trio.lowlevel.checkpoint()
        return batch

    async def _write(self, batch: list[tuple[Journal, Write]]) -> str | None:
        self._writing = len(batch)
        try:
            refused = await self._store.write([write for _, write in batch])
        except StoreError as error:
            self._metrics.store_errors.inc()
            self._trouble = str(error)
            return self._trouble
        finally:
            self._writing = 0
        self._trouble = "it is slow"
        for journal, write in batch:
            journal.saved(write)
            if journal.header.id in refused and not journal.lost:
                journal.lost = True
                self._on_lost(journal)
        return None

    def _watch_the_backlog(self) -> None:
        now, games = trio.current_time(), max(len(self._changed), self._writing)
        behind = now - self._saved_until if games else 0
        self._metrics.unsaved_seconds.set(behind)
        if behind < _COMPLAIN_AFTER_S:
            if self._complained_at is not None:
                log.info("play is being saved again")
            self._complained_at = None
        elif self._complained_at is None or now - self._complained_at > _COMPLAIN_EVERY_S:
            self._complained_at = now
            facts = {"games": games, "seconds": round(behind, 1), "store": self._trouble}
            log.error("play is not being saved", **facts)

    async def _prune(self, retention: Retention) -> None:
        while True:
            try:
                await self._store.prune(retention)
            except StoreError as error:
                self._metrics.store_errors.inc()
                log.error("old replays cannot be removed", store=str(error))
            await trio.sleep(_PRUNE_EVERY_S)
