"""How a kind of game is described to the lobby."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from actors.runtime.cadence import Cadence
from actors.runtime.link import Link
from worlds.contract.settings import Settings
from worlds.contract.world import AnyWorld, Bot, Seat

if TYPE_CHECKING:
    from actors.runtime.handle import Game


class Entrant(Struct, frozen=True, omit_defaults=True):
    """A bot that an operator or a competition puts into a game."""

    name: str
    url: str
    stranger: bool = False  # If so, the admin did not choose the URL, and it is not trusted.


class Unavailable(Exception):
    """The server cannot take this game now. The message says why."""


class Wire:
    """One game's side of a protocol. This base has no way in."""

    udp_port: int | None = None
    websocket_path: str | None = None

    def add_bot(self, entrant: Entrant) -> Link:
        """Called only if the kind `takes_entrants`. Raises `BadSetting` for a bad URL."""
        raise NotImplementedError


Attach = Callable[["Game"], Wire]


@dataclass(frozen=True, kw_only=True)
class GameKind:
    name: str
    rules: type[AnyWorld]
    defaults: Settings
    cadence: Callable[[Any], Cadence]  # From a game's settings.
    attach: Attach  # For a recovered game it also seats `record.bindings`. It must not wait.
    bot: Callable[[Seat, int, Any], Bot] | None = None  # From a seat, a seed and the settings.
    takes_entrants: bool = False
