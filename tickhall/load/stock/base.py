"""What the stock load tests work out from a plug-in: its settings, its pace and its seats."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from actors.runtime.cadence import OnReplies
from tickhall.client.api import ApiError
from tickhall.load.load_test import MOST_PLAYERS, LoadTest
from tickhall.load.plan import Behaviour, CannotRun
from tickhall.load.runner import GameRunner
from tickhall.load.service import Json
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from worlds.contract.settings import BadSetting, with_changes
from worlds.contract.world import Refused, Role

NAME = "simulated"
NOT_STARTED = "the game does not start"
_BOT_STEP_MS = 250  # What `OnInput` takes for a game with no such setting.


class StockLoadTest(LoadTest):
    usual_players = 1

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        self.plugin, self.rules = plugin, plugin.versions.newest
        self.settings: Any = plugin.defaults
        self.changes: Json = {}  # To the server's defaults.
        if "tick_ms" in plugin.cadence.needs:
            self._set_the_clock()
        try:
            self._make_room()
            self.players = self._players_that_suit()
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            raise CommandError(f"the plug-in {self.kind} cannot make a game: {fault}") from None

    def _set_the_clock(self) -> None:
        try:
            self._change("tick_ms", self.behaviour.tick_ms or self.settings.tick_ms)
        except BadSetting as error:
            raise CannotRun(f"--tick-ms does not suit {self.kind}: {error.reason}") from None
        if hasattr(self.settings, "pace") and issubclass(self.plugin.cadence, OnReplies):
            with suppress(BadSetting):  # A tick that comes early has no beat to be timed against.
                self._change("pace", "clock")
        if not self.plugin.cadence(self.settings).wakes_on_input:
            self.tick_s = self.settings.tick_ms / 1000

    def _change(self, name: str, value: object) -> None:
        self.settings = with_changes(self.settings, {name: value})
        self.changes[name] = value

    def pace_the_bots(self) -> float:
        """Has them asked at --rate, if the game allows it. Returns the seconds between two asks."""
        if "tick_ms" in self.changes:
            self.bot_step_s = float(self.settings.tick_ms / 1000)
            return self.bot_step_s
        with suppress(BadSetting):
            self._change("bot_step_ms", round(1000 / self.behaviour.actions_per_second))
        self.bot_step_s = float(getattr(self.settings, "bot_step_ms", _BOT_STEP_MS) / 1000)
        return self.bot_step_s

    def _make_room(self) -> None:
        """Rules may set themselves up for the players that they expect, and then take no more."""
        if self.behaviour.players is None:
            return
        usual, roomy = (
            to_builtins(asdict(self.rules.create(self.settings, 0, players).state.settings))
            for players in (0, self.players)
        )
        changes = {name: value for name, value in roomy.items() if value != usual[name]}
        self.settings, self.changes = with_changes(self.settings, changes), self.changes | changes

    def _players_that_suit(self) -> int:
        """Enough to start, and no more than fit. Any more that a server needs are seated later."""
        world, seats = self.rules.create(self.settings, 0), 0
        with suppress(Refused):
            while seats < self.players or not (world.ready or seats == MOST_PLAYERS):
                world.join(f"{NAME} {seats + 1}", Role.PLAYER)
                seats += 1
        return seats if seats and world.ready else 1

    def order(self, urls: list[str]) -> Json:
        """The request for a game with these bots."""
        bots = [{"name": f"{NAME} {number}", "url": url} for number, url in enumerate(urls, 1)]
        return {"settings": self.changes, "bots": bots}

    async def add_bots_until_it_starts(
        self, runner: GameRunner, game: Json, new_url: Callable[[], str]
    ) -> bool:
        why = f"it waits with {MOST_PLAYERS} players"
        try:
            while game["state"] == "waiting" and len(game["players"]) < MOST_PLAYERS:
                bot = {"name": f"{NAME} {len(game['players']) + 1}", "url": new_url()}
                async with runner.service.turns:
                    game = await runner.service.call("POST", "games", game["id"], "bots", json=bot)
        except ApiError as error:
            why = error.brief
        if waits := game["state"] == "waiting":
            runner.count_error(self.kind, f"{NOT_STARTED}: {why}")
        return not waits

    def advice(self, cause: str) -> str:
        return "Check that the server has the same release of the plug-in, and see its log."
