"""The routes under /api/v1/games. A change is answered once it is made and stored."""

from operator import itemgetter
from typing import Any

from quart import Blueprint, Response, request

from actors.operators.scopes import Scope
from actors.runtime.handle import GameHandle
from actors.runtime.kind import Entrant
from actors.runtime.lobby import Lobby
from actors.runtime.reports import confirm, live_reports
from actors.storage.formats import GameState, Report
from actors.storage.store import Query
from protocols.api import models
from protocols.api.access import is_admin, needs
from protocols.api.arguments import choice, number, number_schema
from protocols.api.bot_urls import vet_operators_url
from protocols.api.contract import GAME_NAME, Contract
from protocols.api.creation import Creation
from protocols.api.game_settings import add_settings_route
from protocols.api.invitations import sees_private_games
from protocols.api.lookups import fetch_replay, find_ended, find_live, find_report
from protocols.api.occupants import add_occupant_routes
from protocols.api.relay import HttpRelay
from protocols.api.replies import Problem, current_guard, read_body, reply
from protocols.transport.addresses import Addresses

PREFIX = "/api/v1/games"
LARGEST_PAGE = 1000
_REPLAY_TYPE = "application/octet-stream"
_STATES, _ORDERS = [*GameState, "live", "ended"], ["oldest", "newest"]
_LIMIT, _CURSOR = number_schema(1, LARGEST_PAGE, 100), number_schema(0, 2**63 - 1, 0)
_OCCUPANT = {"type": "string", "description": "From the list of the game's players."}
_LIST_QUERY: dict[str, dict[str, Any]] = {
    "game": GAME_NAME,
    "state": {"enum": _STATES},
    "search": {"type": "string", "description": "Part of a live game's id or player."},
    "order": {"enum": _ORDERS},
    "limit": _LIMIT,
    "cursor": {"type": "string", "pattern": "^[0-9]{1,18}$"},
}


