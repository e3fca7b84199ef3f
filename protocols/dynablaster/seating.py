"""Finds a connection its seat: in a new game, in a friend's, or the one that its key holds."""

import hashlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import trio
from msgspec import Struct

from actors.game import Game
from actors.kind import Unavailable, Wire
from actors.link import Link
from actors.lobby import Lobby
from actors.mailbox import Mailbox
from protocols.dynablaster.codec import BadCommand
from worlds.world import Role

KIND = "dynablaster"


class Ticket(Struct, frozen=True):
    """What a connection's query string asks for."""

    game: str | None
    key: bytes | None  # Hashed: the key itself is kept nowhere.

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Ticket":
        key = query.get("seat")
        return cls(query.get("game"), hashlib.sha256(key.encode()).digest() if key else None)


class Place(Struct, frozen=True):
    game: Game
    link: Link


class Seating:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._by_key: dict[bytes, Place] = {}

    def claim(self, ticket: Ticket, outbox: Mailbox[Any]) -> Place:
        """The world may still refuse, through the outbox. Raises `BadCommand`."""
        held = self._by_key.get(ticket.key or b"")
        if held is None or held.link.dismissal is not None:
            game = self._choose_game(ticket)
            place = Place(game, game.join("", Role.PLAYER, outbox))
        elif ticket.game in (None, "new", held.game.id):
            place = Place(held.game, held.game.take_over(held.link, outbox))
        else:
            raise BadCommand("that key holds a seat in another game; use a new key")
        if ticket.key:
            self._by_key[ticket.key] = place
        return place

    def release(self, ticket: Ticket, place: Place) -> None:
        place.link.leave()
        if ticket.key and self._by_key.get(ticket.key) is place:
            del self._by_key[ticket.key]

    def abandon(self, ticket: Ticket, place: Place, outbox: Mailbox[Any]) -> None:
        """The connection has dropped. A seat with a key is held for its return."""
        if ticket.key and place.link.dismissal is None:
            place.game.spawn("connection", partial(self._hold, ticket, place, outbox))
        else:
            self.release(ticket, place)

    async def _hold(self, ticket: Ticket, place: Place, outbox: Mailbox[Any]) -> None:
        try:
            with trio.move_on_after(place.game.settings.seat_hold_ms / 1000):
                while place.link.dismissal is None:
                    await outbox.take()
        finally:
            self.release(ticket, place)

    def _choose_game(self, ticket: Ticket) -> Game:
        try:
            if ticket.game is None:
                return self._lobby.create(KIND, {"max_humans": 1}, attach=lambda _: Wire())
            if ticket.game == "new":
                return self._lobby.create(KIND)
        except Unavailable as refusal:
            raise BadCommand(str(refusal)) from None
        game = self._lobby.find(ticket.game)
        if game is None or game.kind.name != KIND:
            raise BadCommand(f"there is no live Dynablaster game {ticket.game[:40]!r}")
        return game
