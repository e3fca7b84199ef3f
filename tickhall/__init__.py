"""Tickhall: a self-hosted, actor-based server for thousands of games at once.

What is exported here is the whole of the public Python interface.
"""

from tickhall.simulated.arena import ArenaPlayer
from tickhall.simulated.bot_host import open_bot_host
from tickhall.simulated.dynablaster import DynablasterPlayer
from tickhall.simulated.nuggets import NuggetsPlayer
from tickhall.simulated.recorder import Recorder
from tickhall.version import VERSION

__all__ = ["ArenaPlayer", "DynablasterPlayer", "NuggetsPlayer", "Recorder", "open_bot_host"]
__version__ = VERSION
