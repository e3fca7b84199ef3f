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

CANNOT_CHOOSE = "no player can choose an action"


class CannotChoose(Exception):
    """The plug-in's bot, or its `draw`, has raised for every seat and for a while."""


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
        # Without its type a view is read as plain JSON, which `draw` may not take.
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
    """Chooses for every seat of one game.

    A client cannot tell whose turn it is, and a bot that is asked out of turn may raise. So that
    is a fault only once no seat has had an action for `patience_s`.
    """

    def __init__(self, strategy: Strategy, patience_s: float) -> None:
        self._strategy, self._patience_s = strategy, patience_s
        self._bots: dict[Seat, Bot] = {}
        self._failing_since: float | None = None

    def choose(
        self, seat: Seat, view: Any, scene: Scene | None, chance: random.Random, now: float
    ) -> list[bytes]:
        """Actions as JSON. With none, the seat passes. Raises `CannotChoose`."""
        fault = None
        for way in (self._ask_the_bot, self._press_a_control):
            try:
                if (actions := way(seat, view, scene, chance)) is not None:
                    encoded = [msgspec.json.encode(action) for action in actions]
                    self._failing_since = None if encoded else self._failing_since
                    return encoded
            except Exception as error:
                fault = fault or f"{type(error).__name__}: {error}"[:100]
        if fault is not None:
            if self._failing_since is None:
                self._failing_since = now
            elif now > self._failing_since + self._patience_s:
                self._failing_since = None
                raise CannotChoose(f"{CANNOT_CHOOSE}: {fault}")
        return []

    def _ask_the_bot(
        self, seat: Seat, view: Any, _: Scene | None, chance: random.Random
    ) -> Sequence[Any] | None:
        if (make := self._strategy.make_bot) is None:
            return None
        if seat not in self._bots:
            self._bots[seat] = make(seat, chance.getrandbits(32), self._strategy.settings)
        return self._bots[seat].decide(view)

    def _press_a_control(
        self, _: Seat, view: Any, scene: Scene | None, chance: random.Random
    ) -> Sequence[Any] | None:
        if scene is None and self._strategy.draw is not None:
            scene = self._strategy.draw(view)
        return [chance.choice(scene.controls).action] if scene and scene.controls else None
