"""Tickhall: a self-hosted, actor-based server for thousands of games at once.

What is exported here, and `tickhall.testing`, are the whole of the public Python interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tickhall.version import VERSION

if TYPE_CHECKING:
    from actors.runtime.cadence import OnClock, OnInput, OnReplies
    from protocols.wires.http_poll import HttpPoll
    from protocols.wires.json_socket import JsonSocket
    from tickhall.conformance.check import Check, CheckScene, Rule
    from tickhall.conformance.program import ClientProgram
    from tickhall.conformance.terminal import ClientTerminal
    from tickhall.env.opening import parallel_env
    from tickhall.games.arena.simulated import ArenaPlayer
    from tickhall.games.dynablaster.simulated import DynablasterPlayer
    from tickhall.games.nuggets.simulated import NuggetsPlayer
    from tickhall.load.bot_host import open_bot_host
    from tickhall.load.recorder import Recorder
    from tickhall.plugin import GamePlugin
    from worlds.contract.encoding import Encoding
    from worlds.contract.rng import Rng
    from worlds.contract.scene import Control, Label, Scene, Sprite, Tile
    from worlds.contract.settings import BadSetting, Settings
    from worlds.contract.world import Refused, Role, Standing, State, World

__all__ = [
    "ArenaPlayer",
    "BadSetting",
    "Check",
    "CheckScene",
    "ClientProgram",
    "ClientTerminal",
    "Control",
    "DynablasterPlayer",
    "Encoding",
    "GamePlugin",
    "HttpPoll",
    "JsonSocket",
    "Label",
    "NuggetsPlayer",
    "OnClock",
    "OnInput",
    "OnReplies",
    "Recorder",
    "Refused",
    "Rng",
    "Role",
    "Rule",
    "Scene",
    "Settings",
    "Sprite",
    "Standing",
    "State",
    "Tile",
    "World",
    "open_bot_host",
    "parallel_env",
]
__version__ = VERSION
_EXPORTS = {
    "actors.runtime.cadence": ("OnClock", "OnInput", "OnReplies"),
    "protocols.wires.http_poll": ("HttpPoll",),
    "protocols.wires.json_socket": ("JsonSocket",),
    "tickhall.conformance.check": ("Check", "CheckScene", "Rule"),
    "tickhall.conformance.program": ("ClientProgram",),
    "tickhall.conformance.terminal": ("ClientTerminal",),
    "tickhall.env.opening": ("parallel_env",),
    "tickhall.load.bot_host": ("open_bot_host",),
    "tickhall.games.arena.simulated": ("ArenaPlayer",),
    "tickhall.games.dynablaster.simulated": ("DynablasterPlayer",),
    "tickhall.games.nuggets.simulated": ("NuggetsPlayer",),
    "tickhall.load.recorder": ("Recorder",),
    "tickhall.plugin": ("GamePlugin",),
    "worlds.contract.encoding": ("Encoding",),
    "worlds.contract.rng": ("Rng",),
    "worlds.contract.scene": ("Control", "Label", "Scene", "Sprite", "Tile"),
    "worlds.contract.settings": ("BadSetting", "Settings"),
    "worlds.contract.world": ("Refused", "Role", "Standing", "State", "World"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, since every command starts by importing this package."""
        if name == "testing":
            return import_module("tickhall.testing")
        for module, names in _EXPORTS.items():
            if name in names:
                # Kept, since a game's rules look up such names in every tick.
                return globals().setdefault(name, getattr(import_module(module), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
