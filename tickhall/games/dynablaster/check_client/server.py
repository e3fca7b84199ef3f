"""The server's end: a WebSocket on any path, which answers START and GETMAP with the map."""

import json
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from protocols.dynablaster.codec import COMMANDS
from protocols.dynablaster.wire import PATH
from protocols.transport.addresses import Addresses
from tickhall.conformance.check import Check
from tickhall.games.dynablaster.check_client import rules
from tickhall.games.dynablaster.check_client.board import OWN_ID, Board, Changes, frame

_ORIGINAL_PATH = "/websocket/bomberman"
_MOST_KEPT = 2000
_SEND_WITHIN_S = 2.0


class Server:
    def __init__(self, check: Check, host: str, port: int) -> None:
        self._check, self.port = check, port
        self.url = Addresses(host, port).websocket(PATH)
        self.board = Board(check.random)
        self.commands: list[str] = []  # A malformed one is empty.
        self.is_refusing = False
        self.handshakes = self.closings = 0
        self._socket: WebSocketConnection | None = None
        self._has_started = False

    async def change(self, changes: Changes) -> None:
        self.board.cells |= changes
        await self.send(frame(changes))

    async def send(self, message: dict[str, Any]) -> None:
        if self._socket is None:
            return
        if (self._socket.path or "").startswith(_ORIGINAL_PATH):  # Its client reads `message`.
            message = message | {"gameId": "1", "playerId": OWN_ID, "message": json.dumps(message)}
        self._check.sent(text := json.dumps(message, separators=(",", ":")))
        with suppress(ConnectionClosed), trio.move_on_after(_SEND_WITHIN_S):
            await self._socket.send_message(text)

    async def close(self) -> None:
        self._check.event("the server closed the connection")
        if self._socket is not None:
            with trio.move_on_after(_SEND_WITHIN_S):
                await self._socket.aclose()

    async def serve(self, stream: trio.SocketStream) -> None:
        try:
            async with stream, trio.open_nursery() as nursery:
                await self._talk(nursery, stream)
                nursery.cancel_scope.cancel()
        except* Exception:  # trio-websocket raises all kinds, for what is no handshake.
            self._check.event("a connection broke the WebSocket protocol")

    async def _talk(self, nursery: trio.Nursery, stream: trio.SocketStream) -> None:
        request = await wrap_server_stream(nursery, stream)
        if self.is_refusing:
            self._check.event("a connection was refused with status 503")
            await request.reject(503, body=b"The server is full.")
            self.handshakes += 1
            return
        self._socket = connection = await request.accept()
        self._has_started = False
        self._check.event(f"connected to {request.path[:100]}")
        self.handshakes += 1
        with suppress(ConnectionClosed):
            while len(self.commands) < _MOST_KEPT:
                await self._receive(await connection.get_message())
            await trio.sleep_forever()
        if connection is self._socket:
            self._check.event("the connection ended")
            self.closings += 1

    async def _receive(self, message: str | bytes) -> None:
        self._check.received(message)
        command = _read_command(message)
        problem = "It is no command." if isinstance(message, str) else "It is a binary message."
        expected = 'text such as {"command": "START"}'
        self._check.expect(rules.FORM, command, problem, expected=expected, got=message)
        if command == "GETMAP" or (command == "START" and not self._has_started):
            await self.send(frame(self.board.cells))
        self._has_started |= command == "START"
        self.commands.append(command)


def _read_command(message: str | bytes) -> str:
    with suppress(ValueError, RecursionError):
        found = json.loads(message) if isinstance(message, str) else None
        if isinstance(found, dict) and found.get("command") in COMMANDS:
            return str(found["command"])
    return ""


@asynccontextmanager
async def open_server(check: Check, host: str, sock: socket.socket) -> AsyncIterator[Server]:
    """It takes over the listening socket."""
    server = Server(check, host, sock.getsockname()[1])
    listener = trio.SocketListener(trio.socket.from_stdlib_socket(sock))
    async with listener, trio.open_nursery() as nursery:
        nursery.start_soon(trio.serve_listeners, server.serve, [listener])
        yield server
        nursery.cancel_scope.cancel()
