"""Answers questions about games, live or ended. Those that ask the store raise `StoreError`."""

from operator import attrgetter

import trio

from actors.runtime.archive import STORE_WITHIN_S
from actors.runtime.handle import GameHandle
from actors.runtime.lobby import Lobby
from actors.runtime.store_writer import SAVE_EVERY_S
from actors.storage.formats import Report
from actors.storage.store import Location, Query, StoreError


async def report_of(lobby: Lobby, game_id: str) -> Report | None:
    game = lobby.games.get(game_id)
    return game.report() if game else await lobby.archive.result(game_id)


def why_waiting(lobby: Lobby, where: Location) -> str | None:
    """Why this process cannot play a stored game. None if it can."""
    if where.kind not in lobby.kinds:
        return f"the plug-in for {where.kind} is not installed"
    return lobby.set_aside.get(where.game_id)


async def live_reports(lobby: Lobby, query: Query) -> list[tuple[int, Report]]:
    """Of the games in this process, in order, each with its number."""
    games = sorted(lobby.games.values(), key=attrgetter("number"), reverse=query.newest_first)
    found: list[tuple[int, Report]] = []
    slices = lobby.spare.slices()
    for game in games:
        await slices.pace()
        if query.comes_next(game.number) and _matches(game, query):
            found.append((game.number, game.report()))
        if len(found) == query.limit:
            break
    return found


def _matches(game: GameHandle, query: Query) -> bool:
    summary, wanted = game.summary, query.search.casefold()
    if game.access.private and not query.private:
        return False
    if query.kind not in (None, game.kind.name) or query.state not in (None, "live", summary.state):
        return False
    return wanted in game.id or any(wanted in one.name.casefold() for one in summary.players)


async def await_result(lobby: Lobby, game_id: str) -> Report | None:
    """Waits for a game's stored result, on whichever node it plays. None if there is no game."""
    await lobby.wait_until_gone(game_id)
    while await lobby.archive.locate(game_id):  # noqa: ASYNC110
        await trio.sleep(SAVE_EVERY_S)
    return await lobby.archive.result(game_id)


async def confirm(lobby: Lobby, game: GameHandle) -> Report:
    """Waits until all that was sent to a game is done and stored."""
    await game.settled()
    if game.ending is None:
        report = game.report()
        await lobby.writer.save(game.id)
        await lobby.spare.turn()  # One write answers many.
        return report
    with trio.move_on_after(STORE_WITHIN_S):
        await lobby.wait_until_gone(game.id)
    if game.id in lobby.games or not (result := await lobby.archive.result(game.id)):
        raise StoreError(f"the game's result is not stored yet: {game.ending.value}")
    return result
