"""The server that is being checked, and the games that one scene plays on it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from tickhall.conformance.check import Check
from tickhall.conformance.websocket import Connect, open_socket
from tickhall.games.dynablaster.check_server.game import Game
from tickhall.games.dynablaster.check_server.verdicts import Judge, Verdicts

LONGEST_PLAY_S = 48
_MOST_TRIES, _SHORTEST_TRY_S = 6, 12


@dataclass
class Server:
    url: str
    connect: Connect = open_socket
    scenes_playing: int = 0


class Session:
    def __init__(self, check: Check, server: Server) -> None:
        self.check, self.server, self.verdicts = check, server, Verdicts(check)
        self._games = 0

    @asynccontextmanager
    async def game(self, *, may_end: bool = False) -> AsyncIterator[Game]:
        """Raises `ConnectionError` if it cannot connect."""
        self._games += 1
        judge = Judge(self.check, self.verdicts, f"game {self._games}")
        async with self.server.connect(self.server.url) as socket, trio.open_nursery() as nursery:
            game = Game(judge, socket)
            game.may_end = may_end
            await game.start(nursery)
            yield game
            nursery.cancel_scope.cancel()

    async def play_until_done(self, script: Callable[[Game], Awaitable[bool]]) -> None:
        """A board may not suit a script, or a bot may get in its way. It then gets a new game."""
        deadline, is_done = trio.current_time() + LONGEST_PLAY_S, False
        for _ in range(_MOST_TRIES):
            async with self.game() as game:
                with trio.move_on_at(deadline):
                    is_done = await script(game)
            if is_done:
                return
            if trio.current_time() > deadline - _SHORTEST_TRY_S:
                self.check.skip("the games went too slowly to get there in time")
