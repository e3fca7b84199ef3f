"""Ends what a client started outside its process group, such as a daemon. Only Linux can."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_END_WITHIN_S = 3.0


@contextmanager
def ending_orphans() -> Iterator[None]:
    """Descendants whose parents end become our children, and are ended with the block."""
    if sys.platform != "linux":
        yield
        return
    prctl, inherited = ctypes.CDLL(None).prctl, _children_in_other_sessions()
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        deadline = time.monotonic() + _END_WITHIN_S
        while time.monotonic() < deadline and (left := _children_in_other_sessions() - inherited):
            for child in left:
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _children_in_other_sessions() -> set[int]:
    """Each client has a session of its own, and nothing that it starts can join ours."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, _, session, *_ = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid() and int(session) != os.getsid(0):
                found.add(int(folder.name))
    return found
