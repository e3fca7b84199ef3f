"""Every setting's effective value and its source, by names such as `limits.games`."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec

from protocols.api.settings import Setting
from tickhall.config.changes import is_reloadable
from tickhall.config.fields import Loaded, ServerSettings
from tickhall.config.game_defaults import MAP_SETTING
from worlds.contract.settings import Settings, is_secret

HIDDEN = "(hidden)"


def values_of(settings: ServerSettings, defaults: Mapping[str, Settings]) -> dict[str, Any]:
    """`defaults` has each game's, with the operator's changes."""
    tables = {**msgspec.structs.asdict(settings), **defaults}
    del tables["games"]
    values = {name: one for name, one in tables.items() if not isinstance(one, Settings)}
    for table, one in tables.items():
        if isinstance(one, Settings):
            values |= {f"{table}.{name}": getattr(one, name) for name in one.__struct_fields__}
    return values


def describe(loaded: Loaded, defaults: Mapping[str, Settings]) -> list[Setting]:
    sources = dict(loaded.sources)
    if "map" in sources:
        sources[MAP_SETTING] = sources["map"]
    return [
        Setting(name, _shown(name, value), sources.get(name, "default"), is_reloadable(name))
        for name, value in values_of(loaded.settings, defaults).items()
    ]


def _shown(name: str, value: object) -> object:
    if value and is_secret(name):
        return HIDDEN
    if name == "store" and isinstance(value, str):  # Its query may hold a password too.
        url = urlsplit(value)
        user, _, host = url.netloc.rpartition("@")
        login, query = f"{HIDDEN}@" if user else "", f"?{HIDDEN}" if url.query else ""
        return f"{url.scheme}://{login}{host}{url.path}{query}"
    return msgspec.to_builtins(value)
