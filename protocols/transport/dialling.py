"""Opens connections to others, and says why one failed without naming the address."""

import errno
import os
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import trio
from trio_websocket import ConnectionRejected

from protocols.transport.stream import LeanStream

# Look-ups of strangers' names have threads of their own, so a slow one holds up no other work.
_LOOKUPS_AT_ONCE = 64
_lookups = trio.lowlevel.RunVar[trio.CapacityLimiter]("lookups")
_NEXT_ADDRESS_AFTER_S = 1.5


class Forbidden(Exception):
    """The host has no address that we may connect to."""


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


async def dial(host: str, port: int) -> LeanStream:
    opened = await trio.open_tcp_stream(host, port)
    return LeanStream(socket.socket(fileno=opened.socket.detach()))


async def permitted_addresses(host: str, permits: Callable[[str], bool]) -> list[str]:
    """Raises `Forbidden`, or `OSError` if the name does not resolve."""
    look_up = partial(socket.getaddrinfo, host.encode(), None, type=socket.SOCK_STREAM)
    try:
        found = look_up(flags=socket.AI_NUMERICHOST)
    except socket.gaierror:
        _lookups.set(limiter := _lookups.get(trio.CapacityLimiter(_LOOKUPS_AT_ONCE)))
        found = await trio.to_thread.run_sync(look_up, abandon_on_cancel=True, limiter=limiter)
    addresses = dict.fromkeys(str(address[0]) for *_, address in found)
    if permitted := list(filter(permits, addresses)):
        return permitted
    raise Forbidden


async def dial_guarded(host: str, port: int, permits: Callable[[str], bool]) -> LeanStream:
    """Connects to the very address that was checked, so a second look-up cannot change it."""
    *others, last = await permitted_addresses(host, permits)
    for address in others:
        with suppress(OSError), trio.move_on_after(_NEXT_ADDRESS_AFTER_S):
            return await dial(address, port)
    return await dial(last, port)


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
