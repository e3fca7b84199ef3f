"""Tickhall: a self-hosted, actor-based server for thousands of games at once.

What is exported here is the whole of the public Python interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tickhall.version import VERSION

if TYPE_CHECKING:
    from tickhall.games.arena.bot_host import open_bot_host
    from tickhall.games.arena.simulated import ArenaPlayer
    from tickhall.games.dynablaster.simulated import DynablasterPlayer
    from tickhall.games.nuggets.simulated import NuggetsPlayer
    from tickhall.load.recorder import Recorder

__all__ = ["ArenaPlayer", "DynablasterPlayer", "NuggetsPlayer", "Recorder", "open_bot_host"]
__version__ = VERSION
_MODULES = {
    "ArenaPlayer": "tickhall.games.arena.simulated",
    "DynablasterPlayer": "tickhall.games.dynablaster.simulated",
    "NuggetsPlayer": "tickhall.games.nuggets.simulated",
    "Recorder": "tickhall.load.recorder",
    "open_bot_host": "tickhall.games.arena.bot_host",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, since every command starts by importing this package."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
