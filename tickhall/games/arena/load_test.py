"""Load-tests the arena with bots that the generator hosts."""

import random
from functools import partial
from typing import Any

import trio

from protocols.arena.codec import read_action
from protocols.wires.polling.outcome import BadReply
from tickhall.games.arena.simulated import ArenaPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.nodes import LEAST_MOVE_S
from tickhall.load.plan import Behaviour
from tickhall.load.player import NOT_POLLED, PATIENCE_S
from tickhall.load.player_classes import PlayerClasses
from tickhall.load.runner import GameRunner
from tickhall.load.waits import Wait
from tickhall.plugin import GamePlugin

_USUAL_TICK_MS = 500
_MATCH_TICKS = (200, 400)  # Uneven, so that matches which start together do not end together.


class ArenaLoadTest(LoadTest):
    hosts_bots = True

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        self._tick_ms = behaviour.tick_ms or _USUAL_TICK_MS
        self.tick_s = self._tick_ms / 1000
        self._classes = PlayerClasses(behaviour.player_classes, ArenaPlayer, _is_reply)
        self._classes.try_out(tick_ms=self._tick_ms)

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        tick_ms, ticks = self._tick_ms, chance.randint(*_MATCH_TICKS)
        variant = _FailoverPlayer if runner.games_may_move else None
        players = [
            self._classes.pick(chance, variant)(tick_ms=tick_ms, **runner.player_options(chance))
            for _ in range(self.players)
        ]

        def wait_of(player: ArenaPlayer) -> Wait | None:
            # Bots are not told of the end, and may be dead just before it.
            return player._wait() if players and player.tick < ticks - 3 else None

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
                    for player in players:
                        runner.recorder.waits.give_up(wait_of(player), trio.current_time())
                    players.clear()
                    return

        urls = [runner.bots.add(player) for player in players]
        body = {
            "settings": {"tick_ms": tick_ms, "ticks": ticks, "pace": "clock", "min_players": 1},
            "bots": [{"name": "simulated", "url": url} for url in urls],
        }
        try:
            with runner.recorder.waits.including(*(partial(wait_of, one) for one in players)):
                return await runner.run_game(self.kind, chance, body, follow)
        finally:
            for url in urls:
                runner.bots.remove(url)


def _is_reply(reply: str) -> bool:
    try:
        read_action(reply.encode())
    except (BadReply, UnicodeError):
        return False
    return True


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
