"""The bodies of the queues' routes."""

from typing import Annotated

from msgspec import Meta, Struct

from actors.matching.messages import Cause, PlaceState
from protocols.api.models import Endpoints


class Queue(Struct):
    game: str
    waiting: Annotated[int, Meta(description="How many people are in the queue.")]
    players: Annotated[int, Meta(description="How many people make a full match.")]
    fewest_players: Annotated[int, Meta(description="How many are enough after `fill_after_s`.")]
    fill_after_s: float


class NewPlace(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=50, description="For a caller with no player's key.")] = ""
    party: Annotated[str | None, Meta(description="A random code that friends share.")] = None
    party_size: Annotated[int | None, Meta(description="How many will give that code.")] = None


class QueueParty(Struct):
    size: int
    names: Annotated[list[str], Meta(description="Of those who have come.")]


class QueueMatch(Struct, omit_defaults=True):
    id: Annotated[str, Meta(description="The game's id.")]
    invitation: str
    endpoints: Annotated[Endpoints, Meta(description="The WebSocket's is ready to open.")]
    udp_name: Annotated[str | None, Meta(description="The name to play under over UDP.")] = None


class QueuePlace(Struct, omit_defaults=True):
    id: Annotated[str, Meta(description="Whoever knows it can read and cancel the place.")]
    game: str
    state: PlaceState
    waited_s: Annotated[float, Meta(description="Counted while the state is `waiting`.")]
    party: QueueParty | None = None
    match: QueueMatch | None = None
    cause: Annotated[Cause | None, Meta(description="Why it was cancelled.")] = None
    detail: Annotated[str | None, Meta(description="The cause in words.")] = None
