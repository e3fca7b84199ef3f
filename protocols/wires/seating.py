"""Finds a WebSocket its seat: in a game of its choice, or the one that its key holds."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import trio
from msgspec import Struct

from actors.runtime.channels import Outbox
from actors.runtime.handle import GameHandle
from actors.runtime.kind import GameKind, Unavailable
from actors.runtime.link import Link
from actors.runtime.lobby import Lobby
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Reason
from actors.storage.formats import KEYED, Room
from protocols.limits.gate import EXEMPT, Quota
from protocols.transport import websocket
from worlds.contract.world import Role, Seat

SEAT_TAKEN = 4001
CLOSE_CODES = {
    Reason.FINISHED: websocket.NORMAL,
    Reason.REMOVED: websocket.NORMAL,
    Reason.REPLACED: SEAT_TAKEN,
    Reason.FAILED: websocket.SERVER_ERROR,
    Reason.SHUTDOWN: websocket.GOING_AWAY,
}
_LONGEST_NAME = 50
ROOM_HOLD_S = 900  # For a dropped seat in a waiting room: a phone sleeps while its link is shared.
_LOOK_AT_ROOM_S = 2


def read_name(text: str) -> str:
    return "".join(one if one.isprintable() else "_" for one in text.strip()[:_LONGEST_NAME])


def is_socket_binding(binding: str) -> bool:
    return not binding or binding.startswith(KEYED)


class NoSeat(Exception):
    """The message is for the client."""


class Ticket(Struct, frozen=True):
    """What a connection's query string asks for."""

    game: str | None
    key: str  # As a binding, hashed: the key itself is kept nowhere.
    wants_room: bool = False

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Ticket":
        key = query.get("seat", "")
        key = key and KEYED + hashlib.sha256(key.encode()).hexdigest()
        return cls(query.get("game"), key, wants_room=query.get("room") == "1")

    def room(self, kind: GameKind, *, is_solo: bool = False) -> Room | None:
        """For a game that it starts. A solo game has nobody to wait for, and just counts down."""
        if not self.wants_room:
            return None
        return Room(expected=1 if is_solo else 0, bots=kind.usual_strength)

    def choose_game(
        self,
        lobby: Lobby,
        kind: str,
        usual: Callable[[], GameHandle],
        new: Callable[[], GameHandle],
    ) -> GameHandle:
        if self.game is None:
            return usual()
        game = new() if self.game == "new" else lobby.find(self.game)
        if game is None or game.kind.name != kind:
            raise NoSeat(f"there is no live {kind.title()} game {self.game[:20]!a}")
        return game


class Place(Struct, frozen=True):
    game: GameHandle
    link: Link
    key: str


class Seating:
    """The seats of one kind of game."""

    def __init__(
        self,
        hold_s: Callable[[GameHandle], float],
        feed: Feed = Feed.UPDATES,
        on_release: Callable[[GameHandle], None] = lambda _: None,
    ) -> None:
        self._hold_s, self._feed, self._on_release = hold_s, feed, on_release
        self._by_key: dict[str, Place] = {}

    def holds(self, key: str) -> bool:
        """Whether a live seat has this `Ticket.key`."""
        held = self._by_key.get(key)
        return held is not None and held.link.dismissal is None

    def claim(
        self,
        ticket: Ticket,
        choose_game: Callable[[], GameHandle],
        outbox: Outbox[Any],
        name: str = "",
        role: Role = Role.PLAYER,
        quota: Quota = EXEMPT,
    ) -> Place:
        """Raises `NoSeat`. The world may still refuse, through the outbox."""
        if not self.holds(ticket.key):
            try:
                quota.ask_for_seat()
                game = choose_game()
            except Unavailable as refusal:
                raise NoSeat(str(refusal)) from None
            link = game.join(name, role, outbox, ticket.key, self._feed)
        elif ticket.game in (None, "new", (held := self._by_key[ticket.key]).game.id):
            game, link = held.game, held.game.take_over(held.link, outbox, self._feed)
        else:
            raise NoSeat("that key holds a seat in another game; use a new key")
        quota.seat(link)
        return self._keep(game, link, ticket.key)

    def recover(self, game: GameHandle, seat: Seat, binding: str) -> bool:
        """Treats a stored seat as just dropped. False if it was not a WebSocket's."""
        if not is_socket_binding(binding):
            return False
        outbox: Outbox[Any] = Outbox(1)  # When full, the newest update replaces it.
        self.abandon(self._keep(game, game.take_over(seat, outbox, self._feed), binding), outbox)
        return True

    def release(self, place: Place) -> None:
        place.link.leave()
        if self._by_key.get(place.key) is place:
            del self._by_key[place.key]
        self._on_release(place.game)

    def abandon(self, place: Place, outbox: Outbox[Any]) -> None:
        """The connection has dropped. A seat with a key is held for its return."""
        if place.key and place.link.dismissal is None:
            place.game.spawn("connection", partial(self._hold, place, outbox))
        else:
            self.release(place)

    def _keep(self, game: GameHandle, link: Link, key: str) -> Place:
        place = Place(game, link, key)
        if key:
            self._by_key[key] = place
        return place

    async def _hold(self, place: Place, outbox: Outbox[Any]) -> None:
        game, hold_s, dropped_at = place.game, self._hold_s(place.game), trio.current_time()
        try:
            while game.summary.room and place.link.dismissal is None:
                if (left_s := dropped_at + ROOM_HOLD_S - trio.current_time()) <= 0:
                    return
                await _await_dismissal(place, outbox, min(left_s, _LOOK_AT_ROOM_S))
            await _await_dismissal(place, outbox, hold_s)
        finally:
            self.release(place)


async def _await_dismissal(place: Place, outbox: Outbox[Any], within_s: float) -> None:
    with trio.move_on_after(within_s):
        while place.link.dismissal is None:
            await outbox.updates.receive()
