"""Clients' IP addresses: which count as one, and who is behind a proxy. No I/O."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_HOST_BITS = 64  # One IPv6 subscriber has this many to choose from.


@lru_cache(maxsize=1024)
def read_address(text: str) -> IPv4Address | IPv6Address | None:
    """It may have a port, brackets or a zone, or be IPv4 as an IPv6 socket shows it."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def subscriber_of(text: str) -> str:
    """The name under which an address is counted. All that cannot be read share one."""
    if isinstance(address := read_address(text), IPv6Address):
        return f"{int(address) >> _HOST_BITS:x}/64"
    return str(address)


class Networks:
    def __init__(self, entries: Sequence[str] | str) -> None:
        """Text is split at commas and spaces. Raises `ValueError`."""
        self._networks = []
        for entry in entries.replace(",", " ").split() if isinstance(entries, str) else entries:
            try:
                self._networks.append(ip_network(entry.strip(), strict=False))
            except ValueError:
                wanted = "expected addresses or networks, such as 10.0.0.0/8"
                raise ValueError(f"{wanted}, and not {entry[:60]!a}") from None

    def __contains__(self, text: str) -> bool:
        address = read_address(text)
        return address is not None and any(address in network for network in self._networks)


def client_behind(peer: str, forwarded_for: Sequence[str], proxies: Networks) -> str:
    """The nearest hop that is no trusted proxy. Whatever is further off, it could have made up."""
    hops = [hop.strip()[:64] for header in forwarded_for for hop in header.split(",")]
    while hops and peer in proxies:
        peer = hops.pop() or peer
    return peer
