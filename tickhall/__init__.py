"""Tickhall: a self-hosted, actor-based server for thousands of games at once.

What is exported here is the whole of the public Python interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tickhall.version import VERSION

if TYPE_CHECKING:
    from tickhall.simulated.arena import ArenaPlayer
    from tickhall.simulated.bot_host import open_bot_host
    from tickhall.simulated.dynablaster import DynablasterPlayer
    from tickhall.simulated.nuggets import NuggetsPlayer
    from tickhall.simulated.recorder import Recorder

__all__ = ["ArenaPlayer", "DynablasterPlayer", "NuggetsPlayer", "Recorder", "open_bot_host"]
__version__ = VERSION
_MODULES = {
    "ArenaPlayer": "arena",
    "DynablasterPlayer": "dynablaster",
    "NuggetsPlayer": "nuggets",
    "Recorder": "recorder",
    "open_bot_host": "bot_host",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, since every command starts by importing this package."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"tickhall.simulated.{_MODULES[name]}"), name)
