"""An HTTP server for simulated bots. It has to cost less than the polls that it answers."""

import secrets
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Protocol

import httptools
import trio

from protocols.transport.addresses import host_and_port
from protocols.transport.binding import bind
from protocols.transport.stream import GONE, LeanStream
from tickhall.load.network import current_network

_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
_LONGEST_REQUEST = 1 << 20


class PolledPlayer(Protocol):
    async def answer(self, headers: Mapping[bytes, bytes], body: bytes) -> bytes:
        """The body of the reply to one poll. The headers' names are in lower case."""


class _Request:
    """What httptools fills in."""

    def __init__(self) -> None:
        self.path = self.body = b""
        self.headers: dict[bytes, bytes] = {}
        self.complete = False

    def on_url(self, part: bytes) -> None:
        self.path += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_body(self, part: bytes) -> None:
        self.body += part

    def on_message_complete(self) -> None:
        self.complete = True


class BotHost:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._players: dict[bytes, PolledPlayer] = {}

    def add(self, player: PolledPlayer) -> str:
        """Returns the URL to register the player under."""
        path = f"/{secrets.token_hex(8)}"
        self._players[path.encode()] = player
        return self._base_url + path

    def remove(self, url: str) -> None:
        del self._players[url.removeprefix(self._base_url).encode()]

    async def _accept(self, listening: socket.socket, nursery: trio.Nursery) -> None:
        while True:
            await trio.lowlevel.wait_readable(listening)
            try:
                nursery.start_soon(self._serve, LeanStream(listening.accept()[0]))
            except OSError:
                await trio.sleep(0.01)

    async def _serve(self, stream: LeanStream) -> None:
        is_answering = is_dropped = False

        def drop() -> None:
            """As a web server closes a kept connection: between two requests."""
            nonlocal is_dropped
            is_dropped = True
            if not is_answering:
                stream.close()

        try:
            with current_network().connection(drop), suppress(*GONE, httptools.HttpParserError):
                while not is_dropped and (request := await _read_request(stream)):
                    if (player := self._players.get(request.path)) is None:
                        await stream.send_all(_NOT_FOUND)
                        continue
                    is_answering = True
                    body = await player.answer(request.headers, request.body)
                    head = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body)
                    await stream.send_all(head + body)
                    is_answering = False
        finally:
            stream.close()


async def _read_request(stream: LeanStream) -> _Request | None:
    request, size = _Request(), 0
    parser = httptools.HttpRequestParser(request)
    while not request.complete:
        data = await stream.receive_some()
        if not data or (size := size + len(data)) > _LONGEST_REQUEST:
            return None
        with suppress(httptools.HttpParserUpgrade):
            parser.feed_data(data)
    return request


@asynccontextmanager
async def open_bot_host(
    host: str = "127.0.0.1", port: int = 0, *, public_host: str | None = None
) -> AsyncIterator[BotHost]:
    """Listens on `host`. The bots' URLs name `public_host`, if that is how the server gets here."""
    with bind(host, port, socket.SOCK_STREAM) as listening:
        bots = BotHost(f"http://{host_and_port(public_host or host, listening.getsockname()[1])}")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bots._accept, listening, nursery)
            yield bots
            nursery.cancel_scope.cancel()
