"""What every game's `check-client` has in common: its options, and a run that leaves nothing."""

import os
import shlex
import shutil
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

import trio
from typer import BadParameter, Option

from protocols.transport.binding import CannotListen, bind
from tickhall.conformance.check import CheckScene
from tickhall.conformance.command import Outputs, this_command
from tickhall.conformance.orphans import ending_orphans
from tickhall.conformance.program import USUAL_PATIENCE_S, ClientProgram
from tickhall.conformance.report import Report
from tickhall.conformance.runner import run_scenes
from tickhall.system.process import receiving
from tickhall.system.text import printable

USUAL_AT_ONCE = 3
_LIMIT_S = 60.0
Host = Annotated[str, Option(help="The address to listen on.")]
Patience = Annotated[
    float, Option(min=0.5, max=120, help="How long the client may take over one reaction.")
]
AtOnce = Annotated[int, Option(min=1, max=16, help="Copies of the client to run at a time.")]


def read_program(
    words: Sequence[str] | None, host: str, patience_s: float, example: str
) -> ClientProgram:
    """Refuses a command that cannot work. `example` shows the game's placeholders."""
    if not words:
        raise BadParameter(f"give the client's command after --, such as: -- ./client {example}")
    if not patience_s > 0:
        raise BadParameter("expected a number of seconds", param_hint="--patience-s")
    program = ClientProgram(words, host, patience_s)
    if shutil.which(words[0]) is None:
        raise BadParameter(printable(f"cannot start {words[0]}: {_why_not(words[0])}"))
    if program.placeholders.isdisjoint({"port", "url"}):
        raise BadParameter(f"the command has no placeholder for the address; add {example}")
    listen_or_refuse(host, 0).close()
    return program


def _why_not(command: str) -> str:
    if os.access(command, os.X_OK) and Path(command).is_file():
        return f"it is not on the PATH; write ./{command}"
    if Path(command).exists():
        return "it is not an executable file"
    return "there is no such program" + "; do not quote the whole command" * (" " in command)


def listen_or_refuse(host: str, port: int) -> socket.socket:
    try:
        return bind(host, port, socket.SOCK_STREAM)
    except CannotListen as error:
        raise BadParameter(printable(str(error.strerror))) from None


def check_program_and_exit(
    scenes: Sequence[CheckScene],
    subject: Any,
    program: ClientProgram,
    outputs: Outputs,
    *,
    title: str,
    seed: int,
    at_once: int = 1,
) -> NoReturn:
    """`subject` is what the scenes are given: `program`, or something that holds it."""
    limit_s = _LIMIT_S * max(1, program.patience_s / USUAL_PATIENCE_S)
    run = partial(run_scenes, title=title, seed=seed, at_once=at_once, limit_s=limit_s)
    with ending_orphans():
        report = run_until_stopped(partial(run, scenes, subject, repeat=this_command(seed)))
    if program.fault is not None:
        raise BadParameter(printable(program.fault))
    outputs.finish(report)


def client_title(game: str, words: Sequence[str] | None) -> str:
    return f"the {game} client {shlex.join(words) if words else 'in a browser'}"


def run_until_stopped(run: Callable[[], Awaitable[Report]]) -> Report:
    """A signal cancels the run, so that its clients are ended, and then exits as a shell would."""

    async def main() -> Report | int:
        async def play() -> None:
            outcomes.append(await run())
            nursery.cancel_scope.cancel()

        outcomes: list[Report | int] = []
        with receiving(*wanted) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(play)
                outcomes.append(await anext(signals))
                nursery.cancel_scope.cancel()
        return outcomes[0]

    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        wanted.append(signal.SIGHUP)
    if isinstance(outcome := trio.run(main), int):
        sys.exit(128 + outcome)
    return outcome
