"""Opens connections to others, and says why one failed without naming the address."""

import errno
import os
import socket
import ssl
from collections.abc import Callable
from functools import cache, partial
from itertools import chain, zip_longest
from typing import Any

import trio
from trio_websocket import ConnectionRejected

from protocols.transport.refusals import explain_rejection
from protocols.transport.stream import LeanStream

# Look-ups of strangers' names have threads of their own, so a slow one holds up no other work.
_LOOKUPS_AT_ONCE = 64
_lookups = trio.lowlevel.RunVar[trio.CapacityLimiter]("lookups")
# Under the 250 ms of RFC 8305, since a bot's first poll has only a tick.
_NEXT_ADDRESS_AFTER_S = 0.05
_MOST_RACED = 16
# The address that last won the race for each host and port, oldest first.
_winners = trio.lowlevel.RunVar[dict[tuple[str, int], str]]("winners")
_MOST_WINNERS = 4096


class Forbidden(Exception):
    """The host has no address that we may connect to."""


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


async def dial(host: str, port: int) -> LeanStream:
    found = await trio.socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return await _dial_any(host, port, _addresses(found))


async def permitted_addresses(host: str, permits: Callable[[str], bool]) -> list[str]:
    """Raises `Forbidden`, or `OSError` if the name does not resolve."""
    look_up = partial(socket.getaddrinfo, host.encode(), None, type=socket.SOCK_STREAM)
    try:
        found = look_up(flags=socket.AI_NUMERICHOST)
    except socket.gaierror:
        _lookups.set(limiter := _lookups.get(trio.CapacityLimiter(_LOOKUPS_AT_ONCE)))
        found = await trio.to_thread.run_sync(look_up, abandon_on_cancel=True, limiter=limiter)
    if permitted := list(filter(permits, _addresses(found))):
        return permitted
    raise Forbidden


async def dial_guarded(host: str, port: int, permits: Callable[[str], bool]) -> LeanStream:
    """Connects to the very address that was checked, so a second look-up cannot change it."""
    return await _dial_any(host, port, await permitted_addresses(host, permits))


def _addresses(found: list[Any]) -> list[str]:
    """A link-local address keeps its interface."""
    places = (entry[-1] for entry in found)
    return list(dict.fromkeys(f"{at[0]}%{at[3]}" if any(at[3:]) else at[0] for at in places))


async def _dial_any(host: str, port: int, addresses: list[str]) -> LeanStream:
    if len(addresses) == 1:
        return await _connect(addresses[0], port)
    _winners.set(winners := _winners.get({}))
    winner, stream = await _race(_in_order(addresses, winners.get((host, port))), port)
    winners.pop((host, port), None)
    winners[host, port] = winner
    if len(winners) > _MOST_WINNERS:
        del winners[next(iter(winners))]
    return stream


def _in_order(addresses: list[str], winner: str | None) -> list[str]:
    """The last winner leads. IPv4 and IPv6 take turns, since a whole family may be dead."""
    ranked = sorted(addresses, key=lambda address: address != winner)
    leading = [one for one in ranked if (":" in one) == (":" in ranked[0])]
    others = [one for one in ranked if (":" in one) != (":" in ranked[0])]
    return list(filter(None, chain(*zip_longest(leading, others))))[:_MOST_RACED]


async def _race(addresses: list[str], port: int) -> tuple[str, LeanStream]:
    """trio's own race takes only a name, which it would look up again."""
    opened: list[tuple[str, LeanStream]] = []
    errors: list[OSError] = []

    async def attempt(address: str, failed: trio.Event) -> None:
        try:
            opened.append((address, await _connect(address, port)))
            nursery.cancel_scope.cancel()
        except OSError as error:
            errors.append(error)
            failed.set()

    try:
        async with trio.open_nursery() as nursery:
            for address in addresses:
                nursery.start_soon(attempt, address, failed := trio.Event())
                with trio.move_on_after(_NEXT_ADDRESS_AFTER_S):
                    await failed.wait()
        if not opened:
            raise errors[-1]  # A family with no route fails first, and says least.
        return opened.pop(0)
    finally:
        for _, stream in opened:
            stream.close()


async def _connect(address: str, port: int) -> LeanStream:
    opened = await trio.open_tcp_stream(address, port)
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
            return explain_rejection(error)
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
    return os.strerror(errno.ETIMEDOUT).lower()
