"""The route by which an ended game's players get a new one together."""

from typing import Annotated

from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.runtime.lobby import Lobby
from actors.runtime.rematches import NoRematch, Rematches
from actors.storage.formats import GameState
from protocols.api.access import checks_its_own_access
from protocols.api.contract import Contract
from protocols.api.lookups import find_report
from protocols.api.replies import Problem, client_address, current_gate, reply
from protocols.cluster.finder import Finder, NotFound
from protocols.limits.gate import OverLimit


class Rematch(Struct):
    id: Annotated[str, Meta(description="The new game's. Join it as any other.")]


class RematchRoutes:
    def __init__(self, lobby: Lobby, finder: Finder) -> None:
        self._lobby, self._finder = lobby, finder
        self._rematches = Rematches(lobby, self._is_live)

    def add_to(self, games: Blueprint) -> None:
        games.post("/<game_id>/rematch")(self.rematch)

    @Contract(Rematch, credentials=[""])
    @checks_its_own_access
    async def rematch(self, game_id: str) -> Response:
        """Get a new game like an ended one, in a waiting room. All who ask get the same."""
        ended = await find_report(self._lobby, game_id)
        if ended.state not in (GameState.FINISHED, GameState.FAILED):
            raise Problem(409, "a game has a rematch once it has ended")
        quota = current_gate().quota(client_address())
        try:
            quota.ask_for_seat()
            return reply(Rematch(await self._rematches.find_or_start(ended, quota.start_game)))
        except NoRematch as why:
            raise Problem(410, str(why)) from None
        except OverLimit as why:
            raise Problem(429, str(why)) from None

    async def _is_live(self, game_id: str) -> bool:
        try:
            peer = await self._finder.owner_of(game_id)
        except NotFound:
            return False
        return peer is not None or game_id in self._lobby.games
