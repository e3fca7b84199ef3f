"""Keeps a private game from callers who lack its invitation, on every route that names a game."""

from collections.abc import Awaitable, Callable

from quart import g, request

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from actors.runtime.reports import report_of
from actors.storage.formats import Identity, Report
from protocols.api.access import has_scope
from protocols.api.replies import Problem

INVITATION = "Tickhall-Invitation"  # A header, since URLs end up in logs.
Caller = Callable[[], Awaitable[Identity | None]]  # The player that the present request is from.


def sees_private_games() -> bool:
    return has_scope(Scope.GAMES_READ)


def require_invitation(report: Report) -> None:
    invitation = request.headers.get(INVITATION, "")
    if (
        report.access.lets_read(invitation)
        or sees_private_games()
        or g.get("played_in") == report.id
    ):
        return
    if invitation:
        raise Problem(403, "this game is private, and that is not its invitation", INVITATION)
    raise Problem(403, "this game is private, and needs its invitation", INVITATION)


async def guard_private_games(lobby: Lobby, caller: Caller) -> None:
    """It comes after the relay, since only the node that plays a live game knows its access."""
    game_id = (request.view_args or {}).get("game_id")
    if not game_id or request.method == "OPTIONS" or sees_private_games():
        return
    if report := await report_of(lobby, game_id):
        is_shut = not report.access.lets_read(request.headers.get(INVITATION, ""))
        if is_shut and report.holders and request.method == "GET" and (player := await caller()):
            # A history links to replays, and its player may have lost the invitation.
            g.played_in = any(one.player == player.id for one in report.holders) and report.id
        require_invitation(report)
