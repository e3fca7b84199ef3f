"""All that the runtime knows of one kind of game. It is made from the game's plug-in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from actors.runtime.cadence import Cadence
from actors.storage.formats import GameState, PollRecord
from worlds.contract.rules import Rules
from worlds.contract.scene import Scene
from worlds.contract.settings import Settings, with_changes
from worlds.contract.world import AnyWorld, Bot, Seat

BUILT_IN = "builtin"  # In place of a bot's URL. Other built-in bots are `builtin:NAME`.
_MEDIUM = "builtin:medium"
MakeBot = Callable[[Seat, int, Any], Bot]  # From a seat, a seed and the game's settings.


class Entrant(Struct, frozen=True, omit_defaults=True):
    """A bot that an operator or a competition puts into a game."""

    name: str
    url: str
    stranger: bool = False  # If so, the admin did not choose the URL, and it is not trusted.


class Unavailable(Exception):
    """The server cannot take this game now. The message says why."""


class PollTally(Struct):
    """How one polled seat has been answering."""

    latest: PollRecord
    misses: int


def count_poll(tallies: dict[Seat, PollTally], poll: PollRecord) -> None:
    if (tally := tallies.get(poll.seat)) is None:
        tally = tallies[poll.seat] = PollTally(poll, 0)
    tally.latest = poll
    tally.misses += poll.outcome != "ok"


class Renderer(Protocol):
    """Draws a game. Only a world's owner can call the methods that take one."""

    @property
    def players_see_all(self) -> bool: ...

    def for_replays(self) -> "Renderer": ...

    def scene(self, view: Any) -> Scene: ...

    def scenery(self, world: AnyWorld) -> bytes: ...

    def frame(
        self, world: AnyWorld, state: GameState, polls: Mapping[Seat, PollTally]
    ) -> bytes: ...


@dataclass(kw_only=True)
class GameKind:
    """Only `defaults` and `room_settings` change, when the settings are reloaded."""

    name: str
    rules: Rules
    defaults: Settings
    cadence: Callable[[Any], Cadence]  # From a game's settings.
    renderer: Renderer
    bots: Mapping[str, MakeBot] = field(default_factory=dict)  # By what stands for their URL.
    has_quick_bots: bool = True  # If not, each must first show that it is.
    takes_entrants: bool = False
    seating_settings: Sequence[str] = ()
    # Changes to `defaults` for games with a waiting room. None undoes an operator's choice.
    room_settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def strengths(self) -> list[str]:
        """The built-in bots that a room may choose from. One with two names is listed once."""
        named = [name for name in self.bots if name != BUILT_IN]
        is_named = any(self.bots[name] is self.bots[BUILT_IN] for name in named)
        return named if is_named else list(self.bots)

    @property
    def usual_strength(self) -> str:
        """What a room offers first."""
        return _MEDIUM if _MEDIUM in self.bots else BUILT_IN

    def strength_of(self, bot: str) -> str | None:
        """Its name among the `strengths`. None if there are no bots."""
        make = self.bots.get(bot) or self.bots.get(BUILT_IN)
        return next((name for name in self.strengths if self.bots[name] is make), None)

    def is_standard(self, settings: Settings) -> bool:
        """Whether a game with these settings counts for ratings and personal bests."""
        seating = {name: getattr(settings, name) for name in self.seating_settings}
        return settings == replace(self.defaults, **seating) or settings == with_changes(
            self.defaults, {**self.room_settings, **seating}
        )
