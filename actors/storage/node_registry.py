"""The registry of a service's nodes, which the store keeps beside the games."""

from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

OTHER_LEADER = "another node has taken over the competitions; try again"


class ClusterState(Struct, frozen=True):
    members: Mapping[str, bytes]  # What each live node says. It may be the last beat's own object.
    loads: Mapping[str, int]  # Games by node: ours, and in a large service only a random few.
    waiting: int  # Games for `adopt`.
    leader: str  # The one node that runs what a service has once. Empty if none does.
    newest_format: int  # Of any node that has ever joined.
    knew_us: bool = True  # If not, we were evicted or the store has lost its data.
    lost_writes: bool = False  # The store lacks something that it had acknowledged of our games.


class NodeRegistry(Protocol):
    """Every method may raise `StoreError`."""

    node_id: str
    format: int  # The newest that this release knows, of this kind of store.
    lease_s: float  # How long a beat keeps us alive. Infinite where a lock does that.

    async def beat(self, info: bytes, *, wants_to_lead: bool, evict: bool) -> ClusterState:
        """Renews our lease, and takes or gives up the lead.

        With `evict`, the lead of a dead node is first set free, and its games at once or soon.
        """

    async def leave(self) -> None:
        """Frees our games and the lead at once."""

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        """The value of whoever claimed this name first."""
