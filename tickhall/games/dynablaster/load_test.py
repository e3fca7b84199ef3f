"""Load-tests Dynablaster with simulated players on its WebSocket."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

import trio

from protocols.dynablaster.wire import PATH
from tickhall.games.dynablaster.simulated import DynablasterPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.nodes import MOVE_WITHIN_S, RECONNECT_AFTER_S, Nodes, websocket_url
from tickhall.load.player import NO_ANSWER, PATIENCE_S
from tickhall.load.runner import GameRunner
from tickhall.load.timing import Beat

_USUAL_TICK_MS = 250


class DynablasterLoadTest(LoadTest):
    usual_players, most_players = 1, 4

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        rate, tick_ms = self.behaviour.actions_per_second, self.behaviour.tick_ms or _USUAL_TICK_MS

        async def play(game: dict[str, Any]) -> None:
            seat: Callable[..., DynablasterPlayer]
            seat = partial(DynablasterPlayer, game["endpoints"]["websocket"])
            if runner.games_may_move:
                seat = partial(_FailoverPlayer, runner.service.nodes, game["id"])
            async with trio.open_nursery() as nursery:
                for _ in range(self.players):
                    options = runner.player_options(chance)
                    player = seat(actions_per_second=rate, tick_ms=tick_ms, **options)
                    nursery.start_soon(player.play)

        body = {"settings": {"tick_ms": tick_ms, "max_humans": self.most_players}}
        return await runner.run_game(self.kind, chance, body, play)


class _FailoverPlayer(DynablasterPlayer):
    """Comes back for its seat through the next node, whenever it loses the game."""

    def __init__(self, nodes: Nodes, game_id: str, **options: Any) -> None:
        super().__init__(f"{PATH}?game={game_id}", **options)
        self._nodes, self._resource = nodes, self._url
        self._heard_at = self._played_at = trio.current_time()

    async def play(self) -> None:
        while trio.current_time() < self._played_at + MOVE_WITHIN_S:
            node = self._nodes.in_turn()[0]
            self._url = websocket_url(node, self._resource)
            self._over = False
            self._heard_at = began = trio.current_time()
            await super().play()
            if self._heard_at == began:
                self._nodes.failed(node)
            self._sent_commands.write_off()
            self._beat = Beat(self._beat.interval)
            await trio.sleep(RECONNECT_AFTER_S * (0.5 + self.random.random()))

    def _read(self, message: bytes, now: float) -> None:
        self._heard_at = trio.current_time()
        super()._read(message, now)

    def _take_turn(self, turn: float) -> str:
        """A frozen node closes nothing, so only silence shows it."""
        self._played_at = turn
        allowed = PATIENCE_S + 2 * (self._beat.interval + self._period)
        if turn > max(self._heard_at, self._deaf_until) + allowed:
            self._stop(NO_ANSWER)
        return super()._take_turn(turn)
