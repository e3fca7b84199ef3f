"""The list of replays. It is apart from that of games, which is in order of creation."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict
from quart import Blueprint, Response, request

from actors.runtime.lobby import Lobby
from actors.runtime.replay_search import search_replays
from actors.storage.store import Query, ReplayCursor
from protocols.api import models
from protocols.api.arguments import choice, cursor, cursor_schema, number, number_schema
from protocols.api.contract import GAME_NAME, Contract
from protocols.api.invitations import sees_private_games
from protocols.api.replies import reply
from protocols.transport.addresses import Addresses

_LIMIT = number_schema(1, 1000, 100)
_CURSOR = cursor_schema(r"[0-9]{1,11}\.[0-9]{1,17}-[0-9]{1,4}")
_QUERY: dict[str, dict[str, Any]] = {
    "game": GAME_NAME,
    "search": {"type": "string", "description": "Part of a game's id, or of a player's name."},
    "limit": _LIMIT,
    "cursor": _CURSOR,
}


class EndedGame(models.Game, kw_only=True):
    ended_at: Annotated[float, Meta(description="In seconds since 1970.")]


class ReplayPage(Struct):
    games: list[EndedGame]
    next: Annotated[
        str | None,
        Meta(description="The `cursor` for the next page, if any. An empty page may have one."),
    ]


def replay_routes(lobby: Lobby, addresses: Addresses) -> Blueprint:
    routes = Blueprint("replays", __name__)

    @routes.get("/api/v1/replays")
    @Contract(ReplayPage, query=_QUERY, credentials=["", "admin"])
    async def list_replays() -> Response:
        """List the games that have replays, the latest to end first. Private ones take a token."""
        query = Query(
            kind=choice("game", list(lobby.kinds)),
            search=request.args.get("search", ""),
            limit=number("limit", _LIMIT),
            private=sees_private_games(),
        )
        found, end = await search_replays(lobby.archive, query, _read_cursor(cursor(_CURSOR)))
        games = [
            EndedGame(**asdict(models.Game.of(result, addresses)), ended_at=ended_at)
            for ended_at, result in found
        ]
        return reply(ReplayPage(games, None if end is None else f"{end.ended_at}-{end.passed}"))

    return routes


def _read_cursor(text: str | None) -> ReplayCursor:
    """It holds no id, since a page may end at a private game."""
    if text is None:
        return ReplayCursor()
    ended_at, passed = text.split("-")
    return ReplayCursor(float(ended_at), int(passed))
