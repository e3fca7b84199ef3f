"""Sees a stopped game's last play into the store, however long the store takes to come back."""

import structlog
import trio

from actors.runtime.metrics import Metrics
from actors.runtime.store_writer import SAVE_EVERY_S, StoreWriter

log = structlog.get_logger()

# Ended games that wait for a store that is behind. When full, the oldest one's result is dropped.
UNSAVED_RESULTS = 2000


class LastSaves:
    def __init__(self, writer: StoreWriter, metrics: Metrics) -> None:
        self._writer, self._metrics = writer, metrics
        self._unsaved_results: dict[str, trio.CancelScope] = {}

    async def save(self, game_id: str, *, has_ended: bool) -> bool:
        """False if the game is another node's, or too many others wait behind it."""
        with trio.CancelScope() as scope:
            if has_ended:  # One that is only put down takes no more room than it did.
                self._unsaved_results[game_id] = scope
            if self._writer.is_behind:
                self._drop_the_excess()
            while (receipt := await self._writer.save_now(game_id).wait()).error is not None:
                self._drop_the_excess()
                await trio.sleep(SAVE_EVERY_S)
            self._unsaved_results.pop(game_id, None)
            self._writer.forget(game_id)
            return not receipt.lost
        self._writer.forget(game_id)
        self._metrics.unsaved_dropped.labels("result").inc()
        log.error("an unsaved result was dropped", game=game_id)
        return False

    def _drop_the_excess(self) -> None:
        while len(self._unsaved_results) > UNSAVED_RESULTS:
            self._unsaved_results.pop(next(iter(self._unsaved_results))).cancel()
