"""The bans that a node has in memory, indexed for the paths that let clients in. No I/O."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from actors.operators.bans import Ban
from protocols.limits.networks import read_address

_BITS = {4: 32, 6: 128}
_SUBSCRIBER_BITS = 64
_MAPPED_BITS = 96  # Before an IPv4 address that is written as IPv6.

_Subject = str | int  # A player's id, or the number of a network's first address.
_Kind = tuple[int, int]  # A network's IP version and prefix length.
_PLAYERS = 0, 0


def read_network(text: str) -> IPv4Network | IPv6Network:
    """A bare IPv6 address stands for its subscriber's network. Raises `ValueError`."""
    network = ip_network(text.strip(), strict=False)
    if isinstance(network, IPv4Network):
        return network
    if (mapped := network.network_address.ipv4_mapped) is not None:
        return IPv4Network((mapped, network.prefixlen - _MAPPED_BITS))
    length = network.prefixlen if "/" in text else _SUBSCRIBER_BITS
    return IPv6Network((int(network.network_address), length), strict=False)


def _place(ban: Ban) -> tuple[_Kind, _Subject]:
    if ban.network is None:
        return _PLAYERS, ban.player or ""
    network = ip_network(ban.network)
    return (network.version, network.prefixlen), int(network.network_address)


class BanList:
    """A look-up costs one probe for each prefix length in use, however many bans there are."""

    def __init__(self) -> None:
        self.by_id: dict[str, Ban] = {}  # For others to read only.
        self._index: dict[_Kind, dict[_Subject, list[Ban]]] = {}

    def add(self, ban: Ban) -> None:
        if ban.id not in self.by_id:
            self.by_id[ban.id] = ban
            kind, subject = _place(ban)
            self._index.setdefault(kind, {}).setdefault(subject, []).append(ban)

    def discard(self, ban_id: str) -> None:
        if (ban := self.by_id.pop(ban_id, None)) is None:
            return
        kind, subject = _place(ban)
        self._index[kind][subject].remove(ban)
        if not self._index[kind][subject]:
            del self._index[kind][subject]
        if not self._index[kind]:
            del self._index[kind]

    def of_player(self, player_id: str) -> Ban | None:
        return _in_force(self._index.get(_PLAYERS, {}).get(player_id))

    def of_address(self, text: str) -> Ban | None:
        if not self._index or (address := read_address(text)) is None:
            return None
        own_version, number = address.version, int(address)
        for (version, length), networks in self._index.items():
            if version == own_version:
                host_bits = _BITS[version] - length
                if ban := _in_force(networks.get(number >> host_bits << host_bits)):
                    return ban
        return None


def _in_force(bans: list[Ban] | None) -> Ban | None:
    return next((ban for ban in bans if not ban.has_expired), None) if bans else None
