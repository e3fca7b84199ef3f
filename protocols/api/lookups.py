"""Finds a game or its replay for a route, or raises the `Problem` that says why not."""

from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.reports import report_of, why_waiting
from actors.storage.formats import GameState, Report
from protocols.api.invitations import require_invitation
from protocols.api.replies import Problem


async def find_report(lobby: Lobby, game_id: str) -> Report:
    if (report := await report_of(lobby, game_id)) is not None:
        require_invitation(report)  # It may have ended on another node since the guard looked.
        return report
    if (where := await lobby.archive.locate(game_id)) and (why := why_waiting(lobby, where)):
        raise Problem(503, f"the game is stored, and waits: {why}")
    raise Problem(404, f"there is no game {game_id[:40]!r}")


async def find_live(lobby: Lobby, game_id: str) -> GameHandle:
    if (game := lobby.find(game_id)) is None:
        await find_report(lobby, game_id)
        raise Problem(409, "the game has ended")
    return game


async def find_ended(lobby: Lobby, game_id: str) -> Report:
    report = await find_report(lobby, game_id)
    if report.state not in (GameState.FINISHED, GameState.FAILED):
        raise Problem(409, "a game has a replay once it has ended")
    return report


async def fetch_replay(lobby: Lobby, report: Report) -> bytes:
    require_invitation(report)
    if (replay := await lobby.archive.replay(report)) is None:
        raise Problem(410, "the replay has expired, or was lost")
    return replay
