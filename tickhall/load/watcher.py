"""A simulated watcher of any game, on the socket that the console uses."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec
import trio

from protocols.console.frames import Frame, Scenery
from protocols.console.watching import PATH
from protocols.transport.websocket import SocketClosed
from tickhall.load.delayed_socket import open_socket
from tickhall.load.nodes import RECONNECT_AFTER_S, Nodes, websocket_url
from tickhall.load.player import DROPPED, PATIENCE_S, Player, Violation

_read_scenery = msgspec.json.Decoder(Scenery).decode
_read_frame = msgspec.json.Decoder(Frame).decode


class Watcher(Player):
    def __init__(self, kind: str, game_id: str, nodes: Nodes, **options: Any) -> None:
        self.game = kind
        super().__init__(**options)
        self._resource, self._nodes = PATH + game_id, nodes
        self._connection = trio.CancelScope()
        self._has_scenery = self._is_done = False

    async def watch(self, has_ended: Callable[[], Awaitable[bool]]) -> None:
        """Until the game ends. What goes wrong is recorded, not raised."""
        with self._network.connection(self._drop):
            while not self._is_done:
                if (cause := await self._connect_and_watch()) is None:
                    continue
                # Most games are over when they close the socket, and their watchers then cancelled.
                await trio.sleep(RECONNECT_AFTER_S * (1 + self.random.random()))
                if await has_ended():
                    return
                self._fail(cause)

    async def _connect_and_watch(self) -> str | None:
        """Returns why it stopped, unless that was our own doing."""
        url = websocket_url(self._nodes.in_turn()[0], self._resource)
        self._has_scenery = False
        with trio.CancelScope() as self._connection:
            try:
                async with open_socket(url, PATIENCE_S, self._path) as socket:
                    with suppress(SocketClosed):
                        await socket.read(self._receive)
            except ConnectionError as error:
                return f"a watcher cannot connect: {error}"
            return "the server closed a watcher's connection"
        return None

    async def _receive(self, message: bytes) -> None:
        try:
            if self._has_scenery:
                _read_frame(message)
                self._count("watched_frames")
            else:
                _read_scenery(message)
                self._has_scenery = True
        except (msgspec.DecodeError, UnicodeError) as error:
            self._violated(Violation(f"a watcher got a malformed frame: {error}"))
            self._is_done = True
            self._connection.cancel()

    def _drop(self) -> None:
        self._count(DROPPED)
        self._connection.cancel()
