"""Tells a newcomer where to connect for each game."""

from collections.abc import Iterable, Mapping

from protocols.transport.addresses import Addresses
from tickhall.plugin import GamePlugin

_TITLE_WIDTH = 11


def directions(
    plugins: Iterable[GamePlugin], udp_ports: Mapping[str, int], addresses: Addresses
) -> str:
    """Games that people can play come first."""
    ordered = sorted(plugins, key=lambda one: (all(w.calls_bots for w in one.wires), one.name))
    width = max([_TITLE_WIDTH, *(len(plugin.title) for plugin in ordered)])
    lines = [f"Tickhall is serving at {addresses.http}", ""]
    for plugin in ordered:
        ways = (wire.directions(plugin.name, addresses, udp_ports) for wire in plugin.wires)
        by_api = f"tickhall games create {plugin.name} --url {addresses.http} --bot builtin"
        first, *rest = [line for way in ways for line in way] or [by_api]
        lines.append(f"  {plugin.title:<{width}}  {first}")
        lines += [" " * (width + 4) + line for line in rest]
    return "\n".join([*lines, ""])
