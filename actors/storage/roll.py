"""The roll of a service's nodes, which the store keeps beside the games."""

from typing import Protocol

from msgspec import Struct

OTHER_ON_DUTY = "another node has taken over the competitions; try again"


class Member(Struct, frozen=True):
    id: str
    card: bytes
    games: int


class Census(Struct, frozen=True):
    members: list[Member]  # The live ones.
    waiting: int  # Games for `adopt`.
    on_duty: str  # The one node that runs what a service has once. Empty if none does.
    newest_format: int  # Of any node that has ever joined.
    knew_us: bool = True  # If not, we were buried or the store has lost its data.


class Roll(Protocol):
    """Every method may raise `StoreError`."""

    node_id: str
    lease_s: float  # How long a beat keeps us alive. Infinite where a lock does that.

    async def beat(self, card: bytes, *, wants_duty: bool, bury: bool) -> Census:
        """Renews our lease, and takes or gives up the duty.

        With `bury`, the games and duty of every dead node are first set free.
        """

    async def leave(self) -> None:
        """Frees our games and duty at once."""

    async def claim(self, name: str, value: str, keep_s: float) -> str:
        """The value of whoever claimed this name first."""
