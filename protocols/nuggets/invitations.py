"""How a datagram carries an invitation. No I/O.

A client that knows only the spec lets its user choose nothing but a name, so the invitation goes
there: `PLAY INVITATION:NAME` plays, and `PLAY INVITATION` watches, as `SPECTATE INVITATION` does.
"""

import re

from actors.storage.access import INVITATION_PATTERN, PUBLIC, Access

_JOIN = re.compile(rb"(PLAY|SPECTATE) +(%b)(:?)" % INVITATION_PATTERN.encode(), re.IGNORECASE)
_LIKE_AN_INVITATION = re.compile(rb"[A-Za-z0-9_-]{12,}")  # Or most of one.


def take_invitation(datagram: bytes, access: Access) -> tuple[str, bytes]:
    """The game's invitation if it is there, and the message that is left without it."""
    found = _JOIN.match(datagram) if access.invitation_hash else None
    if found is None or not access.lets_play(invitation := found[2].decode()):
        return "", datagram
    if found[3] and found[1].upper() == b"PLAY":
        return invitation, b"PLAY " + datagram[found.end() :]
    return invitation, b"SPECTATE"


def for_the_log(datagram: bytes, access: Access = PUBLIC) -> bytes:
    """An invitation with a slip in it is hidden too."""
    if found := _JOIN.match(datagram):  # It may have been sent to the wrong game's port.
        return datagram[: found.start(2)] + b"..." + datagram[found.end(2) :]
    return _LIKE_AN_INVITATION.sub(b"...", datagram) if access.invitation_hash else datagram
