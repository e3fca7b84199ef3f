"""Simulated players for a service of several nodes, any of which may die under them."""

from typing import Any

import trio

from protocols.dynablaster.wire import PATH
from tickhall.games.arena.simulated import ArenaPlayer
from tickhall.games.dynablaster.simulated import DynablasterPlayer
from tickhall.load.nodes import MOVE_WITHIN_S, Nodes
from tickhall.load.player import NO_ANSWER, PATIENCE_S
from tickhall.load.timing import Beat

_TRY_AGAIN_AFTER_S = 0.5
_GAP_S = 1.0  # No game moves to another node in less, but for a drain, which loses no play.


class RoamingDynablasterPlayer(DynablasterPlayer):
    """Comes back for its seat through the next node, whenever it loses the game."""

    def __init__(self, nodes: Nodes, game_id: str, **options: Any) -> None:
        super().__init__(f"{PATH}?game={game_id}", **options)
        self._nodes, self._resource = nodes, self._url
        self._heard_at = self._played_at = trio.current_time()

    async def play(self) -> None:
        while trio.current_time() < self._played_at + MOVE_WITHIN_S:
            node = self._nodes.in_turn()[0]
            self._url = "ws" + node.removeprefix("http").rstrip("/") + self._resource
            self._over = False
            self._heard_at = began = trio.current_time()
            await super().play()
            if self._heard_at == began:
                self._nodes.failed(node)
            self._sent_commands.write_off()
            self._beat = Beat(self._beat.interval)
            await trio.sleep(_TRY_AGAIN_AFTER_S * (0.5 + self.random.random()))

    def _read(self, message: str | bytes, now: float) -> None:
        self._heard_at = trio.current_time()
        super()._read(message, now)

    def _take_turn(self, turn: float) -> str:
        """A frozen node closes nothing, so only silence shows it."""
        self._played_at = turn
        allowed = PATIENCE_S + 2 * (self._beat.interval + self._period)
        if turn > max(self._heard_at, self._deaf_until) + allowed:
            self._stop(NO_ANSWER)
        return super()._take_turn(turn)


class RoamingArenaPlayer(ArenaPlayer):
    """An adopted game goes on from what was stored, so it may play some ticks again."""

    _polled_at = 0.0

    def _review(self, request: dict[str, Any], tick: int, outcome: str, now: float) -> None:
        gap, self._polled_at = now - self._polled_at, now
        if tick <= self.tick:
            self._fail("ticks were played again")
        if tick <= self.tick or gap > self._beat.interval + _GAP_S:
            self._last, self.tick = None, min(self.tick, tick - 1)
        super()._review(request, tick, outcome, now)
