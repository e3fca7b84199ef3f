"""The routes of a game's waiting room. They are among the games' routes, and relayed as those."""

from typing import Annotated

import trio
from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.operators.scopes import Scope
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.reports import confirm
from actors.runtime.updates import RoomStatus
from protocols.api.access import accepts, bearer, has_scope
from protocols.api.contract import Contract
from protocols.api.lookups import find_report
from protocols.api.replies import Problem, read_body, reply
from protocols.wires.seating import Ticket
from worlds.contract.settings import unknown_name
from worlds.contract.world import Role

_SEAT_OR_ADMIN = ["seat", "admin"]


class RoomPlayer(Struct):
    id: str
    name: str
    built_in: bool


class WaitingRoom(Struct):
    players: list[RoomPlayer]
    expected: Annotated[int, Meta(description="It starts once so many people are in. 0: never.")]
    bots: Annotated[str | None, Meta(description="The strength of the built-in bots, if any.")]
    bot_choices: list[str]
    starts_anyway: Annotated[bool, Meta(description="If so, it starts in place of closing.")]
    can_start: Annotated[bool, Meta(description="Whether enough players are in.")]
    starts_in_ms: Annotated[int | None, Meta(description="Once the countdown has begun.")]
    closes_in_ms: int


class RoomAnswer(Struct):
    room: Annotated[WaitingRoom | None, Meta(description="Null unless the game waits in one.")]


class RoomChange(Struct, forbid_unknown_fields=True):
    bots: Annotated[str, Meta(max_length=100, description="One of the room's `bot_choices`.")]


def _ms_until(time: float) -> int:
    return max(0, round((time - trio.current_time()) * 1000))


def _waiting_room(game: GameHandle) -> RoomStatus | None:
    return game.summary.room if game.ending is None else None


def _show(game: GameHandle | None) -> Response:
    if game is None or (room := _waiting_room(game)) is None:
        return reply(RoomAnswer(None))
    choices, terms = game.kind.strengths, room.terms
    shown = WaitingRoom(
        players=[
            RoomPlayer(one.id, one.name, room.roles.get(one.id) is Role.BOT)
            for one in game.summary.players
        ],
        expected=terms.expected,
        bots=game.kind.strength_of(terms.bots),
        bot_choices=choices,
        starts_anyway=terms.starts_anyway,
        can_start=room.can_start,
        starts_in_ms=None if room.starts_at is None else _ms_until(room.starts_at),
        closes_in_ms=_ms_until(room.closes_at),
    )
    return reply(RoomAnswer(shown))


class RoomRoutes:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def add_to(self, games: Blueprint) -> None:
        games.get("/<game_id>/room")(self.show_room)
        games.patch("/<game_id>/room")(self.change_room)
        games.post("/<game_id>/room/start")(self.start_room)

    @Contract(RoomAnswer)
    async def show_room(self, game_id: str) -> Response:
        """Show a game's waiting room."""
        await find_report(self._lobby, game_id)
        return _show(self._lobby.find(game_id))

    @accepts(Scope.GAMES_MANAGE)
    @Contract(RoomAnswer, RoomChange, credentials=_SEAT_OR_ADMIN)
    async def change_room(self, game_id: str) -> Response:
        """Choose the strength of the bots, as one of a waiting room's players."""
        change = await read_body(RoomChange)
        game, _ = await self._own_room(game_id)
        if not (choices := game.kind.strengths):
            raise Problem(409, f"{game.kind.name} has no built-in bots")
        if change.bots not in game.kind.bots:
            raise Problem(400, f"bots: {unknown_name(change.bots, choices)}", "bots")
        game.choose_bots(change.bots)
        await confirm(self._lobby, game)
        return _show(game)

    @accepts(Scope.GAMES_MANAGE)
    @Contract(RoomAnswer, credentials=_SEAT_OR_ADMIN)
    async def start_room(self, game_id: str) -> Response:
        """Begin a waiting room's countdown, as one of its players. Once begun, it just goes on."""
        game, room = await self._own_room(game_id)
        if not room.can_start:
            raise Problem(409, "the game needs more players")
        game.begin()
        await confirm(self._lobby, game)
        return _show(game)

    async def _own_room(self, game_id: str) -> tuple[GameHandle, RoomStatus]:
        """One in which the caller has a say."""
        if not (key := bearer()):
            why = "send your seat's key as `Authorization: Bearer KEY`"
            raise Problem(401, why, "Authorization")
        await find_report(self._lobby, game_id)
        if (game := self._lobby.find(game_id)) is None or (room := _waiting_room(game)) is None:
            raise Problem(409, "the game is not in a waiting room")
        if not has_scope(Scope.GAMES_MANAGE):
            if Ticket.from_query({"seat": key}).key not in game.summary.bindings.values():
                raise Problem(403, "that key holds no seat in this game", "Authorization")
            if room.terms.starts_anyway:
                raise Problem(403, "this game starts by itself, on the same terms for all")
        return game, room