class GameRoutes:
    def __init__(self, lobby: Lobby, addresses: Addresses, relay: HttpRelay) -> None:
        self._lobby, self._addresses, self._relay = lobby, addresses, relay

    def blueprint(self) -> Blueprint:
        routes = Blueprint("games", __name__, url_prefix=PREFIX)
        routes.get("")(self.list_games)
        routes.post("")(self.create_game)
        routes.get("/<game_id>")(self.show_game)
        routes.delete("/<game_id>")(self.end_game)
        routes.get("/<game_id>/replay")(self.get_replay)
        routes.post("/<game_id>/bots")(self.add_bot)
        routes.post("/<game_id>/pause")(self.pause_game)
        routes.post("/<game_id>/resume")(self.resume_game)
        routes.delete("/<game_id>/players/<player_id>")(self.remove_player)
        add_occupant_routes(routes, self._lobby)
        add_settings_route(routes, self._lobby)
        return routes

    @Contract(models.GamePage, query=_LIST_QUERY, credentials=["", "admin"])
    async def list_games(self) -> Response:
        """List games, oldest first unless `order` says otherwise. Private ones take a token."""
        limit = number("limit", _LIMIT)
        query = Query(
            kind=choice("game", list(self._lobby.kinds)),
            state=choice("state", _STATES),
            search=request.args.get("search", ""),
            newest_first=choice("order", _ORDERS) == "newest",
            past=number("cursor", _CURSOR) or None,
            limit=limit + 1,
            private=sees_private_games(),
        )
        # The live ones first, or a game that ends meanwhile is in neither.
        listed = await self.live_games(query, request.host) + await self._relay.live_games(query)
        listed += self._listed(await self._lobby.archive.results(query), request.host)
        latest = {entry[1].id: entry for entry in listed}
        found = sorted(latest.values(), key=itemgetter(0), reverse=query.newest_first)
        games = [game for _, game in found[:limit]]
        return reply(models.GamePage(games, str(found[limit - 1][0]) if found[limit:] else None))

    async def live_games(self, query: Query, host: str) -> list[tuple[int, models.Game]]:
        """This node's part of a list."""
        return self._listed(await live_reports(self._lobby, query), host)

    def _listed(self, found: list[tuple[int, Report]], host: str) -> list[tuple[int, models.Game]]:
        addresses = self._addresses.as_reached_by(host)
        return [(place, models.Game.of(report, addresses)) for place, report in found]

    @needs(Scope.GAMES_CREATE)
    @Contract(models.Game, models.NewGame, 201)
    async def create_game(self) -> Response:
        """Create a game. Sending the same `Idempotency-Key` header again makes no second one."""
        creation = Creation(self._lobby, self._relay)
        if isinstance(game := await creation.run(), Response):
            return game
        addresses = self._addresses.as_reached_by(request.host)
        response = reply(models.Game.of(game, addresses).inviting(creation.invitation), 201)
        response.location = self._addresses.location(f"{PREFIX}/{game.id}")
        return response

    @Contract(models.Game)
    async def show_game(self, game_id: str) -> Response:
        """Show a game."""
        return self._show(await find_report(self._lobby, game_id))

    @needs(Scope.GAMES_MANAGE)
    @Contract(models.Game)
    async def end_game(self, game_id: str) -> Response:
        """End a game and tell its players. Ending it again changes nothing."""
        if (game := self._lobby.games.get(game_id)) is None:
            return self._show(await find_report(self._lobby, game_id))
        game.end()
        return await self._show_settled(game)

    @Contract(None, also=_REPLAY_TYPE)
    async def get_replay(self, game_id: str) -> Response:
        """Get the replay file of a game that has ended."""
        report = await find_ended(self._lobby, game_id)
        replay = await fetch_replay(self._lobby, report)
        disposition = {"Content-Disposition": f'attachment; filename="{report.id}.replay"'}
        return Response(replay, headers=disposition, content_type=_REPLAY_TYPE)

    @needs(Scope.GAMES_MANAGE)
    @Contract(models.Game, models.NewBot, 201)
    async def add_bot(self, game_id: str) -> Response:
        """Add a bot to a live game."""
        bot = await read_body(models.NewBot)
        game = await find_live(self._lobby, game_id)
        if not game.kind.takes_entrants:
            raise Problem(409, f"{game.kind.name} games take no bots from outside")
        if stranger := not is_admin():
            await vet_operators_url(bot.url, game.kind.bots, current_guard())
        link = game.add_bot(Entrant(bot.name, bot.url, stranger))
        response = await self._show_settled(game, 201)
        if link.dismissal is not None and not link.seat:
            raise Problem(409, link.dismissal.text)
        return response

    @needs(Scope.GAMES_MANAGE)
    @Contract(models.Game)
    async def pause_game(self, game_id: str) -> Response:
        """Hold a game's clock."""
        (game := await find_live(self._lobby, game_id)).pause(True)
        return await self._show_settled(game)

    @needs(Scope.GAMES_MANAGE)
    @Contract(models.Game)
    async def resume_game(self, game_id: str) -> Response:
        """Let a paused game go on."""
        (game := await find_live(self._lobby, game_id)).pause(False)
        return await self._show_settled(game)

    @needs(Scope.GAMES_MANAGE)
    @Contract(models.Game, query={"occupant": _OCCUPANT})
    async def remove_player(self, game_id: str, player_id: str) -> Response:
        """Remove a player from a game. With `occupant`, it is 409 if they have left the seat."""
        game = await find_live(self._lobby, game_id)
        if (occupant := request.args.get("occupant")) is not None:
            if not await game.try_to_remove(player_id, occupant):
                raise Problem(409, "that player has left the seat; nobody was removed", "occupant")
        elif all(player.id != player_id for player in game.summary.players):
            raise Problem(404, f"the game has no player {player_id[:40]!r}")
        else:
            game.remove(player_id)
        return await self._show_settled(game)

    async def _show_settled(self, game: GameHandle, status: int = 200) -> Response:
        return self._show(await confirm(self._lobby, game), status)

    def _show(self, report: Report, status: int = 200) -> Response:
        return reply(models.Game.of(report, self._addresses.as_reached_by(request.host)), status)
