"""Checks a client's request for a match, and makes a place of it."""

import hashlib
import re
import secrets
import time

from actors.matching.grouping import GroupSize
from actors.matching.messages import Place
from actors.matching.settings import MatchSettings
from actors.matching.sizing import GroupSizes
from actors.players.careers import Careers
from actors.players.rows import Rating
from actors.storage.formats import Identity
from protocols.limits.gate import EXEMPT, Gate
from protocols.limits.networks import subscriber_of
from worlds.contract.settings import BadSetting

PARTY_PATTERN = "[A-Za-z0-9_-]{8,64}"


class NoQueue(Exception):
    """The message is for the client."""


class NewPlaces:
    def __init__(
        self, settings: MatchSettings, sizes: GroupSizes, careers: Careers, gate: Gate
    ) -> None:
        self.settings, self._sizes, self._careers, self._gate = settings, sizes, careers, gate

    def size_of(self, kind: str) -> GroupSize:
        """Raises `NoQueue`."""
        if not self.settings.enabled:
            raise NoQueue("matchmaking is switched off on this server")
        if (size := self._sizes.of(kind)) is None:
            raise NoQueue(
                f"there is no queue for {kind[:40]!a}; only games that people play have one"
            )
        return size

    async def make(
        self,
        kind: str,
        address: str,
        player: Identity | None,
        name: str,
        party: tuple[str | None, int | None],
        seat_key: str = "",
    ) -> Place:
        """`party` is a code and a size.

        Raises `NoQueue`, `BadSetting`, `OverLimit` or `StoreError`.
        """
        code, party_size = party
        _check_party(code, party_size, self.size_of(kind).full)
        (quota := self._gate.quota(address)).ask_for_seat()
        rating = await self._careers.rating(player.id, kind) if player else Rating()
        return Place(
            id=secrets.token_hex(16),
            kind=kind,
            since=time.time(),
            rating=rating.mu,
            name=player.name if player else name or "player",
            player=player.id if player else "",
            seat_key=seat_key,
            address="" if quota is EXEMPT else subscriber_of(address),
            party=hashlib.sha256(code.encode()).hexdigest()[:32] if code else "",
            party_size=party_size or 1,
        )


def _check_party(code: str | None, size: int | None, most: int) -> None:
    if code is None and size is None:
        return
    if code is None or not re.fullmatch(PARTY_PATTERN, code):
        raise BadSetting("party", "must be 8 to 64 random letters, digits, - or _")
    if most < 2:
        raise BadSetting("party", "this game has only one seat")
    if size is None or not 2 <= size <= most:
        raise BadSetting("party_size", f"must be a whole number from 2 to {most}")
