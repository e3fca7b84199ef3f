"""Reads a game's views, and chooses its simulated players' actions. No I/O."""

import random
from collections.abc import Sequence
from typing import Any

import msgspec

from actors.runtime.kind import BUILT_IN
from tickhall.load.player import Violation
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from worlds.contract.scene import Scene
from worlds.contract.world import Bot, Seat, World

CANNOT_CHOOSE = "a player cannot choose an action"


class CannotChoose(Exception):
    """The plug-in's bot, or its `draw`, has raised."""


class Strategy:
    """How all players of one kind of game read views, and what they choose with."""

    def __init__(self, plugin: GamePlugin, settings: Any) -> None:
        """Raises `CommandError` if the plug-in gives them nothing to choose with."""
        rules, self.settings, self.draw = plugin.versions.newest, settings, plugin.draw
        # A bot that decides from `observe` needs more than a client is sent.
        self.make_bot = plugin.bots.get(BUILT_IN) if rules.observe is World.observe else None
        if self.make_bot is None and self.draw is None:
            raise CommandError(
                f"simulated players cannot play {plugin.name}: its plug-in needs a builtin bot "
                "that decides from the view, or a `draw` whose scenes have controls"
            )
        # Without its type a view is read as plain JSON, which the bot and `draw` may not take.
        self.needs_scenes = self.draw is not None and rules.view_type is Any
        try:
            self._decode = msgspec.json.Decoder(rules.view_type).decode
        except TypeError as error:
            raise CommandError(f"the view_type of {plugin.name} cannot be read: {error}") from None

    def read_view(self, view: msgspec.Raw) -> Any:
        try:
            return self._decode(view)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Violation(f"a view does not fit view_type: {error}") from None


class Chooser:
    """Chooses for every seat of one game."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._bots: dict[Seat, Bot] = {}

    def choose(
        self, seat: Seat, view: Any, scene: Scene | None, chance: random.Random
    ) -> list[bytes]:
        """Actions as JSON. With none, the seat passes. Raises `CannotChoose`."""
        try:
            # A scene comes with a view only if the view cannot be trusted to the bot.
            if scene or (actions := self._ask_the_bot(seat, view, chance)) is None:
                actions = self._press_a_control(view, scene, chance)
            return [msgspec.json.encode(action) for action in actions]
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"[:100]
            raise CannotChoose(f"{CANNOT_CHOOSE}: {fault}") from None

    def _ask_the_bot(self, seat: Seat, view: Any, chance: random.Random) -> Sequence[Any] | None:
        if (make := self._strategy.make_bot) is None:
            return None
        if seat not in self._bots:
            self._bots[seat] = make(seat, chance.getrandbits(32), self._strategy.settings)
        return self._bots[seat].decide(view)

    def _press_a_control(
        self, view: Any, scene: Scene | None, chance: random.Random
    ) -> Sequence[Any]:
        if scene is None and self._strategy.draw is not None:
            scene = self._strategy.draw(view)
        return [chance.choice(scene.controls).action] if scene and scene.controls else []
