"""Says in one line why Redis cannot be used, with no password and no argument of a script."""

import os
import re
import ssl
from collections.abc import Iterable
from contextlib import suppress

import trio
from coredis.exceptions import ClusterError, RedisError, UnknownCommandError

from actors.storage.redis.address import RedisAddress

_OLDEST = 7  # For the flags on a script's first line.
_NEEDED = f"Tickhall needs Redis {_OLDEST} or later, or Valkey"
_PROBE_WITHIN_S = 1.0
_ECHO = re.compile(r",? with args beginning with| script: |\n")
_SHORTEST_HIDDEN = 12  # A shorter one may be a word of the message, and a gap would give it away.
_NETWORK_ERRORS = (OSError, trio.BrokenResourceError)
_WRONG_NAME = (62, 64)  # OpenSSL's codes, for a host's name and for an address.


def describe(error: BaseException, hidden: Iterable[object]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = _ECHO.split(str(error))[0] or type(error).__name__
    if type(error) is ClusterError:  # coredis has followed redirections until it gave up.
        text = "a slot is being moved between primaries"
    if cause := _network_cause(error):
        text += f": {cause}"
    for secret in hidden:
        if isinstance(secret, str) and len(secret) >= _SHORTEST_HIDDEN:
            text = text.replace(secret, "...")
    return text


def _network_cause(error: BaseException) -> str:
    """coredis words every failure to connect alike, and keeps the reason among its causes."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            is_name = cause.verify_code in _WRONG_NAME
            advice = "use a name that it has" if is_name else "see ssl_ca_certs in the URL"
            return f"its TLS certificate is refused ({cause.verify_message.rstrip('.')}); {advice}"
        if isinstance(cause, ssl.SSLError):
            return f"TLS failed ({(cause.reason or 'cut off').lower().replace('_', ' ')})"
        if isinstance(cause, OSError) and cause.errno:
            return os.strerror(cause.errno) if cause.errno > 0 else str(cause.strerror)
        cause = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause.__cause__
    return ""


async def diagnose(address: RedisAddress) -> str | None:
    """Asks the server what it is. None if that shows nothing wrong."""
    for probe in (_wrong_scheme, _wrong_server, _wants_a_certificate):
        with trio.move_on_after(_PROBE_WITHIN_S):
            if fault := await probe(address):
                return f"{address.endpoint} {fault}"
    return None


async def _wrong_scheme(address: RedisAddress) -> str | None:
    """Tries the other scheme, and sends no password."""
    with suppress(*_NETWORK_ERRORS):
        async with await trio.open_tcp_stream(*address.endpoint) as stream:
            if address.tls is None:
                unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
                await trio.SSLStream(stream, unchecked).do_handshake()
                return "takes only TLS: begin the URL with rediss://"
            await stream.send_all(b"PING\r\n")
            if (await stream.receive_some(1)) in (b"+", b"-"):
                return "does not speak TLS: begin the URL with redis://, or name its TLS port"
    return None


async def _wants_a_certificate(address: RedisAddress) -> str | None:
    """It only listens, since a client that writes may be cut off before it reads the reason."""
    if address.tls is None:
        return None
    try:
        async with await trio.open_tcp_stream(*address.endpoint) as stream:
            host = address.endpoint.host
            await trio.SSLStream(stream, address.tls, server_hostname=host).receive_some()
    except _NETWORK_ERRORS as error:
        if isinstance(cause := error.__cause__, ssl.SSLError) and "ALERT" in (cause.reason or ""):
            return f"refuses this node: {_network_cause(cause)}; see ssl_certfile in the URL"
    return None


async def _wrong_server(address: RedisAddress) -> str | None:
    with suppress(Exception):  # The caller has the error already.
        async with address.probe(address.endpoint) as client:
            try:
                facts = await client.hello()
            except UnknownCommandError:
                return f"does not know HELLO, so it is older than Redis 6: {_NEEDED}"
            except RedisError:
                return None
            version = facts[b"version"].decode()
            if facts[b"mode"] == b"sentinel":
                return None
            if int(version.split(".")[0]) < _OLDEST:
                return f"is version {version}: {_NEEDED}"
            if facts[b"role"] == b"replica" and facts[b"mode"] != b"cluster":
                return "is a replica: name the primary, or a Sentinel"
    return None
