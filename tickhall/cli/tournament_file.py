"""Reads a tournament's TOML file. Paths in it are relative to its folder."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from protocols.competition.models import NewTournament
from tickhall.cli.entrant_list import Listed, read_entrant_list
from tickhall.config.plugins import competition_games, default_competition_game
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import from_home, read_map, read_toml
from worlds.contract.settings import BadSetting, read_settings


class TournamentFile(NamedTuple):
    path: Path
    order: dict[str, Any]  # For the API.
    listed: list[Listed]

    def explain(self, field: str, message: str) -> CommandError:
        """Points at the line of the list of entrants, if that is where the fault is."""
        if self.listed and (entrant := re.match(r"entrants\[(\d+)\]\.", field)):
            source = self.listed[int(entrant[1])].source
            return CommandError(f"{source}: {message.removeprefix(entrant[0])}")
        return CommandError(f"{self.path}: {message}")


def read_tournament(path: Path, game: str | None = None) -> TournamentFile:
    """A `game` stands in place of the file's."""
    if path.suffix.lower() in (".csv", ".tsv"):
        raise CommandError(f'{path}: name it in a TOML file, as entrants = "{path.name}"')
    order = _with_plain_keys(read_toml(path, "tournament file"))
    if not order:
        raise CommandError(f"{path}: it is empty; give at least a name")
    order.setdefault("name", path.stem[:50])
    if game is not None:
        order["game"] = game
    if isinstance(format := order.get("format"), str):
        order["format"] = re.sub(r"[\s-]+", "_", format.strip().lower())
    file = TournamentFile(path, order, _listed(order.get("entrants"), path))
    if file.listed:
        order["entrants"] = [{"name": one.name, "url": one.url} for one in file.listed]
    try:
        if isinstance(settings := order.get("settings", {}), dict):
            order["settings"] = _with_plain_keys(settings)
        if (plugin := _plugin(order.get("game"))) is not None:
            _check_settings(order, plugin, path)
        checked = read_settings(NewTournament, order)
    except BadSetting as error:
        raise file.explain(error.field, str(error)) from None
    given = {key: one for key, one in msgspec.to_builtins(checked).items() if one is not None}
    return file._replace(order=given)  # An older server refuses keys that it does not know.


def _plugin(game: object) -> GamePlugin | None:
    """None leaves the checks to the server, which may have a plug-in that this machine lacks."""
    return default_competition_game() if game is None else competition_games().get(str(game))


def _with_plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _beside(path: Path, name: str) -> Path:
    if "\0" in name:
        raise CommandError(f"{path}: {name} is not a file name")
    return path.parent / from_home(Path(name.replace("\\", "/")))


def _listed(entrants: object, path: Path) -> list[Listed]:
    """From a CSV file's name, or a table of URLs by name. The API's own form gives none."""
    if entrants in ([], {}):
        raise CommandError(f"{path}: it lists no entrants; leave the key out for all who signed up")
    if isinstance(entrants, str):
        return read_entrant_list(_beside(path, entrants))
    if isinstance(entrants, dict):
        if entrants.keys() == {"name", "url"}:
            raise CommandError(f"{path}: write [[entrants]], in double brackets, above each bot")
        return [Listed(name, url or None, f"{path}: {name}") for name, url in entrants.items()]
    if isinstance(entrants, list) and all(isinstance(one, str) for one in entrants):
        if any("://" in name for name in entrants):
            raise CommandError(f'{path}: give URLs under [entrants], each as name = "URL"')
        return [Listed(name, None, f"{path}: {name}") for name in entrants]
    return []


def _check_settings(order: dict[str, Any], plugin: GamePlugin, path: Path) -> None:
    """It also reads a map that is given by its file's name."""
    kind, ours = type(plugin.defaults), {*NewTournament.__struct_fields__}
    theirs = {*kind.__struct_fields__}
    if isinstance(settings := order["settings"], dict):
        text = settings.get("map") if plugin is default_competition_game() else None
        if isinstance(text, str) and not re.fullmatch(r"[# A-Z]*|.*\n[\s\S]*", text):
            settings["map"] = read_map(_beside(path, text))
        if misplaced := sorted(settings.keys() & ours - theirs):
            raise BadSetting(misplaced[0], "put it above [settings]")
        try:
            read_settings(kind, settings)
        except BadSetting as error:
            raise error.under("settings") from None
    if misplaced := sorted(order.keys() & theirs - ours):
        raise BadSetting(misplaced[0], "put it under [settings]")
