"""The stock load test for a game with no stock wire: the server's own bots play it."""

import math
import random
from contextlib import suppress

import trio

from actors.runtime.kind import BUILT_IN
from protocols.api.games import LARGEST_PAGE
from tickhall.client.api import ApiError
from tickhall.load.plan import Behaviour, CannotRun, Criterion
from tickhall.load.player import PATIENCE_S
from tickhall.load.runner import GameRunner
from tickhall.load.service import Json, Service
from tickhall.load.stock.base import StockLoadTest
from tickhall.load.waits import Wait
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError

_LOOK_EVERY_S = 0.5


class BuiltInLoadTest(StockLoadTest):
    """Each look that finds a game further on counts as a message, and each tick as an action."""

    criterion = Criterion.SERVER_LATENESS

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        if not plugin.bots or plugin.extras.seats_own_bots:
            raise CommandError(
                f"simulated players cannot play {plugin.name}: its plug-in needs a JsonSocket, "
                "an HttpPoll or a builtin bot"
            )
        if behaviour.player_classes:
            raise CannotRun(f"{plugin.name} has no wire for a player_class to play on")
        super().__init__(plugin, behaviour)
        self._period_s = self.pace_the_bots()
        self._ticks: dict[str, int] = {}  # Of live games, by id.
        self._ticks_at = -math.inf  # When the server gave them.
        self._listed_at, self._listing = -math.inf, trio.Lock()

    @property
    def sockets(self) -> int:
        return 0

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        async def play(game: Json) -> bool:
            has_started = await self.add_bots_until_it_starts(runner, game, lambda: BUILT_IN)
            return has_started and await self._follow(runner, game["id"])

        return await runner.run_game(self.kind, chance, self.order([BUILT_IN] * self.players), play)

    async def _follow(self, runner: GameRunner, game_id: str) -> bool:
        recorder, seen, moved_at = runner.recorder, 0, trio.current_time()

        def wait() -> Wait:
            return Wait(self.kind, moved_at + 2 * _LOOK_EVERY_S)  # It may have moved unseen.

        with recorder.waits.including(wait):
            while True:
                await trio.sleep(_LOOK_EVERY_S)
                tick = (await self._live_ticks(runner.service)).get(game_id)
                if tick is None and await runner.has_ended(game_id):
                    recorder.count(f"{self.kind}.messages")
                    return True
                if tick is not None and tick != seen:
                    played = max(0, tick - seen)
                    recorder.count(f"{self.kind}.messages")
                    recorder.count(f"{self.kind}.actions", played)
                    recorder.waits.end_given_up(self.kind, self._ticks_at)
                    # Looks are too rare to show a gap, so it is the time that no tick accounts for.
                    recorder.silence(self.kind, self._ticks_at - moved_at - played * self._period_s)
                    seen, moved_at = tick, self._ticks_at
                is_stuck = trio.current_time() > moved_at + PATIENCE_S + 2 * self._period_s
                if is_stuck and not runner.may_yet_move(moved_at):
                    runner.count_error(self.kind, "the game does not go on")
                    recorder.waits.give_up(wait(), trio.current_time())
                    return False

    async def _live_ticks(self, service: Service) -> dict[str, int]:
        """All games share one list, since a call for each would be a load in itself."""
        async with self._listing:
            if trio.current_time() >= self._listed_at + _LOOK_EVERY_S:
                with suppress(ApiError):
                    self._ticks = await self._list(service)
                    self._ticks_at = trio.current_time()
                self._listed_at = trio.current_time()
        return self._ticks

    async def _list(self, service: Service) -> dict[str, int]:
        ticks: dict[str, int] = {}
        query: Json = {"game": self.kind, "state": "live", "limit": LARGEST_PAGE}
        while True:
            page = await service.call("GET", "games", params=query)
            ticks |= {game["id"]: game["tick"] for game in page["games"]}
            if not page["next"]:
                return ticks
            query["cursor"] = page["next"]
