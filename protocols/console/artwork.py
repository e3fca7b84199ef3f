"""How one kind of game is shown: in the console, in a terminal, and in an exported replay."""

from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import msgspec
from msgspec.structs import replace

from actors.runtime.kind import PollTally
from actors.storage.formats import GameState
from protocols.console.frames import Frame, FramePlayer, Polls, Scenery
from worlds.contract.scene import Scene
from worlds.contract.world import AnyWorld, Role, Seat

WorldT = TypeVar("WorldT", bound=AnyWorld)
_UNTIMED_TICK_MS = 500  # The pace of a replay whose ticks followed its players' actions.
_encode = msgspec.json.Encoder().encode


class Artwork(Generic[WorldT]):
    """It shows the scene that a plug-in draws from an onlooker's view.

    A game with artwork of its own overrides the methods that take a world, and has `scripts`.
    """

    scripts: ClassVar[Path | None] = None  # Its files for the console: see docs/artwork.md.
    players_see_all = False  # If so, a seat's key lets it watch live, even where nobody else may.

    def __init__(self, kind: str, draw: Callable[[Any], Scene] | None) -> None:
        self.kind, self._draw, self._is_replay = kind, draw, False

    def for_replays(self) -> Self:
        """Only for a game that has ended, since it may show what onlookers must not see."""
        artwork = copy(self)
        artwork._is_replay = True
        return artwork

    def _view(self, world: WorldT) -> Any:
        return world.replay_view() if self._is_replay else world.view(None)

    def scene(self, view: Any) -> Scene:
        return Scene() if self._draw is None else self._draw(view)

    def scenery(self, world: WorldT) -> bytes:
        return _encode(self.draw_scenery(world))

    def frame(self, world: WorldT, state: GameState, polls: Mapping[Seat, PollTally]) -> bytes:
        self.draw_frame(frame := Frame(world.state.tick, state, []), world, polls)
        return _encode(frame)

    def draw_scenery(self, world: WorldT) -> Scenery:
        return Scenery(self.kind, [], getattr(world.state.settings, "tick_ms", _UNTIMED_TICK_MS))

    def draw_frame(self, frame: Frame, world: WorldT, polls: Mapping[Seat, PollTally]) -> None:
        frame.scene, seats = replace(self.scene(self._view(world)), controls=()), world.seats()
        for one in world.standings():
            player = FramePlayer(one.id, one.name, one.score, None, seats.get(one.id) is Role.BOT)
            if not player.built_in and (tally := polls.get(one.id)):
                # Not what it said, which may be a hidden move.
                player.polls = Polls(tally.latest.outcome, tally.latest.ms, "", tally.misses)
            frame.players.append(player)

    def picture(self, world: WorldT) -> Scene | list[str]:
        """For a terminal: a scene, or rows of text."""
        return self.scene(self._view(world))

    def export_board(self, world: WorldT) -> Any:
        return self._view(world)

    def export_action(self, action: Any) -> Any:
        return action
