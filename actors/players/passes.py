"""Passes, which stand for a player for a short time where a key must not go: in a URL or datagram.

A pass is the player's id and the time, signed with a secret that all nodes share.
"""

import math
import re
import secrets

from itsdangerous import BadSignature, TimestampSigner

from actors.players.accounts import ID_PATTERN, BadCredential
from actors.runtime.archive import in_good_time
from actors.storage.node_registry import NodeRegistry

PASS_LASTS_S = 120
_CLOCKS_DIFFER_S = 30  # A pass from a node whose clock is ahead by this much is still taken.
# 47 characters, so that it fits where a wire has room only for a name.
_SHAPE = re.compile(rf"{ID_PATTERN}\.[\w-]{{6}}\.[\w-]{{27}}", re.ASCII)


def is_pass(text: str) -> bool:
    """By its shape alone."""
    return _SHAPE.fullmatch(text) is not None


class Passes:
    """Its methods may raise `StoreError`."""

    def __init__(self, registry: NodeRegistry) -> None:
        self._registry = registry
        self._signer: TimestampSigner | None = None

    async def issue(self, player_id: str) -> str:
        return (await self._shared_signer()).sign(player_id).decode()

    async def read(self, text: str) -> str:
        """The player's id. Raises `BadCredential`."""
        signer = await self._shared_signer()
        try:
            player_id, issued = signer.unsign(text if is_pass(text) else "", return_timestamp=True)
        except BadSignature:
            raise BadCredential("that is not a pass of this server") from None
        if not -_CLOCKS_DIFFER_S <= signer.get_timestamp() - issued.timestamp() <= PASS_LASTS_S:
            raise BadCredential("the pass has expired; ask for another")
        return player_id.decode()

    async def _shared_signer(self) -> TimestampSigner:
        if self._signer is None:
            with in_good_time():
                secret = await self._registry.claim("pass secret", secrets.token_hex(), math.inf)
            self._signer = TimestampSigner(secret)
        return self._signer
