"""How a game that is not `PUBLIC` is stored, so that a release with no `Access` cannot expose it.

Such a release may share the store during an upgrade, or have it to itself after a rollback. It
finds a snapshot under a version of the rules that no game has, and so leaves the game for another
node. A private game's result looks empty to it. Such a release knows no waiting rooms either, so
the snapshot of a game with one is stored in the same way.
"""

from actors.storage.formats import Report, encode
from actors.storage.packing import Concealed

_BEFORE, _AFTER = b'{"version":-1,"state":', b"}"  # A snapshot is JSON of this shape.


def wrap_snapshot(snapshot: bytes) -> bytes:
    return _BEFORE + snapshot + _AFTER


def unwrap_snapshot(stored: bytes) -> bytes:
    """That of a public game is returned as it is."""
    return stored[len(_BEFORE) : -len(_AFTER)] if stored.startswith(_BEFORE) else stored


def private_state(state: str) -> str:
    """Stores index results by their state, so a list of public ones never reads a private one."""
    return f"{state}-private"


def stored_result(result: Report) -> tuple[str, bytes]:
    """The state that it is indexed by, and its bytes."""
    if result.access.private:
        return private_state(result.state), Concealed(encode(result))
    return result.state.value, encode(result)
