"""Who may find a game, sit in it and watch it. This is fixed when the game starts.

An invitation is a random secret that a game's players share. Only its hash is kept.
"""

import enum
import hashlib
import hmac
import re
import secrets

from msgspec import Struct

from worlds.contract.settings import BadSetting

INVITATION_PATTERN = "[A-Za-z0-9_-]{16,64}"
USUAL_DELAY_S, LONGEST_DELAY_S = 30, 600


class Watching(enum.StrEnum):
    OPEN = "open"
    DELAYED = "delayed"
    CLOSED = "closed"


class Access(Struct, frozen=True, kw_only=True, gc=False):
    version: int = 1
    invitation_hash: str = ""  # If there is one, a seat needs the invitation.
    private: bool = False  # If so, it is unlisted, and reading and watching need the invitation.
    watching: Watching = Watching.OPEN
    watch_delay_s: int = USUAL_DELAY_S  # Only while watching is delayed.

    def lets_play(self, invitation: str) -> bool:
        return not self.invitation_hash or self._matches(invitation)

    def lets_read(self, invitation: str) -> bool:
        return not self.private or self._matches(invitation)

    def _matches(self, invitation: str) -> bool:
        return hmac.compare_digest(hash_invitation(invitation), self.invitation_hash)


PUBLIC = Access()


def new_invitation() -> str:
    """In hex, so that no command line takes it for a flag."""
    return secrets.token_hex(12)


def hash_invitation(invitation: str) -> str:
    return hashlib.sha256(invitation.encode(errors="replace")).hexdigest()


def choose_access(invitation: str | None, watching: Watching, delay_s: int | None) -> Access:
    """A game with an invitation is private. Raises `BadSetting`."""
    if invitation is not None and not re.fullmatch(INVITATION_PATTERN, invitation):
        raise BadSetting("invitation", "must be 16 to 64 random letters, digits, - or _")
    if delay_s is not None and watching is not Watching.DELAYED:
        raise BadSetting("watch_delay_s", "only goes with delayed watching")
    if delay_s is not None and not 1 <= delay_s <= LONGEST_DELAY_S:
        raise BadSetting("watch_delay_s", f"must be a whole number from 1 to {LONGEST_DELAY_S}")
    access = Access(
        invitation_hash=hash_invitation(invitation) if invitation else "",
        private=invitation is not None,
        watching=watching,
        watch_delay_s=delay_s or USUAL_DELAY_S,
    )
    return PUBLIC if access == PUBLIC else access
