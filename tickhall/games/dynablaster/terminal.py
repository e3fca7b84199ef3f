"""The Dynablaster client. After a dropped connection it takes its seat back."""

import secrets
from contextlib import suppress

import httpx
import msgspec
import trio
from trio_websocket import (
    ConnectionClosed,
    ConnectionRejected,
    HandshakeError,
    WebSocketConnection,
    open_websocket_url,
)

from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Reason
from protocols.dynablaster.codec import Envelope, write_command
from protocols.dynablaster.connection import PATH
from tickhall.games.dynablaster.client_board import ClientBoard
from tickhall.system.errors import CommandError
from tickhall.terminal.screen import INTERRUPT, Screen, open_screen, require_terminal

_RECONNECT_WITHIN_S = 60.0
_WORTH_RETRYING = (1001, 1006)  # The server is restarting, or the connection dropped.
_COMMANDS = {
    **dict.fromkeys(("left", "a", "h"), "ACT_LEFT"),
    **dict.fromkeys(("right", "d", "l"), "ACT_RIGHT"),
    **dict.fromkeys(("up", "w", "k"), "ACT_UP"),
    **dict.fromkeys(("down", "s", "j"), "ACT_DOWN"),
    **dict.fromkeys(("q", "Q", INTERRUPT), "QUIT"),
    " ": "ACT_BOMB",
}


def socket_url(server: httpx.URL, key: str) -> httpx.URL:
    """From a server's base URL, or the socket's own."""
    path = server.path.rstrip("/")
    if not path.endswith((PATH, "/websocket/bomberman")):
        path += PATH
    scheme = "wss" if server.scheme in ("https", "wss") else "ws"
    return server.copy_with(scheme=scheme, path=path, params={"seat": key, **server.params})


async def play_dynablaster(server: httpx.URL) -> str:
    """Returns what to print once the terminal is back to normal."""
    require_terminal()
    client = _Client(server)
    with open_screen(red="*X!<>", green="@", cyan="P", magenta="&", yellow="(O)") as screen:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(screen.read_keys, client.press)
            farewell = await client.run(screen)
            nursery.cancel_scope.cancel()
    return "\n".join([farewell, *client.board.scores()])


class _Client:
    def __init__(self, server: httpx.URL) -> None:
        self._server = server
        self._url = socket_url(server, secrets.token_urlsafe(16))
        self.board = ClientBoard()
        self._commands: Mailbox[str] = Mailbox(16)  # When full, further keys are ignored.
        self._playing = trio.CancelScope()
        self._farewell = "You left the game."
        self._give_up_at = 0.0

    def press(self, key: str) -> None:
        if (command := _COMMANDS.get(key)) == "QUIT":
            self._commands.force(command)
            self._playing.deadline = min(self._playing.deadline, trio.current_time() + 0.5)
        elif command:
            self._commands.offer(command)

    async def run(self, screen: Screen) -> str:
        screen.show(self.board.scene("Connecting..."))
        with self._playing:
            while cause := await self._connect_and_play(screen):
                if trio.current_time() >= self._give_up_at:
                    raise CommandError(f"cannot reach {self._server}: {cause}")
                screen.show(self.board.scene("Connection lost; trying again..."))
                await trio.sleep(1)
        return self._farewell

    async def _connect_and_play(self, screen: Screen) -> str | None:
        """Returns why the connection failed, or None if the game is over."""
        try:
            async with open_websocket_url(
                str(self._url), connect_timeout=5, disconnect_timeout=0.5
            ) as socket:
                await self._play(socket, screen)
        except ConnectionRejected as refusal:
            return f"it answered {refusal.status_code}, not with a WebSocket"
        except (HandshakeError, trio.TooSlowError, OSError):
            return "no server answers there"
        if socket.closed is None or socket.closed.code not in _WORTH_RETRYING:
            return None
        return "the connection was lost"

    async def _play(self, socket: WebSocketConnection, screen: Screen) -> None:
        self._commands.clear()
        self._commands.force("START")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._send_commands, socket)
            with suppress(ConnectionClosed):
                await self._read_frames(socket, screen)
            nursery.cancel_scope.cancel()

    async def _send_commands(self, socket: WebSocketConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                for command in await self._commands.take():
                    await socket.send_message(write_command(command))
                    if command == "QUIT":
                        await socket.aclose()

    async def _read_frames(self, socket: WebSocketConnection, screen: Screen) -> None:
        shared = "game" in self._server.params
        while True:
            try:
                frame = msgspec.json.decode(await socket.get_message(), type=Envelope)
            except msgspec.DecodeError:
                raise CommandError(f"{self._server} does not speak Dynablaster") from None
            if frame.error is not None and self.board.player_id is None:
                raise CommandError(frame.error)
            if frame.error == Reason.SHUTDOWN.value:
                continue
            if frame.error is not None:
                self._farewell = f"Game over: {frame.error}."
                return
            self.board.apply(frame)
            if frame.game_id:
                self._url = self._url.copy_set_param("game", frame.game_id)
            self._give_up_at = trio.current_time() + _RECONNECT_WITHIN_S
            invitation = f"Friends join with --game {self.board.game_id}" if shared else ""
            screen.show(self.board.scene(invitation))
