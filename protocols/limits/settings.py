"""What one client, one address and all together may ask of a server."""

from typing import Annotated

from msgspec import Meta

from protocols.limits.networks import Networks
from worlds.contract.settings import Settings

_Count = Annotated[int, Meta(ge=1, le=10**9)]
_Seconds = Annotated[float, Meta(gt=0, le=10**9)]
_ByteRate = Annotated[int, Meta(ge=1024, le=2**40)]
_LOOPBACK = ("127.0.0.0/8", "::1")


class Limits(Settings, frozen=True, kw_only=True):
    """The `[limits]` table. docs/limits.md says what each means."""

    message_bytes: Annotated[int, Meta(ge=256, le=2**20)] = 16 * 1024
    header_bytes: Annotated[int, Meta(ge=1024, le=64 * 1024)] = 16 * 1024
    body_bytes: Annotated[int, Meta(ge=1024, le=2**30)] = 2**20
    json_depth: Annotated[int, Meta(ge=4, le=200)] = 32
    map_bytes: _Count = 128 * 1024

    handshake_s: _Seconds = 10
    idle_s: _Seconds = 900
    http_idle_s: _Seconds = 75  # Longer than common proxies keep a connection, so they close first.

    connections_per_address: _Count = 2000
    seats_per_address: _Count = 500
    games_per_address: _Count = 250
    games: _Count = 25_000
    event_listeners: _Count = 500
    event_listeners_per_address: _Count = 50
    overload_percent: Annotated[int, Meta(ge=1, le=100)] = 70
    overload_lateness_ms: _Count = 50

    messages_per_second: _Count = 250
    requests_per_second: _Count = 300
    joins_per_minute: _Count = 600
    udp_client_bytes_per_second: _ByteRate = 2**20
    udp_address_bytes_per_second: _ByteRate = 4 * 2**20
    udp_strangers_per_second: _Count = 200
    log_lines_per_second: _Count = 100

    exempt_addresses: tuple[str, ...] | str = _LOOPBACK
    trusted_proxies: tuple[str, ...] | str = _LOOPBACK

    def __post_init__(self) -> None:
        Networks(self.exempt_addresses)
        Networks(self.trusted_proxies)
