"""The routes under /api/v1/games. A change is answered once it is made and stored."""

from operator import itemgetter

from quart import Blueprint, Response, request

from actors.game import Game
from actors.kind import Entrant
from actors.lobby import Lobby
from actors.storage.formats import GameState, Report
from actors.storage.store import Query
from protocols.addresses import Addresses
from protocols.api import models
from protocols.api.creation import Creation
from protocols.api.replies import Problem, read_body, reply
from protocols.cluster.http import HttpRelay
from worlds.settings import BadSetting, unknown_name

PREFIX = "/api/v1/games"
REPLAY_TYPE = "application/octet-stream"
PAGE_SIZE, LARGEST_PAGE = 100, 1000
STATES, ORDERS = [*GameState, "live", "ended"], ["oldest", "newest"]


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
        return routes

    async def list_games(self) -> Response:
        """List games, oldest first unless `order` says otherwise."""
        limit = _number("limit", PAGE_SIZE, range(1, LARGEST_PAGE + 1))
        query = Query(
            kind=_choice("game", list(self._lobby.kinds)),
            state=_choice("state", STATES),
            search=request.args.get("search", ""),
            newest_first=_choice("order", ORDERS) == "newest",
            past=_number("cursor", 0, range(2**63)) or None,
            limit=limit + 1,
        )
        # The live ones first, or a game that ends meanwhile is in neither.
        listed = await self.live_games(query, request.host) + await self._relay.live_games(query)
        listed += self._listed(await self._lobby.archive.results(query), request.host)
        latest = {game.id: (number, game) for number, game in listed}
        found = sorted(latest.values(), key=itemgetter(0), reverse=query.newest_first)
        games = [game for _, game in found[:limit]]
        return reply(models.GamePage(games, str(found[limit - 1][0]) if found[limit:] else None))

    async def live_games(self, query: Query, host: str) -> list[tuple[int, models.Game]]:
        """This node's part of a list."""
        return self._listed(await self._lobby.live_reports(query), host)

    def _listed(self, found: list[tuple[int, Report]], host: str) -> list[tuple[int, models.Game]]:
        addresses = self._addresses.as_reached_by(host)
        return [(number, models.Game.of(report, addresses)) for number, report in found]

    async def create_game(self) -> Response:
        """Create a game. Sending the same `Idempotency-Key` header again makes no second one."""
        if isinstance(game := await Creation(self._lobby, self._relay).run(), Response):
            return game
        response = self._show(game, 201)
        response.location = (
            f"{self._addresses.public_url or ''}".rstrip("/") + f"{PREFIX}/{game.id}"
        )
        return response

    async def show_game(self, game_id: str) -> Response:
        """Show a game."""
        return self._show(await self._report(game_id))

    async def end_game(self, game_id: str) -> Response:
        """End a game and tell its players. Ending it again changes nothing."""
        if (game := self._lobby.games.get(game_id)) is None:
            return self._show(await self._report(game_id))
        game.end()
        return await self._show_settled(game)

    async def get_replay(self, game_id: str) -> Response:
        """Get the replay file of a game that has ended."""
        if (report := await self._report(game_id)).state not in ("finished", "failed"):
            raise Problem(409, "a game has a replay once it has ended")
        if (replay := await self._lobby.archive.replay(report)) is None:
            raise Problem(410, "the replay has expired, or was lost")
        disposition = {"Content-Disposition": f'attachment; filename="{report.id}.replay"'}
        return Response(replay, headers=disposition, content_type=REPLAY_TYPE)

    async def add_bot(self, game_id: str) -> Response:
        """Add a bot to a live arena."""
        bot = await read_body(models.NewBot)
        game = await self._live(game_id)
        if not game.kind.takes_entrants:
            raise Problem(409, f"{game.kind.name} games take no bots from outside")
        link = game.wire.add_bot(Entrant(bot.name, bot.url))
        response = await self._show_settled(game, 201)
        if link.dismissal is not None and not link.seat:
            raise Problem(409, link.dismissal.text)
        return response

    async def pause_game(self, game_id: str) -> Response:
        """Hold a game's clock."""
        (game := await self._live(game_id)).pause(True)
        return await self._show_settled(game)

    async def resume_game(self, game_id: str) -> Response:
        """Let a paused game go on."""
        (game := await self._live(game_id)).pause(False)
        return await self._show_settled(game)

    async def remove_player(self, game_id: str, player_id: str) -> Response:
        """Remove a player from a game."""
        game = await self._live(game_id)
        if all(player.id != player_id for player in game.report().players):
            raise Problem(404, f"the game has no player {player_id[:40]!r}")
        game.remove(player_id)
        return await self._show_settled(game)

    async def _report(self, game_id: str) -> Report:
        if (report := await self._lobby.report(game_id)) is None:
            raise Problem(404, f"there is no game {game_id[:40]!r}")
        return report

    async def _live(self, game_id: str) -> Game:
        if (game := self._lobby.find(game_id)) is None:
            await self._report(game_id)
            raise Problem(409, "the game has ended")
        return game

    async def _show_settled(self, game: Game, status: int = 200) -> Response:
        return self._show(await self._lobby.confirm(game), status)

    def _show(self, report: Report, status: int = 200) -> Response:
        return reply(models.Game.of(report, self._addresses.as_reached_by(request.host)), status)


def _choice(name: str, choices: list[str]) -> str | None:
    value = request.args.get(name)
    if value is not None and value not in choices:
        raise BadSetting(name, unknown_name(value, choices))
    return value


def _number(name: str, default: int, allowed: range) -> int:
    text = request.args.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) in allowed):
        raise BadSetting(name, f"must be a whole number from {allowed[0]} to {allowed[-1]}")
    return int(text)
