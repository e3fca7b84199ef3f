"""Which addresses a stranger's bot may have. No I/O."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from actors.competition.settings import Network

REFUSAL = (
    "its address is loopback, private or otherwise not public; "
    "the operator can allow its range with the setting competition.allow_networks"
)

# Listed here because what `ipaddress` calls global has changed between Python's patch releases.
_SPECIAL = [
    ip_network(text)
    for text in (
        "0.0.0.0/8",  # This host
        "10.0.0.0/8",
        "100.64.0.0/10",  # Carriers' NAT
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's host agent, which only looks public
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",  # Multicast, reserved and broadcast
        "2001::/23",  # Teredo among them
        "2001:db8::/32",
        "2002::/16",  # 6to4
        "3fff::/20",
    )
]
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


class AddressGuard:
    def __init__(self, allowed: Iterable[Network] = ()) -> None:
        self.allow(allowed)

    def allow(self, networks: Iterable[Network]) -> None:
        """In place of those that it allowed before."""
        self._allowed = tuple(networks)

    def permits(self, numeric_host: str) -> bool:
        try:
            address = ip_address(numeric_host)
        except ValueError:
            return False
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return _is_public(address) or any(address in network for network in self._allowed)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:])
        if address in _NAT64:
            return _is_public(carried)
        if address not in _GLOBAL_UNICAST:
            return False
        if address.packed[8:12] in _ISATAP and not _is_public(carried):
            return False
    return not any(address in network for network in _SPECIAL)
