"""The WebSocket through which scenes reach a server. A test can put one in memory in its place."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Protocol
from urllib.parse import urlsplit

import h11
import httpx
import trio
from trio_websocket import ConnectionClosed, HandshakeError, wrap_client_stream
from typer import BadParameter
from wsproto.utilities import ProtocolError

from protocols.transport.dialling import explain, tls_context
from tickhall.system.text import escaped

_CONNECT_WITHIN_S = 10
_CLOSE_WITHIN_S = 0.5
_QUEUED = 8  # Messages read ahead. When it is full, TCP holds the server back.


class Socket(Protocol):
    """Both methods raise `ConnectionClosed`, which has the close code."""

    async def send_message(self, message: str) -> None: ...

    async def get_message(self) -> str | bytes: ...


Connect = Callable[[str], AbstractAsyncContextManager[Socket]]


def websocket_url(text: str) -> str:
    """Checks a command's argument, and gives it in ASCII."""
    try:
        url = httpx.URL(text)
        port, host = urlsplit(text).port, url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise BadParameter(f"it is not a URL: {escaped(str(error))}") from None
    if url.scheme not in ("ws", "wss") or not host or port == 0:
        raise BadParameter(f"expected ws://HOST:PORT/PATH or wss://..., not {text!a}")
    if url.userinfo:
        raise BadParameter("a WebSocket's URL cannot hold a user or a password")
    return str(url)


@asynccontextmanager
async def open_socket(address: str) -> AsyncIterator[Socket]:
    """Raises a plain `ConnectionError`, which says why, if it cannot connect."""
    url, failure = httpx.URL(address), None
    host, is_secure = url.raw_host.decode(), url.scheme == "wss"
    stream: trio.SocketStream | trio.SSLStream[trio.SocketStream] | None = None
    try:
        async with trio.open_nursery() as nursery:
            with trio.fail_after(_CONNECT_WITHIN_S):
                stream = await trio.open_tcp_stream(host, url.port or (443 if is_secure else 80))
                if is_secure:
                    stream = trio.SSLStream(
                        stream, tls_context(), server_hostname=host, https_compatible=True
                    )
                    await stream.do_handshake()
                place = url.netloc.decode(), url.raw_path.decode()
                socket = await wrap_client_stream(
                    nursery, stream, *place, message_queue_size=_QUEUED
                )
            yield socket
            with trio.move_on_after(_CLOSE_WITHIN_S), suppress(ConnectionClosed):
                await socket.aclose()
            nursery.cancel_scope.cancel()
    except* trio.TooSlowError:
        failure = f"no {'handshake' if stream else 'answer'} came within {_CONNECT_WITHIN_S} s"
    except* (ProtocolError, h11.ProtocolError, ConnectionClosed, UnicodeError):
        failure = "what answers there does not speak WebSocket"
    except* (OSError, HandshakeError, trio.BrokenResourceError) as errors:
        failure = explain(errors)
    finally:
        if stream is not None:
            await trio.aclose_forcefully(stream)
    if failure is not None:
        raise ConnectionError(failure)
