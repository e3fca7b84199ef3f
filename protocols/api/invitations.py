"""Keeps a private game from callers who lack its invitation, on every route that names a game."""

from quart import request

from actors.runtime.lobby import Lobby
from actors.runtime.reports import report_of
from actors.storage.formats import Report
from protocols.api.access import is_admin, needs_the_admin
from protocols.api.replies import Problem

INVITATION = "Tickhall-Invitation"  # A header, since URLs end up in logs.


def sees_private_games() -> bool:
    return is_admin() or needs_the_admin()


def require_invitation(report: Report) -> None:
    invitation = request.headers.get(INVITATION, "")
    if report.access.lets_read(invitation) or sees_private_games():
        return
    if invitation:
        raise Problem(403, "this game is private, and that is not its invitation", INVITATION)
    raise Problem(403, "this game is private, and needs its invitation", INVITATION)


async def guard_private_games(lobby: Lobby) -> None:
    """It comes after the relay, since only the node that plays a live game knows its access."""
    game_id = (request.view_args or {}).get("game_id")
    if not game_id or request.method == "OPTIONS" or sees_private_games():
        return
    if report := await report_of(lobby, game_id):
        require_invitation(report)
