"""The task that takes games' progress to the store, in batches. No world ever waits for it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self

import structlog
import trio

from actors.runtime.archive import in_good_time
from actors.runtime.channels import Wakeup
from actors.runtime.metrics import Metrics
from actors.runtime.supervision import report_fault
from actors.storage.store import Retention, Store, StoreError, Write
from actors.storage.unsaved import Progress, Unsaved

log = structlog.get_logger()

SAVE_EVERY_S = 0.5
# Progress that waits for the next round. When full, each actor keeps its own and tries again.
SAVES = 1 << 18
_PRUNE_EVERY_S = 60
_COMPLAIN_AFTER_S, _COMPLAIN_EVERY_S = 2, 30
_SAVES_A_TURN, _GAMES_A_TURN = 500, 100


class Receipt:
    """Answers one request to save a game now."""

    def __init__(self) -> None:
        self.done = trio.Event()
        self.error: str | None = None
        self.lost = False  # The store has refused the game, which has another owner.

    async def wait(self) -> Self:
        await self.done.wait()
        return self


class StoreWriter:
    def __init__(self, store: Store, metrics: Metrics, on_lost: Callable[[str], None]) -> None:
        """`on_lost` is given the id of a game that the store now keeps for another owner."""
        self._store, self._metrics, self._on_lost = store, metrics, on_lost
        self.saves, self._saves = trio.open_memory_channel[Progress](SAVES)
        self._games: dict[str, Unsaved] = {}
        self._changed: dict[Unsaved, None] = {}
        self._receipts: dict[str, Receipt] = {}  # One for all who wait on a game.
        self._wakeup = Wakeup()
        self._round_due = False
        self._writing = 0
        self._saved_until = trio.current_time()
        self._complained_at: float | None = None
        self._trouble = "it is slow"

    @property
    def is_behind(self) -> bool:
        return trio.current_time() - self._saved_until >= _COMPLAIN_AFTER_S

    def save_now(self, game_id: str) -> Receipt:
        """All that its actor has sent so far. If that fails, it is tried again with every round."""
        self._wakeup.set()
        return self._receipts.setdefault(game_id, Receipt())

    async def save(self, game_id: str) -> None:
        """Raises `StoreError` unless the game is stored in good time, and is still ours."""
        with in_good_time():
            receipt = await self.save_now(game_id).wait()
        if receipt.error is not None:
            raise StoreError(receipt.error)
        if receipt.lost:
            raise StoreError("the game has moved to another node; try again")

    async def save_all(self, game_ids: Iterable[str]) -> None:
        for receipt in list(map(self.save_now, game_ids)):
            if (error := (await receipt.wait()).error) is not None:
                raise StoreError(error)

    async def give_up_the_lost(self) -> None:
        """Learns which games have another owner, from a store that takes no writes."""
        games = list(self._games.values())
        refused = await self._store.refused([game.header for game in games])
        for game in games:
            if game.header.id in refused and self._games.get(game.header.id) is game:
                self._lose(game)

    def doubt_the_store(self) -> None:
        """It may have lost writes, so every game is sent whole again."""
        for game in self._games.values():
            game.doubt_the_store()
            self._changed[game] = None

    def forget(self, game_id: str) -> None:
        if game := self._games.pop(game_id, None):
            self._changed.pop(game, None)

    async def run(self, retention: Retention) -> None:
        self.retention = retention
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write_batches)
            nursery.start_soon(self._prune)
            while True:
                await trio.sleep(SAVE_EVERY_S)
                if self._round_due:  # The store is stuck, and this is what bounds memory.
                    await self._read_saves()
                self._round_due = True
                self._wakeup.set()
                self._watch_the_backlog()

    async def _read_saves(self) -> None:
        """Only those that wait now, so that quick games cannot keep us here."""
        with suppress(trio.WouldBlock):
            for count in range(1, self._saves.statistics().current_buffer_used + 1):
                self._take_in(self._saves.receive_nowait())
                if count % _SAVES_A_TURN == 0:
                    await trio.lowlevel.checkpoint()

    def _take_in(self, progress: Progress) -> None:
        if progress.opening is not None:
            self._games[progress.game_id] = Unsaved(progress.opening)
        if (game := self._games.get(progress.game_id)) is None:  # Its result has been dropped.
            return
        if not game.take_in(progress):
            self._metrics.unsaved_dropped.labels("history").inc()
            log.error("unsaved history dropped: the replay has a gap", game=progress.game_id)
        if progress.opening is None or game.has_news:
            self._changed[game] = None

    async def _write_batches(self) -> None:
        while True:
            await self._wakeup.wait()
            await self._write_batch()

    async def _write_batch(self) -> None:
        """A whole round if one is due, or else the games that someone waits for."""
        whole, self._round_due = self._round_due, False
        began, receipts, self._receipts = trio.current_time(), self._receipts, {}
        await self._read_saves()
        awaited = {game_id: self._games[game_id] for game_id in receipts if game_id in self._games}
        games = list({**(self._changed if whole else {}), **dict.fromkeys(awaited.values())})
        for game in games:
            self._changed.pop(game, None)
        games = [game for game in games if not game.lost]
        error = await self._write(games) if games else None
        if error is not None:
            self._changed |= {game: None for game in games if game.header.id in self._games}
        elif whole:
            self._saved_until = began
        for game_id, receipt in receipts.items():
            receipt.lost = game_id in awaited and awaited[game_id].lost
            receipt.error = None if receipt.lost else error
            receipt.done.set()

    async def _write(self, games: list[Unsaved]) -> str | None:
        """Returns what went wrong, if anything did."""
        self._writing, writes = len(games), list[Write]()
        try:
            for start in range(0, len(games), _GAMES_A_TURN):
                writes += [game.as_write() for game in games[start : start + _GAMES_A_TURN]]
                await trio.lowlevel.checkpoint()
            refused = await self._store.write(writes)
        except Exception as error:
            if not isinstance(error, StoreError):
                report_fault(self._metrics, "journal", error)
            self._metrics.store_errors.inc()
            self._trouble = str(error)
            return self._trouble
        finally:
            self._writing = 0
        self._trouble = "it is slow"
        for game, write in zip(games, writes, strict=True):
            game.saved(write)
            if game.header.id in refused and self._games.get(game.header.id) is game:
                self._lose(game)
        return None

    def _lose(self, game: Unsaved) -> None:
        if not game.lost:
            game.lost = True
            self._on_lost(game.header.id)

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

    async def _prune(self) -> None:
        while True:
            try:
                await self._store.prune(self.retention)
            except StoreError as error:
                self._metrics.store_errors.inc()
                log.error("old replays cannot be removed", store=str(error))
            await trio.sleep(_PRUNE_EVERY_S)
