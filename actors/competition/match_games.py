"""What a competition does to the games of its matches, wherever they are played."""

from typing import Protocol

from actors.runtime.lobby import Lobby


class MatchGames(Protocol):
    """Each method may raise `Unavailable`."""

    async def end(self, game_id: str) -> bool:
        """False if no node has the game."""


class LocalGames:
    """Those of this node."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby

    async def end(self, game_id: str) -> bool:
        if (game := self._lobby.find(game_id)) is not None:
            game.end()
        return game_id in self._lobby.games
