"""What an operator sets for all wires at once, and the trace of clients' messages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import structlog

from actors.players.accounts import BadCredential
from actors.storage.formats import Identity
from protocols.limits.address_guard import AddressGuard
from protocols.limits.gate import Gate

_log = structlog.get_logger()
_TRACED_BYTES = 200


async def _know_nobody(_: str) -> Identity:
    raise BadCredential("this server knows no players")


@dataclass(kw_only=True)
class WireOptions:
    """A reload changes them in place."""

    trace: bool = False
    rate_limits: bool = True
    gate: Gate = field(default_factory=Gate)
    guard: AddressGuard = field(default_factory=AddressGuard)  # For strangers' bots.
    identify: Callable[[str], Awaitable[Identity]] = _know_nobody  # The player of a pass.


def trace(wire: str, client: str, message: str | bytes, **facts: object) -> None:
    """Logs a client's message. Callers check `WireOptions.trace` first: their paths are hot."""
    text = message[:_TRACED_BYTES]
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    _log.info("trace", wire=wire, client=client, message=text, **facts)
