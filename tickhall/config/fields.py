"""The server's settings, and what each may be."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from actors.competition.settings import CompetitionSettings
from actors.matching.settings import MatchSettings
from actors.players.settings import PlayerSettings
from protocols.limits.settings import Limits
from protocols.transport.addresses import WILDCARDS
from tickhall.config.origins import read_origins
from worlds.contract.settings import BadSetting, Settings, read_settings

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
    cors_origins: tuple[str, ...] | str = ()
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
    keep_audit_days: Annotated[float, Meta(ge=1, le=36_500)] = 90
    keep_audit_entries: Annotated[int, Meta(ge=1000, le=2**40)] = 1_000_000
    demo: bool = True
    rate_limits: bool = True
    trace: bool = False
    log_format: Literal["auto", "json", "console"] = "auto"
    limits: Limits = Limits()
    competition: CompetitionSettings = CompetitionSettings()
    players: PlayerSettings = PlayerSettings()
    matchmaking: MatchSettings = MatchSettings()
    games: dict[str, dict[str, Any]] = {}  # What the operator has changed, by game.

    @property
    def data_folder(self) -> Path:
        return path_of("data_dir", self.data_dir)

    @property
    def udp_ports(self) -> range:
        match = re.fullmatch(r"\s*([0-9]{1,5})\s*(?:-\s*([0-9]{1,5})\s*)?", self.udp_port_range)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 0 < first <= last <= 65535:
            raise BadSetting("udp_port_range", "expected FIRST-LAST, such as 20000-29999")
        return range(first, last + 1)


class Loaded(NamedTuple):
    settings: ServerSettings
    sources: Mapping[str, str]  # The file, variable or flag that has set each, by its name.


def reserved_names() -> list[str]:
    """Those that no game may have: they would clash in the settings, a path or a metric."""
    return [*ServerSettings.__struct_fields__, "config", "url", "watch", "http", "relay"]


def as_tables(settings: ServerSettings) -> dict[str, Any]:
    """As in the settings file, with each game's table beside the others."""
    tables: dict[str, Any] = msgspec.to_builtins(settings)
    games = tables.pop("games", {})
    return {**tables, **games}


def from_tables(tables: Mapping[str, Any]) -> ServerSettings:
    own = {name: tables[name] for name in ServerSettings.__struct_fields__ if name in tables}
    games = {name: table for name, table in tables.items() if name not in own}
    return read_settings(ServerSettings, {**own, "games": games})


def path_of(key: str, text: str) -> Path:
    if "\0" in text:
        raise BadSetting(key, "a path cannot hold a NUL")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise BadSetting(key, f"there is no home folder {text.partition('/')[0]!a}") from None


def checked(settings: ServerSettings) -> ServerSettings:
    _ = settings.udp_ports, settings.data_folder, path_of("map", settings.map or "")
    read_origins(settings.cors_origins)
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
