"""Frees ended games. Their parts refer to each other, so only a full collection can.

Those are otherwise rare (see `tune_interpreter`), and a small server would grow for an hour between
two. A collection's pause grows with the live games, so the wait for it does too.
"""

import gc

import trio

from actors.runtime.lobby import Lobby

_LOOK_EVERY_MS = 2000
_FEWEST_ENDED, _ENDED_FOR_EACH_LIVE = 100, 2


def collect_ended_games(lobby: Lobby, freed: int = 0) -> None:
    """Call it once: it goes on by itself. `freed` is how many had gone at the last collection."""
    if lobby.games_gone - freed >= max(_FEWEST_ENDED, _ENDED_FOR_EACH_LIVE * len(lobby.games)):
        gc.collect()
        freed = lobby.games_gone
    next_ms = int(trio.current_time() * 1000) + _LOOK_EVERY_MS
    lobby.metronome.call_at(next_ms, lambda: collect_ended_games(lobby, freed))
