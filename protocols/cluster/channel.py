"""One connection between two nodes: MessagePack behind a length, after each has proved itself.

The proof is of a secret that is kept in the store, so whoever may use the store may join. It does
not hide or seal what follows.
"""

import hmac
import secrets
from typing import Any

import msgspec
import trio
from msgspec import Struct

from actors.cluster.node_info import OLDEST_PROTOCOL, PROTOCOL
from protocols.transport.stream import LeanStream

GREETING_WITHIN_S = 2.0
_LONGEST_GREETING, _LONGEST_MESSAGE = 512, 1 << 28


class PeerError(Exception):
    """The other node cannot be reached, or is not one of ours."""


class _Hello(Struct):
    node: str
    nonce: bytes
    protocol: int
    oldest_protocol: int


class Channel:
    """After any exception, cancellation included, it is fit only to be closed."""

    def __init__(self, stream: LeanStream) -> None:
        self.stream = stream
        self._longest = _LONGEST_GREETING

    async def send(self, message: object) -> None:
        data = msgspec.msgpack.encode(message)
        try:
            await self.stream.send_all(len(data).to_bytes(4) + data)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise PeerError("the connection broke") from None

    async def receive(self, kind: Any) -> Any:
        if (length := int.from_bytes(await self._read(4))) > self._longest:
            raise PeerError("it does not speak the nodes' protocol")
        try:
            return msgspec.msgpack.decode(await self._read(length), type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise PeerError(f"its message cannot be read: {error}") from None

    async def _read(self, length: int) -> bytearray:
        data = bytearray()
        while len(data) < length:
            try:
                more = await self.stream.receive_some(min(length - len(data), 1 << 16))
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                more = b""
            if not more:
                raise PeerError("the connection closed")
            data += more
        return data

    async def greet(self, our_id: str, secret: str, *, dialled: str | None) -> None:
        """`dialled` is the node that we meant to reach, or None if we were called."""
        ours = _Hello(our_id, secrets.token_bytes(16), PROTOCOL, OLDEST_PROTOCOL)
        await self.send(ours)
        theirs: _Hello = await self.receive(_Hello)
        if theirs.protocol < OLDEST_PROTOCOL or theirs.oldest_protocol > PROTOCOL:
            raise PeerError(f"it speaks protocol {theirs.protocol}, and we speak {PROTOCOL}")
        if dialled not in (None, theirs.node):
            raise PeerError("another node has its address")
        caller, called = (theirs, ours) if dialled is None else (ours, theirs)

        def proof(by: str) -> bytes:
            said = msgspec.msgpack.encode(
                [by, caller.node, caller.nonce, called.node, called.nonce]
            )
            return hmac.digest(secret.encode(), said, "sha256")

        if dialled is not None:
            await self.send(proof("caller"))
        expected = proof("caller" if dialled is None else "called")
        if not hmac.compare_digest(await self.receive(bytes), expected):
            raise PeerError("it does not know the service's secret")
        if dialled is None:  # Last, so that a stranger gets nothing to guess from.
            await self.send(proof("called"))
        self._longest = _LONGEST_MESSAGE
