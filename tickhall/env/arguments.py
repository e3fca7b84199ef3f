"""Checks what `parallel_env` and `reset` are given. Each raises `ValueError`, and names it."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from tickhall.config.plugins import find_plugin
from tickhall.env.rendering import RENDER_MODES
from tickhall.offline.game import check_built_in
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from worlds.contract.settings import BadSetting

_MOST_AGENTS = 1000


def plugin_of(game: str | GamePlugin) -> GamePlugin:
    if not isinstance(game, str | GamePlugin):
        raise ValueError(f"expected the name of a game or a tickhall.GamePlugin, not {game!r}")
    try:
        plugin = find_plugin(game) if isinstance(game, str) else game
    except CommandError as error:
        raise ValueError(str(error)) from None
    if not (plugin.encoding or plugin.extras.encoder):
        raise ValueError(f"{plugin.name} has no environment, since its plug-in has no `encoding`")
    return plugin


def _is_whole(value: Any, least: int, most: int) -> bool:
    is_number = isinstance(value, Integral) and not isinstance(value, bool)
    return is_number and least <= int(value) <= most


def check_arguments(
    plugin: GamePlugin, agents: Any, opponents: Any, max_cycles: Any, render_mode: Any
) -> None:
    if not _is_whole(agents, 1, _MOST_AGENTS):
        raise BadSetting("agents", f"expected a number from 1 to {_MOST_AGENTS}, not {agents!r}")
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        raise BadSetting("opponents", f'expected a list such as ["builtin"], not {opponents!r}')
    for name in opponents:
        check_built_in(plugin, name, "opponents")
    if not (max_cycles is None or _is_whole(max_cycles, 1, 1 << 63)):
        raise BadSetting("max_cycles", f"expected a whole number above 0, not {max_cycles!r}")
    if render_mode not in (None, *RENDER_MODES):
        raise BadSetting("render_mode", f"expected one of {RENDER_MODES}, not {render_mode!r}")
    if render_mode and plugin.draw is None:
        raise BadSetting("render_mode", f"the plug-in {plugin.name} has no `draw`")


def read_changes(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A sweep over settings often takes them from an array."""
    if "seed" in settings:
        raise BadSetting("seed", "it is not a setting; give it to reset()")
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in settings.items()
    }


def read_seed(seed: Any) -> int:
    if not _is_whole(seed, -(1 << 63), (1 << 63) - 1):
        raise BadSetting("seed", f"expected a whole number from -2**63 to 2**63 - 1, not {seed!r}")
    return int(seed)
