"""Reads the server's settings. Flags win over `TICKHALL_*` variables, which win over the file."""

import difflib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from tickhall.config.fields import Loaded, ServerSettings, checked, path_of
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import from_home, read_toml
from worlds.contract.settings import BadSetting, Settings, unknown_name, with_changes

PREFIX = "TICKHALL_"
_OTHER_VARIABLES = ("config", "url")  # Ours, but not settings.
_SWITCHES = ("demo", "rate_limits")  # They may be spelled like their flags, as `no_demo`.
_OWN_TABLES = {
    field.name: field.default
    for field in msgspec.structs.fields(ServerSettings)
    if isinstance(field.default, Settings)
}
_PLAIN = [name for name in ServerSettings.__struct_fields__ if name not in (*_OWN_TABLES, "games")]


def _all_tables() -> dict[str, Settings]:
    """Each with its defaults. Loading the plug-ins takes time, so it waits until they matter."""
    from tickhall.config.plugins import installed_plugins

    return {**_OWN_TABLES, **{name: one.defaults for name, one in installed_plugins().items()}}


def _variables(tables: Mapping[str, Settings]) -> dict[str, str]:
    """Each setting, by its variable's name in small letters and with no prefix."""
    found = {name: name for name in (*_PLAIN, *(f"no_{switch}" for switch in _SWITCHES))}
    for table, defaults in tables.items():
        for name in defaults.__struct_fields__:
            found.setdefault(f"{table.replace('-', '_')}_{name}", f"{table}.{name}")
    return found


@dataclass(frozen=True)
class SettingsSource:
    flags: Mapping[str, Any]  # Those that are None were not given.
    environ: Mapping[str, str]
    config: Path | None = None

    @property
    def _file(self) -> Path | None:
        named = self.environ.get(f"{PREFIX}CONFIG")
        return self.config or (Path(named) if named else None)

    def read(self) -> Loaded:
        """Raises `CommandError`, naming the source and the key."""
        settings, sources = ServerSettings(), {}
        if file := self._file:
            for key, value in _read_settings_file(file).items():
                settings = _apply(settings, key, value, f"{file}: {key}")
                sources[key.removeprefix("no_")] = str(file)
        for variable, value in self.environ.items():
            if value and (name := _setting_named(variable)):
                settings = _apply(settings, name, value, variable, from_text=True)
                sources[name.removeprefix("no_")] = variable
        for key, value in self.flags.items():
            if value is not None:
                flag = key.replace("_", "-")
                settings = _apply(settings, key, value, f"--{flag}")
                sources[key] = f"--no-{flag}" if value is False else f"--{flag}"
        return Loaded(settings, sources)

    def read_again(self) -> Loaded:
        if self._file and _is_a_pipe(self._file):  # It would read as empty.
            raise CommandError(f"{self._file} is a pipe, which cannot be read again")
        return self.read()


def load_settings(
    flags: Mapping[str, Any], environ: Mapping[str, str], config: Path | None = None
) -> ServerSettings:
    return SettingsSource(flags, environ, config).read().settings


def _is_a_pipe(path: Path) -> bool:
    with suppress(OSError):  # Reading it will say what is wrong.
        return from_home(path).is_fifo()
    return False


def stray_variables(environ: Mapping[str, str]) -> list[str]:
    """Those with our prefix that mean nothing to us. Kubernetes, for one, makes some."""
    known = (*_variables(_all_tables()), *_OTHER_VARIABLES)
    ours = (variable for variable in environ if variable.startswith(PREFIX))
    return [variable for variable in ours if variable.removeprefix(PREFIX).lower() not in known]


def _setting_named(variable: str) -> str | None:
    name = variable.removeprefix(PREFIX).lower()
    if not variable.startswith(PREFIX) or name in _OTHER_VARIABLES:
        return None
    if name in (known := _variables(_OWN_TABLES)) or name in (known := _variables(_all_tables())):
        return known[name]
    if close := difflib.get_close_matches(name, known, n=1, cutoff=0.75):
        raise CommandError(f"{variable}: unknown name; did you mean {PREFIX}{close[0].upper()}?")
    return None


def _read_settings_file(path: Path) -> dict[str, Any]:
    """Keys in a table come back as `table.key`, and paths as seen from the file's folder."""
    from tickhall.config.game_defaults import is_map_name

    values: dict[str, Any] = {}
    for key, value in read_toml(path, "settings file").items():
        if isinstance(value, dict) and (key in _OWN_TABLES or key in _all_tables()):
            values |= {f"{key}.{name.replace('-', '_')}": one for name, one in value.items()}
        else:
            values[key.replace("-", "_")] = value
    for key in ("map", "data_dir"):
        if isinstance(text := values.get(key), str) and text and not is_map_name(text):
            try:
                values[key] = str(path.parent / path_of(key, text))
            except BadSetting as error:
                raise CommandError(f"{path}: {error}") from None
    return values


def _apply(
    settings: ServerSettings, key: str, value: object, source: str, *, from_text: bool = False
) -> ServerSettings:
    table, _, name = key.partition(".")
    try:
        if name and table in _OWN_TABLES:
            inner = with_changes(getattr(settings, table), {name: value}, from_text=from_text)
            return msgspec.structs.replace(settings, **{table: inner})
        if name and table in (tables := _all_tables()):
            so_far = with_changes(tables[table], settings.games.get(table, {}))
            changes = msgspec.to_builtins(with_changes(so_far, {name: value}, from_text=from_text))
            return msgspec.structs.replace(settings, games={**settings.games, table: changes})
        if (switch := key.removeprefix("no_")) != key and switch in _SWITCHES:
            read = with_changes(settings, {switch: value}, from_text=from_text)
            return msgspec.structs.replace(settings, **{switch: not getattr(read, switch)})
        if key not in _PLAIN:
            raise BadSetting(key, _place_for(key, value))
        return checked(with_changes(settings, {key: value}, from_text=from_text))
    except BadSetting as error:
        raise CommandError(f"{source}: {error.reason}") from None


def _place_for(key: str, value: object) -> str:
    if key in (tables := _all_tables()):
        return f"expected a table; write [{key}], with its settings on the lines below"
    if homes := [f"[{name}]" for name, one in tables.items() if key in one.__struct_fields__]:
        return f"put it under {' or '.join(homes)}"
    if isinstance(value, dict):
        return f"{unknown_name(key, tables)} (a game's table needs its plug-in installed)"
    return unknown_name(key, [*_PLAIN, *tables])
