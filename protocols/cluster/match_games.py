"""Reaches the games of a competition's matches on whichever node has them."""

from typing import Any

from actors.competition.match_games import LocalGames, Turn
from actors.runtime.kind import Unavailable
from protocols.cluster.channel import PeerError
from protocols.cluster.finder import Finder, NotFound
from protocols.cluster.messages import EndGame, ShowTurn
from protocols.cluster.peers import Peers


class ServiceGames:
    def __init__(self, local: LocalGames, finder: Finder, peers: Peers) -> None:
        self._local, self._finder, self._peers = local, finder, peers

    async def end(self, game_id: str) -> bool:
        return bool(await self._ask(EndGame(game_id), bool))

    async def turn(self, game_id: str) -> Turn | None:
        turn: Turn | None = await self._ask(ShowTurn(game_id), Turn | None)
        return turn

    async def answer(self, request: EndGame | ShowTurn) -> object:
        if isinstance(request, EndGame):
            return await self._local.end(request.game_id)
        return await self._local.turn(request.game_id)

    async def _ask(self, request: EndGame | ShowTurn, answer: Any) -> Any:
        """None if no node has the game."""
        try:
            if (peer := await self._finder.owner_of(request.game_id)) is None:
                return await self.answer(request)
            return await self._peers.ask(peer, request, answer)
        except NotFound:
            return None
        except PeerError as error:
            raise Unavailable(str(error)) from None
