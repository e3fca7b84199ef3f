"""The server's settings. Flags win over `TICKHALL_*` variables, which win over the TOML file."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from actors.competition.settings import CompetitionSettings
from protocols.limits.settings import Limits
from protocols.transport.addresses import WILDCARDS
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_toml
from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting, Settings, unknown_name, with_changes
from worlds.dynablaster.settings import DynablasterSettings
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import RANDOM, shipped_maps

PREFIX = "TICKHALL_"
_OTHER_VARIABLES = ("config", "url")  # Ours, but not settings.
_SWITCHES = ("demo", "rate_limits")  # They may be spelled like their flags, as `no_demo`.
_Port = Annotated[int, Meta(ge=0, le=65535)]
_Text = Annotated[str, Meta(min_length=1)]


class ServerSettings(Settings, frozen=True, kw_only=True):
    host: _Text = "127.0.0.1"
    port: _Port = 8080
    udp_port: _Port = 5050
    cs50_port: _Port | None = None
    udp_port_range: str = "20000-29999"
    map: _Text | None = None
    public_url: str | None = None
    public_udp_host: str | None = None
    data_dir: _Text = "tickhall-data"
    workers: Annotated[int, Meta(ge=1, le=256)] | None = None
    restart_deadline_s: Annotated[float, Meta(ge=0, le=86_400)] = 60
    store: str | None = None
    node_host: _Text | None = None
    node_port: _Port = 0
    admin_token: str | None = None
    keep_replays_days: Annotated[float, Meta(ge=0)] = 30
    keep_replays_mib: Annotated[float, Meta(ge=0, le=2**40)] = 1024
    keep_results: Annotated[int, Meta(ge=100, le=2**60)] = 1_000_000
    demo: bool = True
    rate_limits: bool = True
    trace: bool = False
    log_format: Literal["auto", "json", "console"] = "auto"
    limits: Limits = Limits()
    competition: CompetitionSettings = CompetitionSettings()
    arena: ArenaSettings = ArenaSettings()
    dynablaster: DynablasterSettings = DynablasterSettings()
    nuggets: NuggetsSettings = NuggetsSettings()

    @property
    def data_folder(self) -> Path:
        return _path_of("data_dir", self.data_dir)

    @property
    def udp_ports(self) -> range:
        match = re.fullmatch(r"\s*([0-9]{1,5})\s*(?:-\s*([0-9]{1,5})\s*)?", self.udp_port_range)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 0 < first <= last <= 65535:
            raise BadSetting("udp_port_range", "expected FIRST-LAST, such as 20000-29999")
        return range(first, last + 1)


_TABLES = {
    field.name: field.type
    for field in msgspec.structs.fields(ServerSettings)
    if isinstance(field.default, Settings)
}
_PLAIN = [name for name in ServerSettings.__struct_fields__ if name not in _TABLES]
_VARIABLES = {
    **{name: name for name in (*_PLAIN, *(f"no_{switch}" for switch in _SWITCHES))},
    **{
        f"{table}_{name}": f"{table}.{name}"
        for table, kind in _TABLES.items()
        for name in kind.__struct_fields__
    },
}


def _path_of(key: str, text: str) -> Path:
    if "\0" in text:
        raise BadSetting(key, "a path cannot hold a NUL")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise BadSetting(key, f"there is no home folder {text.partition('/')[0]!a}") from None


def is_map_name(text: str) -> bool:
    return text == RANDOM or text in shipped_maps()


def load_settings(
    flags: Mapping[str, Any], environ: Mapping[str, str], config: Path | None = None
) -> ServerSettings:
    """Flags that are None were not given. Raises `CommandError`, naming the source and the key."""
    settings = ServerSettings()
    if config := config or (Path(named) if (named := environ.get(f"{PREFIX}CONFIG")) else None):
        for key, value in _read_settings_file(config).items():
            settings = _apply(settings, key, value, f"{config}: {key}")
    for variable, value in environ.items():
        if value and (name := _setting_named(variable)):
            settings = _apply(settings, name, value, variable, from_text=True)
    for key, value in flags.items():
        if value is not None:
            settings = _apply(settings, key, value, "--" + key.replace("_", "-"))
    return settings


def stray_variables(environ: Mapping[str, str]) -> list[str]:
    """Those with our prefix that mean nothing to us. Kubernetes, for one, makes some."""
    return [
        variable
        for variable in environ
        if (name := variable.removeprefix(PREFIX).lower()) not in (*_VARIABLES, *_OTHER_VARIABLES)
        and name != variable.lower()
    ]


def _setting_named(variable: str) -> str | None:
    name = variable.removeprefix(PREFIX).lower()
    if not variable.startswith(PREFIX) or name in _OTHER_VARIABLES:
        return None
    if name in _VARIABLES:
        return _VARIABLES[name]
    if close := difflib.get_close_matches(name, _VARIABLES, n=1, cutoff=0.75):
        raise CommandError(f"{variable}: unknown name; did you mean {PREFIX}{close[0].upper()}?")
    return None


def _read_settings_file(path: Path) -> dict[str, Any]:
    """Keys in a table come back as `table.key`, and paths as seen from the file's folder."""
    values: dict[str, Any] = {}
    for key, value in read_toml(path, "settings file").items():
        if key in _TABLES and isinstance(value, dict):
            values |= {f"{key}.{name.replace('-', '_')}": one for name, one in value.items()}
        else:
            values[key.replace("-", "_")] = value
    for key in ("map", "data_dir"):
        if isinstance(text := values.get(key), str) and text and not is_map_name(text):
            try:
                values[key] = str(path.parent / _path_of(key, text))
            except BadSetting as error:
                raise CommandError(f"{path}: {error}") from None
    return values


