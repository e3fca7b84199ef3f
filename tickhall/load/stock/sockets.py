"""The stock load test for a game with a `JsonSocket`."""

import random

import trio

from tickhall.load.load_test import MOST_PLAYERS, LoadTest
from tickhall.load.plan import Behaviour, Criterion
from tickhall.load.player import CANNOT_CHOOSE
from tickhall.load.runner import GameRunner
from tickhall.load.service import Json
from tickhall.load.stock.base import NAME, NOT_STARTED, StockLoadTest
from tickhall.load.stock.choosing import Chooser, Strategy
from tickhall.load.stock.socket_player import NO_MOVE, SocketGame, SocketPlayer
from tickhall.plugin import GamePlugin


class SocketLoadTest(StockLoadTest):
    schemes = ("ws", "wss")

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        self._strategy = Strategy(plugin, self.settings, behaviour.player_classes)
        self.criterion = Criterion.LATENCY if self.tick_s is None else Criterion.LATENESS

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        async def play(created: Json) -> bool:
            return await self._play(runner, chance, created["id"], None)

        return await runner.run_game(self.kind, chance, {"settings": self.changes}, play)

    async def play_at(self, address: str, runner: GameRunner, chance: random.Random) -> bool:
        return await self._play(runner, chance, "new", address)

    async def _play(
        self, runner: GameRunner, chance: random.Random, game_id: str, address: str | None
    ) -> bool:
        period_s, chooser = 1 / self.behaviour.actions_per_second, Chooser(self._strategy)
        game = SocketGame(
            self.kind, game_id, self.tick_s, period_s, self._strategy, chooser, address
        )
        async with trio.open_nursery() as nursery:
            if not await self._seat_players(runner, game, chance, nursery):
                nursery.cancel_scope.cancel()
        return game.has_finished

    async def _seat_players(
        self, runner: GameRunner, game: SocketGame, chance: random.Random, nursery: trio.Nursery
    ) -> bool:
        """One by one, until there are enough or the game is full. False if it has not started."""
        why: str | None = f"it waits with {MOST_PLAYERS} players"
        for number in range(1, MOST_PLAYERS + 1):
            player = SocketPlayer(runner, game, f"{NAME} {number}", **runner.player_options(chance))
            nursery.start_soon(player.play)
            await player.has_tried.wait()
            if not player.seat:
                why = player.refusal  # Any other failure has been counted.
                break
            if game.has_started and number >= self.players:
                break
        if why and not game.has_started:
            runner.count_error(self.kind, f"{NOT_STARTED}: {why}")
        return game.has_started

    def advice(self, cause: str) -> str:
        if any(words in cause for words in (CANNOT_CHOOSE, NO_MOVE)):
            return "Check the plug-in's builtin bot, or the controls of its scenes."
        if "cannot connect" in cause:
            return LoadTest.advice(self, cause)
        return super().advice(cause)
