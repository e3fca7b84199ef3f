"""The stock load test for a game with only an `HttpPoll`: bots that the generator hosts."""

import random
from functools import partial

import trio

from tickhall.load.plan import Behaviour, Criterion
from tickhall.load.player import NOT_POLLED, PATIENCE_S
from tickhall.load.runner import GameRunner
from tickhall.load.service import Json
from tickhall.load.stock.base import StockLoadTest
from tickhall.load.stock.choosing import Chooser, Strategy
from tickhall.load.stock.polled_bot import PolledBot, PolledGame
from tickhall.load.waits import Wait
from tickhall.plugin import GamePlugin

_LEAST_SILENCE_S = 0.2
_ASKING_S = 0.25  # For the API to say that a game has ended.


class PolledLoadTest(StockLoadTest):
    hosts_bots = True

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        self._period_s = self.pace_the_bots()
        self._strategy = Strategy(plugin, self.settings, behaviour.player_classes)
        self.criterion = Criterion.SERVER_LATENESS if self.tick_s is None else Criterion.LATENESS

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        chooser = Chooser(self._strategy)
        game = PolledGame(self.kind, self.tick_s, self._period_s, self._strategy, chooser)
        urls: list[str] = []

        def host_a_bot() -> str:
            urls.append(runner.bots.add(PolledBot(runner, game, **runner.player_options(chance))))
            return urls[-1]

        async def play(created: Json) -> bool:
            has_started = await self.add_bots_until_it_starts(runner, created, host_a_bot)
            return has_started and await self._follow(runner, game, created["id"])

        try:
            order = self.order([host_a_bot() for _ in range(self.players)])
            return await runner.run_game(self.kind, chance, order, play)
        finally:
            for url in urls:
                runner.bots.remove(url)

    async def _follow(self, runner: GameRunner, game: PolledGame, game_id: str) -> bool:
        """Bots are not told of the end, so it asks the API whenever the polls stop."""
        silence_s = max(_LEAST_SILENCE_S, 2 * self._period_s)
        began = excused_until = trio.current_time()

        def wait() -> Wait | None:
            since, tick_s = game.busy_until, self.tick_s
            if not since or trio.current_time() < since + 1.5 * silence_s + _ASKING_S:
                return None
            return Wait(self.kind, since, tick_s and since + tick_s, tick_s or 0)

        # Each bot misses the ticks, as each would have timed them.
        with runner.recorder.waits.including(*(partial(wait) for _ in range(self.players))):
            while True:
                await trio.sleep(silence_s / 2)
                now, heard_at = trio.current_time(), max(began, game.busy_until)
                if now < heard_at + silence_s:
                    continue
                if (has_ended := await runner.has_ended(game_id)) and game.busy_until:
                    return True
                if has_ended or now > max(heard_at, excused_until) + silence_s + PATIENCE_S:
                    runner.count_error(self.kind, NOT_POLLED)
                    excused_until = now
                    if has_ended or not runner.may_yet_move(heard_at):
                        for _ in range(self.players):
                            runner.recorder.waits.give_up(wait(), trio.current_time())
                        return False
