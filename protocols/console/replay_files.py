"""Draws replay files that visitors send. Nothing of them is stored.

A file holds a state of anyone's making, which rules may take any time or memory to play. So it is
played in a process of its own, one at a time.
"""

import subprocess
from collections.abc import Sequence

import trio
from quart import Blueprint, Response

from protocols.api.access import checks_its_own_access
from protocols.api.replies import Problem, read_bytes

WITHIN_S = 30
REFUSED = 3  # The process's exit code when its output is the reason.
_WAITING_LIMIT = 4  # Requests behind the one in hand. When full, a new one is refused.


def replay_file_routes(command: Sequence[str]) -> Blueprint:
    """`command` is given a segment's number, reads a file, and writes that segment."""
    routes, turn = Blueprint("replay_files", __name__), trio.Lock()

    @routes.post("/console/replay-file/<int:number>")
    @checks_its_own_access
    async def draw_replay_file(number: int) -> Response:
        data = await read_bytes()
        if turn.statistics().tasks_waiting >= _WAITING_LIMIT:
            raise Problem(503, "the server is busy with other replay files; try again")
        async with turn:
            segment = await _draw([*command, str(number)], data)
        return Response(segment, headers={"Content-Encoding": "gzip"}, mimetype="application/json")

    return routes


async def _draw(command: Sequence[str], data: bytes) -> bytes:
    with trio.move_on_after(WITHIN_S):
        done = await trio.run_process(
            command, stdin=data, capture_stdout=True, stderr=subprocess.DEVNULL, check=False
        )
        if done.returncode == 0:
            return done.stdout
        if done.returncode == REFUSED:
            raise Problem(422, f"the file cannot be played: {done.stdout.decode()}", "body")
    raise Problem(422, "the file is too much to show here; use `tickhall replay`", "body")
