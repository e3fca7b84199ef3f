"""The games that a server keeps going by itself. After a start, each goes on with its own."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import trio

from actors.game import Game
from actors.kind import Attach, Entrant
from actors.lobby import Lobby
from actors.messages import Why
from protocols.arena.poller import BUILT_IN
from worlds.settings import with_changes

DEMO = "demo"
_DEMO_BOTS = [Entrant(f"demo {number}", BUILT_IN) for number in range(1, 5)]
_REST_AFTER_A_FAULT_S = 1.0


async def keep_nuggets_open(
    lobby: Lobby,
    label: str,
    changes: Mapping[str, Any],
    attach: Attach,
    task_status: trio.TaskStatus[None],
) -> None:
    """A well-known port always holds a game."""
    start = partial(lobby.create, "nuggets", changes, attach=attach, label=label)
    game = lobby.find_labelled(label) or start()
    if not game.record.started and game.settings != with_changes(game.kind.defaults, changes):
        game.end()  # Nobody has played in it, and the operator wants other settings.
    task_status.started()
    await _see_out(game)
    while lobby.refusal is None:
        await _see_out(start())


async def keep_demo_running(lobby: Lobby, *, wanted: bool) -> None:
    """One match after another, until an operator ends one."""
    game = lobby.find_labelled(DEMO)
    if game is not None and not wanted:
        game.end()
    while wanted and lobby.refusal is None:
        settings = {"pace": "clock", "min_players": 1}
        game = game or lobby.create("arena", settings, entrants=_DEMO_BOTS, label=DEMO)
        await _see_out(game)
        if game.ending is Why.FINISHED and game.report().tick < game.settings.ticks:
            return
        game = None


async def _see_out(game: Game) -> None:
    await game.closed.wait()
    if game.ending is Why.FAILED:
        await trio.sleep(_REST_AFTER_A_FAULT_S)
