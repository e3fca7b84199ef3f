"""Opens connections to others, and says why one failed without naming the address."""

import errno
import os
import socket
import ssl
from functools import cache

import trio
from trio_websocket import ConnectionRejected

from protocols.transport.stream import LeanStream


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


async def dial(host: str, port: int) -> LeanStream:
    opened = await trio.open_tcp_stream(host, port)
    return LeanStream(socket.socket(fileno=opened.socket.detach()))


async def start_tls(tcp: LeanStream, host: str) -> trio.abc.Stream:
    context = await trio.to_thread.run_sync(tls_context)  # The first call reads every root.
    stream = trio.SSLStream(tcp, context, server_hostname=host, https_compatible=True)
    await stream.do_handshake()
    return stream


def explain(error: BaseException) -> str:
    while cause := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__:
        error = cause
    match error:
        case ssl.SSLCertVerificationError():
            return "its TLS certificate is not trusted, or is for another name"
        case ssl.SSLError():
            return "the TLS handshake failed"
        case socket.gaierror():
            return "its host name does not resolve"
        case ConnectionRejected():
            return f"it answered {error.status_code}, not with a WebSocket"
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
    return os.strerror(errno.ETIMEDOUT).lower()
