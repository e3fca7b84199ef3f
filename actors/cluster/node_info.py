"""What a node tells the others about itself. Fields that a reader does not know are ignored."""

import math

from msgspec import Struct, field

from actors.storage import formats
from actors.storage.access import PUBLIC, Access

# Of the traffic between nodes. A node speaks every version from its oldest to its own.
PROTOCOL, OLDEST_PROTOCOL = 1, 1


class DrainOrder(Struct, frozen=True):
    given_at: float  # By the wall clock of the family's machine.
    ends_at: float


class NodeInfo(Struct, frozen=True, kw_only=True):
    protocol: int = PROTOCOL
    oldest_protocol: int = OLDEST_PROTOCOL
    format: int = formats.VERSION
    name: str = ""  # For people.
    family: str = ""  # The workers of one server share it.
    worker: int = 0  # Counts the workers that its server has started. Zero if it is not one.
    address: tuple[str, int] | None = None  # For other nodes. None if there can be none.
    udp_address: str = field(default="", name="door")  # Names its well-known UDP ports.
    handoff: str = field(default="", name="chute")  # Where its family can hand it a connection.
    takes_games: bool = True
    drain: DrainOrder | None = None
    games_left: int = 0  # Those that its drain waits for.
    # The versions of the rules that it has, by game. None from a release with no plug-ins.
    games: dict[str, list[int]] | None = None
    access_version: int = 0  # The newest `Access` that it obeys.

    def can_host(self, access: Access) -> bool:
        return access == PUBLIC or access.version <= self.access_version

    def plays(self, kind: str, version: int | None = None) -> bool:
        if self.games is None:
            return True
        return kind in self.games and version in (None, *self.games[kind])

    def understands(self, other: "NodeInfo") -> bool:
        return self.oldest_protocol <= other.protocol and other.oldest_protocol <= self.protocol


class Peer(Struct):
    id: str
    info: NodeInfo
    games: int = 0  # In a large service it may be many beats old.
    placed_at: float = -math.inf  # When we last sent it a new game.

    @property
    def name(self) -> str:
        return self.info.name or self.id
