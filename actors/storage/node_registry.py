"""The registry of a service's nodes, which the store keeps beside the games."""

from typing import Protocol

from msgspec import Struct

OTHER_LEADER = "another node has taken over the competitions; try again"


class Member(Struct, frozen=True):
    id: str
    info: bytes
    games: int


class ClusterState(Struct, frozen=True):
    members: list[Member]  # The live ones.
    waiting: int  # Games for `adopt`.
    leader: str  # The one node that runs what a service has once. Empty if none does.
    newest_format: int  # Of any node that has ever joined.
    knew_us: bool = True  # If not, we were evicted or the store has lost its data.


class NodeRegistry(Protocol):
    """Every method may raise `StoreError`."""

    node_id: str
    lease_s: float  # How long a beat keeps us alive. Infinite where a lock does that.

    async def beat(self, info: bytes, *, wants_to_lead: bool, evict: bool) -> ClusterState:
        """Renews our lease, and takes or gives up the lead.

        With `evict`, the games and the lead of every dead node are first set free.
        """

    async def leave(self) -> None:
        """Frees our games and the lead at once."""

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        """The value of whoever claimed this name first."""