def _apply(
    settings: ServerSettings, key: str, value: object, source: str, *, from_text: bool = False
) -> ServerSettings:
    table, _, name = key.partition(".")
    try:
        if name and table in _TABLES:
            inner = with_changes(getattr(settings, table), {name: value}, from_text=from_text)
            return msgspec.structs.replace(settings, **{table: inner})
        if (switch := key.removeprefix("no_")) != key and switch in _SWITCHES:
            read = with_changes(settings, {switch: value}, from_text=from_text)
            return msgspec.structs.replace(settings, **{switch: not getattr(read, switch)})
        if key not in ServerSettings.__struct_fields__:
            raise BadSetting(key, _place_for(key))
        return _checked(with_changes(settings, {key: value}, from_text=from_text))
    except BadSetting as error:
        raise CommandError(f"{source}: {error.reason}") from None


def _place_for(key: str) -> str:
    tables = [f"[{table}]" for table, kind in _TABLES.items() if key in kind.__struct_fields__]
    if tables:
        return f"put it under {' or '.join(tables)}"
    return unknown_name(key, ServerSettings.__struct_fields__)


def _checked(settings: ServerSettings) -> ServerSettings:
    _ = settings.udp_ports, settings.data_folder, _path_of("map", settings.map or "")
    if settings.public_url is not None and not _is_base_url(settings.public_url):
        raise BadSetting("public_url", "expected a URL such as https://games.example.org")
    host = settings.public_udp_host
    if host is not None and not re.fullmatch(r"[\w.-]+|\[?[0-9a-fA-F]*:[0-9a-fA-F.]*:\S*", host):
        raise BadSetting("public_udp_host", "expected a host name or address, with no port")
    if settings.admin_token is not None and not re.fullmatch(r"[!-~]+", settings.admin_token):
        raise BadSetting("admin_token", "expected printable ASCII with no spaces")
    if settings.store is not None and not _is_redis_url(settings.store):
        raise BadSetting(
            "store", "expected a URL such as redis://HOST:6379/0, or rediss:// for TLS"
        )
    if settings.node_host in WILDCARDS:
        raise BadSetting(
            "node_host", "expected the one address by which other nodes reach this one"
        )
    return settings


def _names_a_host(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_redis_url(url: str) -> bool:
    if not _names_a_host(url):
        return False
    parts = urlsplit(url)
    return parts.scheme in ("redis", "rediss") and bool(re.fullmatch(r"/?\d*", parts.path))


def _is_base_url(url: str) -> bool:
    return _names_a_host(url) and bool(re.fullmatch(r"https?://[^\s?#@]+", url))
