"""What an operator sets for all wires at once, and the trace of clients' messages."""

from dataclasses import dataclass, field

import structlog

from protocols.limits.address_guard import AddressGuard
from protocols.limits.gate import Gate

_log = structlog.get_logger()
_TRACED_BYTES = 200


@dataclass(frozen=True, kw_only=True)
class WireOptions:
    trace: bool = False
    rate_limits: bool = True
    gate: Gate = field(default_factory=Gate)
    guard: AddressGuard = field(default_factory=AddressGuard)  # For strangers' bots.


def trace(wire: str, client: str, message: str | bytes, **facts: object) -> None:
    """Logs a client's message. Callers check `WireOptions.trace` first: their paths are hot."""
    text = message[:_TRACED_BYTES]
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    _log.info("trace", wire=wire, client=client, message=text, **facts)
