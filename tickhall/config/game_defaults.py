"""Each game's defaults on one server: its own, with the operator's changes.

The server's setting `map` is older than plug-ins, and stands for `nuggets.map`.
"""

from pathlib import Path

from tickhall.config.fields import ServerSettings
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_map
from worlds.contract.settings import BadSetting, Settings, with_changes
from worlds.nuggets.terrain import RANDOM, shipped_maps

_MAP = "nuggets", "map"
MAP_SETTING = ".".join(_MAP)


def is_map_name(text: str) -> bool:
    return text == RANDOM or text in shipped_maps()


def checked_defaults(plugin: GamePlugin, settings: ServerSettings) -> Settings:
    """Raises `CommandError` unless games can be made with them."""
    changes = dict(settings.games.get(plugin.name, {}))
    if settings.map is not None and plugin.name == _MAP[0]:
        named = is_map_name(settings.map) and not Path(settings.map).is_file()
        changes["map"] = settings.map if named else read_map(Path(settings.map))
    try:
        defaults = with_changes(plugin.defaults, changes)
        for own in ({}, *(house.settings for house in plugin.extras.house_games)):
            plugin.versions.newest.create(with_changes(defaults, own), seed=0).save()
    except BadSetting as error:
        from_file = (plugin.name, error.field) == _MAP and settings.map
        source = from_file or f"{plugin.name}.{error.field}"
        raise CommandError(f"{source}: {error.reason}") from None
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        raise CommandError(f"the plug-in {plugin.name} cannot make a game: {fault}") from None
    return defaults
