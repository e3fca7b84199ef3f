"""What clients send and see. A card that is in no field here stays secret."""

from msgspec import Struct

from .cards import Card


class Lay(Struct, frozen=True, tag="lay"):
    card: Card


class Draw(Struct, frozen=True, tag="draw"):
    """Allowed only when no card fits. With an empty pile, it passes."""


Action = Lay | Draw


class PublicPlayer(Struct, frozen=True):
    seat: str
    name: str
    cards: int


class View(Struct, frozen=True):
    seat: str | None  # None for an onlooker, whose hand is empty.
    hand: tuple[Card, ...]
    playable: tuple[Card, ...]  # Empty unless it is this seat's turn.
    table: tuple[Card, ...]
    pile: int
    players: tuple[PublicPlayer, ...]
    turn: str | None  # None before the deal and after the end.
    round: int
    rounds: int
    last_event: str
    over: bool
