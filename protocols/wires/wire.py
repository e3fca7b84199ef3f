"""What a wire is: one way for clients to reach the games of one plug-in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.lobby import Lobby
from protocols.transport.addresses import Addresses
from protocols.transport.datagrams import Datagrams, PortRange
from protocols.transport.served import SocketRoutes
from protocols.wires.conversation import Conversation
from protocols.wires.options import WireOptions
from protocols.wires.polling.poller import PollCodec
from protocols.wires.queueing import QueueWording
from worlds.contract.world import AnyWorld, Seat


@dataclass(frozen=True)
class WireHost:
    """What a server gives to the wires of one kind of game."""

    lobby: Lobby
    kind: str
    options: WireOptions
    own_ports: PortRange | None = None  # For games that each have a UDP port.
    known_ports: Mapping[str, Datagrams] = field(default_factory=dict)  # By their games' labels.


class WireService(ABC):
    """One wire, as one server runs it for one kind of game."""

    leader_path: str | None = None  # A socket here that names no game belongs on the leader.

    @abstractmethod
    def attach(self, game: GameHandle) -> Attachment:
        """For a new game, or a recovered one, whose seats it takes up. It must not wait."""

    def routes(self) -> SocketRoutes:
        return {}

    def queue_wordings(self) -> Mapping[str, QueueWording]:
        """For each of its paths on which a socket may ask for a match."""
        return {}

    def holds_key(self, key: str) -> bool:
        """Whether a live seat has this hashed key."""
        return False


class Wire(ABC):
    calls_bots = False  # Whether it seats bots by their URLs.
    # Built-in bots that it seats as players, by what stands for their URLs. Each chooses an action
    # from a view, a seat, the settings and the game's seed.
    opponents: Mapping[str, Callable[[Any, Seat, Any, int], Any]] = {}

    @abstractmethod
    def serve(self, host: WireHost) -> WireService: ...

    @abstractmethod
    def directions(
        self, kind: str, addresses: Addresses, udp_ports: Mapping[str, int]
    ) -> list[str]:
        """A few lines that tell a newcomer where to connect."""

    def messages(self, rules: type[AnyWorld]) -> Mapping[str, Any]:
        """The types that it carries as JSON, by name, for the API's description."""
        return {}

    def poll_codec(self, game_id: str, rules: type[AnyWorld]) -> PollCodec | None:
        """What one game's polls say, if this wire polls bots."""
        return None

    def conversation(self, game_id: str, seat: Seat, world: AnyWorld) -> Conversation | None:
        """What one seat's socket carries, if a function can play in its place."""
        return None
