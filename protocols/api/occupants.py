"""The routes that say who sits in a live game. They are among the games' routes."""

from typing import Annotated

from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from actors.runtime.updates import Summary
from protocols.api import models
from protocols.api.access import needs
from protocols.api.contract import Contract
from protocols.api.lookups import find_live
from protocols.api.replies import Problem, reply
from worlds.contract.world import AnyWorld, Seat


class Occupant(models.Player):
    occupant: Annotated[str, Meta(description="It changes whenever the seat changes hands.")]


class Occupants(Struct):
    players: list[Occupant]


class OccupantDetails(Occupant):
    leaving_ends_game: Annotated[bool, Meta(description="As things stand, by the game's rules.")]


def _occupants(summary: Summary) -> list[Occupant]:
    """Where the standings list a seat twice, the later is its present player's."""
    return [
        Occupant(one.id, one.name, one.score, summary.occupant(one.id) or "")
        for one in {one.id: one for one in summary.players}.values()
    ]


def _leaving_ends_game(rules: type[AnyWorld], saved: bytes, seat: Seat) -> bool:
    if seat in (world := rules.restore(saved)).seats():
        world.leave(seat)
    return bool(world.state.over)


def add_occupant_routes(routes: Blueprint, lobby: Lobby) -> None:
    @routes.get("/<game_id>/players")
    @needs(Scope.GAMES_READ)
    @Contract(Occupants)
    async def list_occupants(game_id: str) -> Response:
        """List a live game's players, each with the `occupant` that a removal can name."""
        return reply(Occupants(_occupants((await find_live(lobby, game_id)).summary)))

    @routes.get("/<game_id>/players/<player_id>")
    @needs(Scope.GAMES_READ)
    @Contract(OccupantDetails)
    async def show_occupant(game_id: str, player_id: str) -> Response:
        """Show a live game's player, and whether removing them would end the game."""
        game = await find_live(lobby, game_id)
        if (saved := await game.copy()) is None:
            raise Problem(409, "the game has ended")
        for one in _occupants(game.summary):
            if one.id == player_id:
                ends = await lobby.spare.in_thread(_leaving_ends_game, game.rules, saved, one.id)
                return reply(OccupantDetails(one.id, one.name, one.score, one.occupant, ends))
        raise Problem(404, f"the game has no player {player_id[:40]!r}")
