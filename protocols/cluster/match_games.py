"""Reaches the games of a competition's matches on whichever node has them."""

from actors.competition.match_games import LocalGames
from actors.runtime.kind import Unavailable
from protocols.cluster.channel import PeerError
from protocols.cluster.finder import Finder, NotFound
from protocols.cluster.messages import EndGame
from protocols.cluster.peers import Peers


class ServiceGames:
    def __init__(self, local: LocalGames, finder: Finder, peers: Peers) -> None:
        self._local, self._finder, self._peers = local, finder, peers

    async def end(self, game_id: str) -> bool:
        try:
            if (peer := await self._finder.owner_of(game_id)) is None:
                return await self.answer(EndGame(game_id))
            return bool(await self._peers.ask(peer, EndGame(game_id), bool))
        except NotFound:
            return False
        except PeerError as error:
            raise Unavailable(str(error)) from None

    async def answer(self, request: EndGame) -> bool:
        return await self._local.end(request.game_id)
