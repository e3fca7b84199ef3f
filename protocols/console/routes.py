"""The console's HTTP routes. With no docstrings, they stay out of the API's description."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from quart import Blueprint, Response, request

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from protocols.api.access import checks_its_own_access, needs
from protocols.api.game_settings import GameSettings
from protocols.api.replies import read_body, reply
from protocols.console import overview
from protocols.console.assets import Assets
from protocols.console.catalogue import InstalledGame
from protocols.console.qr_codes import QrRequest, qr_rows
from protocols.console.replays import ReplaySegments
from protocols.transport.addresses import Addresses


def console_routes(
    lobby: Lobby,
    games: Sequence[InstalledGame],
    addresses: Addresses,
    udp_ports: Mapping[str, int],
    directions: Callable[[Addresses], str],
    ask_all: Callable[[], Awaitable[list[bytes]]],
) -> Blueprint:
    routes, segments = Blueprint("console", __name__), ReplaySegments(lobby)
    assets = Assets({game.kind.name: game.scripts for game in games if game.scripts})

    @routes.get("/")
    async def front_page() -> Response:
        if "text/html" in request.headers.get("Accept", ""):
            response = assets.page()
        else:
            text = directions(addresses.as_reached_by(request.host))
            response = Response(text, content_type="text/plain; charset=utf-8")
        response.vary.add("Accept")
        return response

    @routes.get("/console/assets/<stamp>/<path:name>")
    async def asset(stamp: str, name: str) -> Response:
        return assets.file(stamp, name)

    @routes.get("/console/games")
    async def installed_games() -> Response:
        shown = addresses.as_reached_by(request.host)
        listed = [
            {**game.describe(shown, udp_ports), "files": assets.files_of(game.kind.name)}
            for game in games
        ]
        return reply({"games": listed})

    @routes.get("/console/defaults")
    @needs(Scope.GAMES_CREATE)
    async def configured_defaults() -> Response:
        return reply({name: GameSettings.of(kind.defaults) for name, kind in lobby.kinds.items()})

    @routes.get("/console/addresses")
    async def where_to_connect() -> Response:
        shown = addresses.as_reached_by(request.host)
        udp = {"udp_host": shown.udp_host, **udp_ports}
        return reply({"http": shown.http, "websocket": shown.websocket(""), **udp})

    @routes.post("/console/qr-code")
    @checks_its_own_access
    async def qr_code() -> Response:
        link = (await read_body(QrRequest)).link
        return reply({"rows": await lobby.spare.in_thread(qr_rows, link)})

    @routes.get("/console/replays/<game_id>/<int:number>")
    async def segment(game_id: str, number: int) -> Response:
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=600"}
        body = await segments.get(game_id, number)
        return Response(body, headers=headers, content_type="application/json")

    @routes.get("/console/overview")
    @needs(Scope.SERVER_READ)
    async def show_overview() -> Response:
        response = reply(overview.merge(await ask_all()))
        response.cache_control.no_store = True
        return response

    return routes
