"""Finds a WebSocket its seat: in a game of its choice, or the one that its key holds."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import trio
from msgspec import Struct

from actors.runtime.channels import Outbox, Recipient
from actors.runtime.handle import GameHandle
from actors.runtime.kind import GameKind, Unavailable
from actors.runtime.link import Link
from actors.runtime.lobby import Lobby
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Reason
from actors.storage.access import Access, Watching, choose_access
from actors.storage.formats import KEYED, Identity, Room
from protocols.limits.gate import EXEMPT, Quota
from protocols.transport import websocket
from protocols.transport.served import ServedSocket
from worlds.contract.names import LONGEST_NAME, replace_hidden
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role, Seat

SEAT_TAKEN = 4001
CLOSE_CODES = {
    Reason.FINISHED: websocket.NORMAL,
    Reason.REMOVED: websocket.NORMAL,
    Reason.REPLACED: SEAT_TAKEN,
    Reason.FAILED: websocket.SERVER_ERROR,
    Reason.SHUTDOWN: websocket.GOING_AWAY,
}
NEW, PRIVATE, MATCH = "new", "private", "match"  # In place of a game's id.
CLOSED_TO_WATCHERS = "this game is closed to watchers"
ROOM_HOLD_S = 900  # For a dropped seat in a waiting room: a phone sleeps while its link is shared.
_LOOK_AT_ROOM_S = 2


def read_name(text: str) -> str:
    return replace_hidden(text.strip()[:LONGEST_NAME], lambda _: "_")


def is_socket_binding(binding: str) -> bool:
    return not binding or binding.startswith(KEYED)


def name_of(socket: ServedSocket, query: Mapping[str, str]) -> str:
    """The one that it asks for, or else its player's. It may be empty."""
    return read_name(query.get("name", "")) or (socket.player.name if socket.player else "")


class NoSeat(Exception):
    """The message is for the client."""


def check_player(game: GameHandle, invitation: str) -> None:
    """Raises `NoSeat`."""
    if not game.access.lets_play(invitation):
        raise _uninvited(invitation)


def check_watcher(game: GameHandle, invitation: str) -> None:
    """Raises `NoSeat`. Any delay is the caller's to keep."""
    if not game.access.lets_read(invitation):
        raise _uninvited(invitation)
    if game.access.watching is Watching.CLOSED:
        raise NoSeat(CLOSED_TO_WATCHERS)


def _uninvited(invitation: str) -> NoSeat:
    why = "that is not this game's invitation" if invitation else "this game needs its invitation"
    return NoSeat(why)


class Ticket(Struct, frozen=True):
    """What a connection's query string asks for."""

    game: str | None
    key: str  # As a binding, hashed: the key itself is kept nowhere.
    wants_room: bool = False
    invitation: str = ""
    watching: str = Watching.OPEN  # This and the next are for a game that it opens.
    watch_delay_s: str = ""
    resumes: bool = False  # If so, it wants the seat that its key holds, and no other.

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> "Ticket":
        key = query.get("seat", "")
        return cls(
            game=query.get("game"),
            key=key and KEYED + hashlib.sha256(key.encode()).hexdigest(),
            invitation=query.get("invitation", ""),
            watching=query.get("watching", Watching.OPEN),
            watch_delay_s=query.get("watch_delay_s", ""),
            wants_room=query.get("room") == "1",
            resumes=query.get("resume") == "1",
        )

    @property
    def opens_game(self) -> bool:
        return self.game in (NEW, PRIVATE)

    @property
    def game_id(self) -> str | None:
        return None if self.opens_game or self.game == MATCH else self.game

    def access(self) -> Access:
        """Of the game that it opens. Raises `NoSeat`."""
        if self.game == NEW and self.invitation:
            raise NoSeat("game=new is open to all; use game=private with an invitation")
        if self.watching not in tuple(Watching):
            raise NoSeat(f"watching: choose from {', '.join(Watching)}")
        delay_s = None
        if text := self.watch_delay_s:
            delay_s = int(text) if text.isdecimal() and len(text) < 10 else 0
        invitation = self.invitation if self.game == PRIVATE else None
        try:
            return choose_access(invitation, Watching(self.watching), delay_s)
        except BadSetting as error:
            raise NoSeat(str(error)) from None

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
        new: Callable[[Access], GameHandle],
    ) -> GameHandle:
        if self.game is None:
            return usual()
        game = new(self.access()) if self.opens_game else lobby.find(self.game)
        if game is None or game.kind.name != kind:
            raise NoSeat(f"there is no live {kind.title()} game {self.game[:20]!a}")
        return game


class HeldSeat(Struct, frozen=True):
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
        self._by_key: dict[str, HeldSeat] = {}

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
        through: Callable[[GameHandle, Recipient], Recipient] = lambda _, outbox: outbox,
        player: Identity | None = None,
        address: str = "",
    ) -> HeldSeat:
        """Raises `NoSeat`. The world may still refuse, through the outbox.

        A new seat's messages go `through` what that puts in front of the outbox.
        """
        if not self.holds(ticket.key):
            try:
                quota.ask_for_seat()
                game = choose_game()
            except Unavailable as refusal:
                raise NoSeat(str(refusal)) from None
            (check_watcher if role is Role.SPECTATOR else check_player)(game, ticket.invitation)
            if ticket.resumes and ticket.game == game.id:
                raise NoSeat("you were away too long, and lost your seat")
            link = game.join(name, role, through(game, outbox), ticket.key, self._feed, player)
        elif ticket.game_id in (None, (held := self._by_key[ticket.key]).game.id):
            game, link = held.game, held.game.take_over(held.link, outbox, self._feed)
        else:
            raise NoSeat("that key holds a seat in another game; use a new key")
        quota.seat(link)
        game.note_client(link, address)
        return self._keep(game, link, ticket.key)

    def recover(self, game: GameHandle, seat: Seat, binding: str) -> bool:
        """Treats a stored seat as just dropped. False if it was not a WebSocket's."""
        if not is_socket_binding(binding):
            return False
        outbox: Outbox[Any] = Outbox(1)  # When full, the newest update replaces it.
        self.abandon(self._keep(game, game.take_over(seat, outbox, self._feed), binding), outbox)
        return True

    def release(self, place: HeldSeat) -> None:
        place.link.leave()
        if self._by_key.get(place.key) is place:
            del self._by_key[place.key]
        self._on_release(place.game)

    def abandon(self, place: HeldSeat, outbox: Outbox[Any]) -> None:
        """The connection has dropped. A seat with a key is held for its return."""
        if place.key and place.link.dismissal is None:
            place.game.spawn("connection", partial(self._hold, place, outbox))
        else:
            self.release(place)

    def _keep(self, game: GameHandle, link: Link, key: str) -> HeldSeat:
        place = HeldSeat(game, link, key)
        if key:
            self._by_key[key] = place
        return place

    async def _hold(self, place: HeldSeat, outbox: Outbox[Any]) -> None:
        game, hold_s, dropped_at = place.game, self._hold_s(place.game), trio.current_time()
        try:
            while game.summary.room and place.link.dismissal is None:
                if (left_s := dropped_at + ROOM_HOLD_S - trio.current_time()) <= 0:
                    return
                await _await_dismissal(place, outbox, min(left_s, _LOOK_AT_ROOM_S))
            await _await_dismissal(place, outbox, hold_s)
        finally:
            self.release(place)


async def _await_dismissal(place: HeldSeat, outbox: Outbox[Any], within_s: float) -> None:
    with trio.move_on_after(within_s):
        while place.link.dismissal is None:
            await outbox.updates.receive()
