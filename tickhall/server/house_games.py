"""The games that a service keeps going by itself. After a start, each goes on with its own."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import trio

from actors.runtime.handle import Game
from actors.runtime.kind import Attach, Entrant, Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.messages import Reason
from worlds.contract.settings import with_changes

DEMO = "demo"
_DEMO_BOTS = [
    Entrant("Sapper", "builtin:hard"),
    Entrant("Tinder", "builtin:medium"),
    Entrant("Flint", "builtin:medium"),
    Entrant("Wick", "builtin:easy"),
]
_REST_S = 1.0  # After a fault or a refusal.


async def keep_nuggets_open(
    lobby: Lobby,
    label: str,
    changes: Mapping[str, Any],
    attach: Attach,
    task_status: trio.TaskStatus[None],
) -> None:
    """A well-known port always holds a game."""
    start = partial(lobby.create, "nuggets", changes, attach=attach, label=label)
    game = lobby.find_labelled(label) or await _when_allowed(start)
    if not game.record.started and game.settings != with_changes(game.kind.defaults, changes):
        game.end()  # Nobody has played in it, and the operator wants other settings.
    task_status.started()
    while await _see_out(game):
        game = await _when_allowed(start)


async def keep_demo_running(lobby: Lobby, wanted: bool, task_status: trio.TaskStatus[None]) -> None:
    """One match after another, until an operator ends one."""
    task_status.started()
    settings = {"pace": "clock", "min_players": 1}
    start = partial(lobby.create, "arena", settings, entrants=_DEMO_BOTS, label=DEMO)
    game = lobby.find_labelled(DEMO)
    if game is not None and not wanted:
        game.end()
    while wanted:
        game = game or await _when_allowed(start)
        if not await _see_out(game):
            return
        if game.ending is Reason.FINISHED and game.report().tick < game.settings.ticks:
            return
        game = None


async def _when_allowed(start: Callable[[], Game]) -> Game:
    while True:
        with suppress(Unavailable):
            return start()
        await trio.sleep(_REST_S)


async def _see_out(game: Game) -> bool:
    """False if the game has not ended, but goes on elsewhere or later."""
    await game.closed.wait()
    if game.ending is Reason.FAILED:
        await trio.sleep(_REST_S)
    return game.ending is not Reason.SHUTDOWN
