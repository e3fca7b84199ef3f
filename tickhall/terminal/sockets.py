"""A terminal client's WebSocket, which comes back after a restart or a dropped connection."""

from abc import ABC, abstractmethod
from contextlib import suppress

import httpx
import trio
from trio_websocket import (
    ConnectionClosed,
    ConnectionRejected,
    HandshakeError,
    WebSocketConnection,
    open_websocket_url,
)

from actors.runtime.channels import Outbox, drain
from protocols.transport.refusals import explain_rejection
from protocols.wires.seating import MATCH
from tickhall.system.errors import CommandError
from tickhall.terminal.screen import Screen, open_screen, require_terminal

_RECONNECT_WITHIN_S = 60.0
_WORTH_RETRYING = (1001, 1006)  # The server is restarting, or the connection dropped.
_LEAVE_WITHIN_S = 0.5


def socket_url(server: httpx.URL, *paths: str, **query: str) -> httpx.URL:
    """From a server's base URL, or one that ends in any of the `paths`. The first is the usual."""
    path = server.path.rstrip("/")
    if not path.endswith(paths):
        path += paths[0]
    scheme = "wss" if server.scheme in ("https", "wss") else "ws"
    return server.copy_with(scheme=scheme, path=path, params={**query, **server.params})


class SocketClient(ABC):
    screen: Screen
    greeting: str | None = None  # The first message of each connection.
    last_message: str | None = None  # What `leave` sends.

    def __init__(self, server: httpx.URL, url: httpx.URL) -> None:
        self.server, self.url = (
            server.copy_remove_param("invitation"),
            url,
        )  # Errors show the first.
        self.outgoing: Outbox[str | None] = Outbox(16)  # When full, further keys are ignored.
        self._playing = trio.CancelScope()
        self._give_up_at, self._wants_match = 0.0, server.params.get("game") == MATCH

    @abstractmethod
    def press(self, key: str) -> None: ...

    @abstractmethod
    def receive(self, message: str | bytes) -> bool:
        """False once the game is over for us. It may raise `CommandError`."""

    @abstractmethod
    def show(self, note: str) -> None: ...

    def how_to_join(self, game_id: str) -> tuple[str, list[str]]:
        """A note for the status line, or with an invitation, which is too long for it, rows."""
        is_shared = "game" in self.server.params and not self._wants_match
        note = f"Friends join with --game {game_id}" if is_shared else ""
        if note and (invitation := self.url.params.get("invitation")):
            return "", ["", f"{note} --invitation {invitation}"]
        return note, []

    def leave(self) -> None:
        self.outgoing.force(None)
        self._playing.deadline = min(self._playing.deadline, trio.current_time() + _LEAVE_WITHIN_S)

    async def run(self, **colours: str) -> None:
        """Returns once the terminal is back to normal. The arguments are for `open_screen`."""
        require_terminal()
        with open_screen(**colours) as self.screen:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.screen.read_keys, self.press)
                with self._playing:
                    await self._keep_connecting()
                nursery.cancel_scope.cancel()

    async def _keep_connecting(self) -> None:
        self.show("Finding a match..." if self._wants_match else "Connecting...")
        while cause := await self._connect_and_play():
            if trio.current_time() >= self._give_up_at:
                raise CommandError(f"cannot reach {self.server}: {cause}")
            self.show("Connection lost; trying again...")
            await trio.sleep(1)

    async def _connect_and_play(self) -> str | None:
        """Returns why the connection failed, or None if the game is over."""
        try:
            async with open_websocket_url(
                str(self.url), connect_timeout=5, disconnect_timeout=0.5
            ) as socket:
                await self._play(socket)
        except ConnectionRejected as refusal:
            return explain_rejection(refusal)
        except (HandshakeError, trio.TooSlowError, OSError):
            return "no server answers there"
        if socket.closed is None or socket.closed.code not in _WORTH_RETRYING:
            return None
        return "the connection was lost"

    async def _play(self, socket: WebSocketConnection) -> None:
        drain(self.outgoing.updates)
        if self.greeting is not None:
            self.outgoing.offer(self.greeting)
        has_heard = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._send, socket)
            with suppress(ConnectionClosed):
                while self.receive(await socket.get_message()):
                    has_heard = True
            nursery.cancel_scope.cancel()
        if has_heard:
            self._give_up_at = trio.current_time() + _RECONNECT_WITHIN_S

    async def _send(self, socket: WebSocketConnection) -> None:
        with suppress(ConnectionClosed):
            while (message := await self.outgoing.updates.receive()) is not None:
                await socket.send_message(message)
            if self.last_message is not None:
                await socket.send_message(self.last_message)
            await socket.aclose()
