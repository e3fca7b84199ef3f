"""A replay as JSON Lines: a line for the start, and one for each tick."""

from collections.abc import Iterator
from typing import Any

import msgspec

from actors.storage.replay import Playback, Replay
from protocols.console.artwork import Artwork
from worlds.contract.world import AnyWorld, Seat


def _to_the_end(playback: Playback, last_tick: int) -> Iterator[list[tuple[Seat, Any]]]:
    """The last tick has a line even if the play that led to it was never saved."""
    tick = None
    for actions in playback.ticks():
        tick = playback.world.state.tick
        yield actions
    if tick != last_tick:
        yield []


def export_lines(replay: Replay, rules: type[AnyWorld], artwork: Artwork[Any]) -> Iterator[bytes]:
    playback, replies = Playback(replay, rules), replay.replies(rules)
    for actions in _to_the_end(playback, replay.result.tick):
        world = playback.world
        line = {
            "tick": world.state.tick,
            "actions": [
                {"player": seat, "action": artwork.export_action(action)}
                for seat, action in actions
            ],
            "replies": [
                {
                    "player": one.seat,
                    "outcome": one.outcome,
                    "ms": one.ms,
                    "body": one.start.decode(errors="replace"),
                }
                for one in replies.get(world.state.tick, ())
            ],
            "scores": playback.standings(),
            "board": artwork.export_board(world),
        }
        yield msgspec.json.encode(line) + b"\n"
