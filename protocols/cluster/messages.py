"""What nodes ask of each other. Raise `PROTOCOL` with a change that an older node misreads."""

from msgspec import Struct

from actors.matching.messages import Sync
from actors.operators.scopes import Operator
from actors.storage.access import Access
from actors.storage.formats import Room
from actors.storage.store import Query
from protocols.transport.datagrams import Datagram

Headers = list[tuple[bytes, bytes]]


class Has(Struct, tag=True):
    """Whether you play this game, or hold this seat key."""

    id_or_key: str


class ListGames(Struct, tag=True):
    query: Query
    host: str  # As the client wrote it.


class Http(Struct, tag=True):
    method: str
    path: str
    query: bytes
    headers: Headers
    body: bytes
    client: tuple[str, int] | None
    by_admin: bool  # As the first node found, so that a new token can roll through the nodes.
    game_id: str = ""  # For the game that it creates.
    operator: Operator | None = None  # As the first node found.


class HttpReply(Struct):
    status: int
    headers: Headers
    body: bytes


class RefreshMembers(Struct, tag="LookAtTheRoll"):
    """Read the registry of nodes now, since it has changed."""


class RefreshBans(Struct, tag=True):
    """Read the bans now, since they have changed."""


class ShowOverview(Struct, tag=True):
    pass


class ShowMetrics(Struct, tag=True):
    pass


class ShowNode(Struct, tag=True):
    pass


class ReloadSettings(Struct, tag=True):
    pass


class DatagramBatch(Struct, tag="Bag"):
    """Datagrams, each with the label of its well-known port."""

    from_clients: list[tuple[str, Datagram]] = []
    to_clients: list[tuple[str, Datagram]] = []


class StartMatch(Struct, tag=True):
    """The answer is the game's id, or None if it cannot start."""

    kind: str
    access: Access
    room: Room


class ShowMatch(Struct, tag=True):
    game_id: str
    host: str  # As the client wrote it.


class MatchFacts(Struct):
    players: list[str]  # The known ones who have a seat.
    is_seating: bool  # Whether it still waits for some of its people.
    udp: str | None
    websocket: str | None


class EndGame(Struct, tag=True):
    """The answer is whether you have the game."""

    game_id: str


class ShowTurn(Struct, tag=True):
    game_id: str


class Tunnel(Struct, tag=True):
    """All that follows on this connection is a client's own bytes, both ways."""

    client: str


MatchRequest = Sync | StartMatch | ShowMatch
NodeRequest = ShowNode | ReloadSettings | RefreshBans
Request = (Has | ListGames | Http | RefreshMembers | ShowOverview | ShowMetrics | DatagramBatch) | (
    MatchRequest | NodeRequest | EndGame | ShowTurn
)
