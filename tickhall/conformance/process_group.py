"""Starts a client's process, and ends it with all that it has forked."""

import fcntl
import os
import resource
import signal
import subprocess
import termios
from collections.abc import Sequence
from contextlib import suppress

from tickhall.conformance.screen import TERM


class CannotStart(Exception):
    """The command is at fault, and not the client."""


def start_group(words: Sequence[str], terminal: int, errors: int) -> subprocess.Popen[bytes]:
    """In a session of its own, whose terminal is the descriptor given."""

    def prepare() -> None:
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Or each scene might leave a core file.

    # curses would trust these over the terminal's own size.
    variables = {k: v for k, v in os.environ.items() if k not in ("LINES", "COLUMNS")}
    try:
        return subprocess.Popen(
            words,
            stdin=terminal,
            stdout=terminal,
            stderr=errors,
            env=variables | {"TERM": TERM},
            start_new_session=True,
            preexec_fn=prepare,
        )
    except OSError as error:
        advice = "; if it is a script, check its #! line"
        raise CannotStart(f"cannot start {words[0]}: {error.strerror}{advice}") from None


def end_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
