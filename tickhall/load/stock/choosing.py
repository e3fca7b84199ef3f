"""Reads a game's views, and chooses its simulated players' actions. No I/O."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from actors.runtime.kind import BUILT_IN, MakeBot
from tickhall.load.plan import CannotRun
from tickhall.load.player import CANNOT_CHOOSE, Violation
from tickhall.load.player_classes import USUAL, describe, find_class
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from worlds.contract.scene import Scene
from worlds.contract.world import Bot, Seat, World


class CannotChoose(Exception):
    """The plug-in's bot, or its `draw`, has raised."""


class Strategy:
    """How all players of one kind of game read views, and what they choose with."""

    def __init__(self, plugin: GamePlugin, settings: Any, classes: Mapping[str, float]) -> None:
        """Raises `CommandError` if the plug-in gives them nothing to choose with."""
        rules, self.settings, self.draw = plugin.versions.newest, settings, plugin.draw
        # A bot that decides from `observe` needs more than a client is sent.
        self.make_bot = plugin.bots.get(BUILT_IN) if rules.observe is World.observe else None
        self._weights = list(classes.values())
        self._classes = [None if name == USUAL else _find_bot(name) for name in classes]
        if self.make_bot is None and self.draw is None and not all(self._classes or [None]):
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

    def pick_class(self, chance: random.Random) -> MakeBot | None:
        """One of the user's own, unless it is the turn of the usual player."""
        return chance.choices(self._classes, self._weights)[0] if self._classes else None

    def read_view(self, view: msgspec.Raw) -> Any:
        try:
            return self._decode(view)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Violation(f"a view does not fit view_type: {error}") from None


def _find_bot(reference: str) -> MakeBot:
    if not callable(getattr(found := find_class(reference), "decide", None)):
        raise CannotRun(f"player_class {reference}: it needs decide(view), as a built-in bot has")
    return found


class Chooser:
    """Chooses for every seat of one game."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._bots: dict[Seat, Bot] = {}
        self._classes: dict[Seat, MakeBot | None] = {}

    def choose(
        self, seat: Seat, view: Any, scene: Scene | None, chance: random.Random
    ) -> list[bytes]:
        """Actions as JSON. With none, the seat passes. Raises `CannotChoose`."""
        try:
            if seat not in self._classes:
                self._classes[seat] = self._strategy.pick_class(chance)
            # A scene comes with a view only if the view cannot be trusted to the plug-in's bot.
            if make := self._classes[seat] or (None if scene else self._strategy.make_bot):
                actions = self._ask_the_bot(make, seat, view, chance)
            else:
                actions = self._press_a_control(view, scene, chance)
            return [msgspec.json.encode(action) for action in actions]
        except Exception as error:
            raise CannotChoose(f"{CANNOT_CHOOSE}: {describe(error)}") from None

    def _ask_the_bot(
        self, make: MakeBot, seat: Seat, view: Any, chance: random.Random
    ) -> Sequence[Any]:
        if seat not in self._bots:
            self._bots[seat] = make(seat, chance.getrandbits(32), self._strategy.settings)
        return self._bots[seat].decide(view)

    def _press_a_control(
        self, view: Any, scene: Scene | None, chance: random.Random
    ) -> Sequence[Any]:
        if scene is None and self._strategy.draw is not None:
            scene = self._strategy.draw(view)
        return [chance.choice(scene.controls).action] if scene and scene.controls else []
