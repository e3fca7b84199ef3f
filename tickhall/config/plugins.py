"""Finds the games that are installed."""

from functools import cache
from importlib import invalidate_caches
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from tickhall.config.fields import reserved_names
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError, warn
from worlds.contract.settings import unknown_name

GROUP = "tickhall.games"


class _Found(NamedTuple):
    plugins: dict[str, GamePlugin]
    faults: list[str]


def installed_plugins() -> dict[str, GamePlugin]:
    """By name. Raises `CommandError` if any cannot be used."""
    if (found := _find_all()).faults:
        raise CommandError("; ".join(found.faults))
    return found.plugins


def working_plugins() -> dict[str, GamePlugin]:
    """For a command that can do without the broken ones. It warns of them."""
    for fault in (found := _find_all()).faults:
        warn(fault)
    return found.plugins


def find_plugin(name: str) -> GamePlugin:
    """Raises `CommandError`. Another plug-in's fault is no reason to."""
    if name not in (plugins := _find_all().plugins):
        advice = unknown_name(name, installed_plugins()).partition("; ")[2]
        raise CommandError(f"no plug-in for the game {name} is installed; {advice}")
    return plugins[name]


def competition_games() -> dict[str, GamePlugin]:
    """Those that have a ladder and tournaments, by name."""
    return {name: one for name, one in _find_all().plugins.items() if one.has_competitions}


def default_competition_game() -> GamePlugin:
    """The one that is meant where a route or a command names none."""
    for plugin in _find_all().plugins.values():
        if plugin.extras.competitions is not None:
            return plugin
    raise CommandError("Tickhall's own games are not installed; install the package again")


def look_for_plugins_again() -> None:
    invalidate_caches()
    _find_all.cache_clear()


@cache
def _find_all() -> _Found:
    found, sources = _Found({}, []), dict.fromkeys(reserved_names(), "the server itself")
    # Ours first, so that the newcomer is the one to be named in a clash.
    for entry in sorted(entry_points(group=GROUP), key=lambda one: _package(one) != "tickhall"):
        source = f"the plug-in {entry.name} ({entry.value}, of the package {_package(entry)})"
        try:
            plugin = entry.load()
        except (Exception, SystemExit) as error:
            found.faults.append(f"{source} cannot be loaded: {type(error).__name__}: {error}")
            continue
        if not isinstance(plugin, GamePlugin):
            found.faults.append(f"{source} is not a tickhall.GamePlugin")
        elif holder := sources.get(spelling := plugin.name.replace("-", "_")):
            found.faults.append(f"{source} takes the name {plugin.name}, which {holder} uses")
        else:
            found.plugins[plugin.name], sources[spelling] = plugin, source
    return found


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else "unknown"
