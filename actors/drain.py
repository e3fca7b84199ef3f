"""Winding a server down: no new games, and a stop once the others end or time is up."""

import math

import structlog
import trio

from actors.lobby import Lobby
from actors.storage.formats import GameState

log = structlog.get_logger()


class Drain:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._deadline = math.inf
        self.begun = trio.Event()

    def begin(self, within_s: float) -> None:
        """Asking again sets a new deadline."""
        self._lobby.refusal = "the server is draining, and takes no new games"
        self._deadline = trio.current_time() + within_s
        self.begun.set()
        log.info("draining", games=self.games_left, within_s=within_s)

    @property
    def games_left(self) -> int:
        """One that the server keeps going counts only while someone plays in it."""
        return sum(
            not game.record.label
            or (bool(game.record.bindings) and game.state != GameState.WAITING)
            for game in self._lobby.games.values()
        )

    async def wait(self) -> None:
        """Returns when a drain has run its course."""
        await self.begun.wait()
        while True:
            await trio.sleep(0.25)  # Also gives the answer to the operator time to go out.
            if not self.games_left or trio.current_time() >= self._deadline:
                return
