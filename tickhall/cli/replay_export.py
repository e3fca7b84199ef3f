"""A replay as JSON Lines: a line for the start, and one for each tick."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from actors.storage.replay import Playback, Replay
from worlds.arena.world import Arena
from worlds.contract.world import AnyWorld
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.world import Nuggets


def _arena(world: Arena) -> dict[str, Any]:
    board = world.view(None)
    assert board is not None

    def place(cell: int) -> dict[str, int]:
        return dict(zip("xy", board.layout.xy(cell), strict=True))

    return {
        "map": [list(row) for row in board.rows()],
        "players": [{**place(cell), "name": letter} for letter, cell in board.players.items()],
        "bombs": [
            {**place(one.cell), "countdown": one.countdown, "power": one.power}
            for one in board.bombs
        ],
    }


def _dynablaster(world: Dynablaster) -> dict[str, Any]:
    return {"objects": [square for square in world.view(None).squares if square.objects]}


def _nuggets(world: Nuggets) -> dict[str, Any]:
    return {"display": world.view(None).display.text.decode().splitlines()}


_BOARDS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "arena": _arena,
    "dynablaster": _dynablaster,
    "nuggets": _nuggets,
}


def export_lines(replay: Replay, rules: type[AnyWorld]) -> Iterator[bytes]:
    playback, replies = Playback(replay, rules), replay.replies(rules)
    for actions in playback.ticks():
        world = playback.world
        line = {
            "tick": world.state.tick,
            "actions": [
                {
                    "player": seat,
                    "action": action if isinstance(action, str) else f"ACT_{action.name}",
                }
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
            "scores": world.standings(),
            "board": _BOARDS[replay.result.kind](world),
        }
        yield msgspec.json.encode(line) + b"\n"
