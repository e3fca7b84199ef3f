"""What a server's own settings mean for Nuggets: its default map, and its UDP ports."""

import secrets
from pathlib import Path

import msgspec

from protocols.transport.datagrams import PortRange
from tickhall.config.settings import ServerSettings, is_map_name
from tickhall.system.textfiles import read_map
from worlds.nuggets.settings import NuggetsSettings

# The well-known ports, by the label of their games, with those games' own settings.
USUAL, CS50 = "udp_port", "cs50_port"
KNOWN_PORTS = {USUAL: {}, CS50: {"rules": "cs50", "dialect": "cs50"}}


def nuggets_defaults(settings: ServerSettings) -> NuggetsSettings:
    if settings.map is None:
        return settings.nuggets
    named = is_map_name(settings.map) and not Path(settings.map).is_file()
    text = settings.map if named else read_map(Path(settings.map))
    return msgspec.structs.replace(settings.nuggets, map=text)


def own_ports(settings: ServerSettings) -> PortRange:
    """Processes that share a range begin apart, so as not to take the port of a game on its way."""
    ports, shared = settings.udp_ports, settings.workers or settings.store
    start = secrets.randbelow(len(ports)) if shared else 0
    return PortRange(settings.host, ports, start, keeps_to_range=bool(settings.store))
