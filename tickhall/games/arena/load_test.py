"""Load-tests the arena with bots that the generator hosts."""

import random
from typing import Any

import trio

from tickhall.games.arena.simulated import ArenaPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.nodes import LEAST_MOVE_S
from tickhall.load.player import NOT_POLLED, PATIENCE_S
from tickhall.load.runner import GameRunner

_USUAL_TICK_MS = 500
_MATCH_TICKS = (200, 400)  # Uneven, so that matches which start together do not end together.


class ArenaLoadTest(LoadTest):
    hosts_bots = True

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        tick_ms, ticks = self.behaviour.tick_ms or _USUAL_TICK_MS, chance.randint(*_MATCH_TICKS)
        seat = _FailoverPlayer if runner.games_may_move else ArenaPlayer
        players = [
            seat(tick_ms=tick_ms, **runner.player_options(chance)) for _ in range(self.players)
        ]

        async def follow(_: dict[str, Any]) -> None:
            seen, polled_at = -1, trio.current_time()
            # All may be dead in the last tick, and so not be polled.
            while (left := ticks - 2 - seen) > 0:
                await trio.sleep(min(left * tick_ms / 1000, PATIENCE_S) + 2 * tick_ms / 1000)
                earlier, seen = seen, max(player.tick for player in players)
                if seen != earlier:
                    polled_at = trio.current_time()
                    continue
                runner.count_error(self.kind, NOT_POLLED)
                if not runner.may_yet_move(polled_at):
                    return

        urls = [runner.bots.add(player) for player in players]
        body = {
            "settings": {"tick_ms": tick_ms, "ticks": ticks, "pace": "clock", "min_players": 1},
            "bots": [{"name": "simulated", "url": url} for url in urls],
        }
        try:
            return await runner.run_game(self.kind, chance, body, follow)
        finally:
            for url in urls:
                runner.bots.remove(url)


class _FailoverPlayer(ArenaPlayer):
    """A game that moves to another node goes on from the store, so it may play some ticks again."""

    _polled_at = 0.0

    def _review(self, request: dict[str, Any], tick: int, outcome: str, now: float) -> None:
        gap, self._polled_at = now - self._polled_at, now
        if tick <= self.tick:
            self._fail("ticks were played again")
        if tick <= self.tick or gap > self._beat.interval + LEAST_MOVE_S:
            self._last, self.tick = None, min(self.tick, tick - 1)
        super()._review(request, tick, outcome, now)
