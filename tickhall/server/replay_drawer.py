"""A process that draws one segment of a visitor's replay file, within limits on time and memory."""

import os
import resource
import sys

import msgspec
import trio

from actors.storage.replay import BadReplay, read_replay
from protocols.console.replay_files import REFUSED, WITHIN_S
from protocols.console.replays import SEGMENT_TICKS, render_segment
from tickhall.config.plugins import working_plugins
from tickhall.plugin import GamePlugin

_MOST_MEMORY_BYTES, _MOST_OUTPUT_BYTES = 512 << 20, 16 << 20
_LONGEST_REASON = 300


def _draw(data: bytes, number: int, plugins: dict[str, GamePlugin]) -> bytes:
    result = (replay := read_replay(data)).result
    if (plugin := plugins.get(result.kind)) is None:
        raise BadReplay(f"this server does not have the game {result.kind}")
    rules, renderer = replay.rules_among(plugin.versions), plugin.artwork.for_replays()
    game = {"id": result.id, "game": result.kind, "tick": result.tick, "players": result.players}
    opening = b'"game":%b,' % msgspec.json.encode(game)
    return trio.run(render_segment, replay, rules, renderer, number * SEGMENT_TICKS, opening)


def main() -> int:
    os.nice(19)
    plugins = working_plugins()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (WITHIN_S, WITHIN_S))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY_BYTES, _MOST_MEMORY_BYTES))
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # Rules may print.
        try:
            segment = _draw(sys.stdin.buffer.read(), int(sys.argv[1]), plugins)
        except BadReplay as error:
            output.write(str(error)[:_LONGEST_REASON].encode(errors="replace"))
            return REFUSED
        if len(segment) > _MOST_OUTPUT_BYTES:
            return 1
        output.write(segment)
    return 0


if __name__ == "__main__":
    sys.exit(main())
