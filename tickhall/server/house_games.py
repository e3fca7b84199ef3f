"""The games that a service keeps going by itself. After a start, each goes on with its own."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from actors.runtime.handle import GameHandle
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.updates import Reason
from tickhall.plugin import HouseGame
from worlds.contract.settings import with_changes

_REST_S = 1.0  # After a fault or a refusal.


async def keep_port_open(
    lobby: Lobby, kind: str, house: HouseGame, task_status: trio.TaskStatus[None]
) -> None:
    """A well-known port always holds a game."""
    start = _starter(lobby, kind, house)
    game = lobby.find_labelled(house.label) or await _when_allowed(start)
    end_if_outdated(game, house)
    task_status.started()
    while await _see_out(game):
        game = await _when_allowed(start)


def end_if_outdated(game: GameHandle, house: HouseGame) -> None:
    """If nobody has played in it, and the operator wants other settings."""
    wanted = with_changes(game.kind.defaults, house.settings)
    if not game.summary.started and game.settings != wanted:
        game.end()


async def keep_demo_running(
    lobby: Lobby, kind: str, house: HouseGame, wanted: bool, task_status: trio.TaskStatus[None]
) -> None:
    """One match after another, until an operator ends one."""
    task_status.started()
    game = lobby.find_labelled(house.label)
    if game is not None and not wanted:
        game.end()
    while wanted:
        game = game or await _when_allowed(_starter(lobby, kind, house))
        if not await _see_out(game):
            return
        if game.ending is Reason.FINISHED and game.summary.cut_short:
            return
        game = None


def _starter(lobby: Lobby, kind: str, house: HouseGame) -> Callable[[], GameHandle]:
    return partial(lobby.create, kind, house.settings, entrants=house.bots, label=house.label)


async def _when_allowed(start: Callable[[], GameHandle]) -> GameHandle:
    while True:
        with suppress(Unavailable):
            return start()
        await trio.sleep(_REST_S)


async def _see_out(game: GameHandle) -> bool:
    """False if the game has not ended, but goes on elsewhere or later."""
    await game.closed.wait()
    if game.ending is Reason.FAILED:
        await trio.sleep(_REST_S)
    return game.ending is not Reason.SHUTDOWN
