"""The players' leaderboards, one route for each kind of game. Any node answers them."""

import re
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from quart import Blueprint, Response, request

from actors.players.accounts import ID_PATTERN
from actors.players.careers import Careers, Ranked
from actors.players.rows import week_of
from protocols.api.arguments import choice, cursor, cursor_schema, number
from protocols.api.contract import Contract
from protocols.api.replies import reply
from protocols.players import models
from protocols.players.access import PlayerAccess
from protocols.players.routes import LIMIT
from worlds.contract.settings import BadSetting

_PERIODS, _AROUND = ["all", "week"], f"me|{ID_PATTERN}"
_CURSOR = cursor_schema(f"[0-9]{{13}}-{ID_PATTERN}")
_QUERY: dict[str, dict[str, Any]] = {
    "period": {"enum": _PERIODS},
    "around": {"type": "string", "pattern": f"^({_AROUND})$", "description": "`me`, or an id."},
    "limit": LIMIT,
    "cursor": _CURSOR,
}


class LeaderboardRoutes:
    def __init__(self, access: PlayerAccess, careers: Careers) -> None:
        self._access, self._careers = access, careers

    def blueprint(self, kinds: Iterable[str]) -> Blueprint:
        routes = Blueprint("leaderboards", __name__, url_prefix="/api/v1/leaderboards")
        for kind in kinds:
            routes.get(f"/{kind}", endpoint=f"show_{kind}_leaderboard")(self._view(kind))
        return routes

    def _view(self, kind: str) -> Callable[[], Awaitable[Response]]:
        @Contract(models.PlayerLeaderboard, query=_QUERY, credentials=["", "player"])
        async def show() -> Response:
            """Rank this game's players by rating, for all time or for this week."""
            week = week_of(time.time()) if choice("period", _PERIODS) == "week" else None
            limit = number("limit", LIMIT)
            found = await self._page(kind, week, limit)
            standings, more = [*map(_shown, found[:limit])], found[limit:]
            next_page = found[limit - 1].position if more else None
            return reply(
                models.PlayerLeaderboard(
                    kind, "week" if week else "all", week, standings, next_page
                )
            )

        return show

    async def _page(self, kind: str, week: str | None, limit: int) -> list[Ranked]:
        """With one more, if there is a next page. A cursor goes on from a page around a player."""
        after, around = cursor(_CURSOR), request.args.get("around")
        if around is not None and not re.fullmatch(_AROUND, around):
            raise BadSetting("around", "must be `me`, or a player's id")
        if after is not None or around is None:
            return await self._careers.leaders(kind, week, after or "", limit + 1)
        player = (await self._access.require_caller()).id if around == "me" else around
        return await self._careers.around(kind, week, player, limit // 2, limit + 1)


def _shown(one: Ranked) -> models.RankedPlayer:
    entry, rating = one.entry, round(one.entry.rating.shown, 2)
    return models.RankedPlayer(one.rank, one.player, one.name, rating, entry.games, entry.wins)
