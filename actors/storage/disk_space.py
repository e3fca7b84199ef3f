"""Keeps enough of the disk for a server to start and to prune, when the rest is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

MIB = 1 << 20
RESERVE_NAME = "reserve"
RESERVE_BYTES = 32 * MIB
START_BYTES = 8 * MIB  # For SQLite's log, and for what a crash has left in it.
_LOW_BYTES = 16 * MIB


def free_bytes(folder: Path) -> float:
    usage = shutil.disk_usage(folder)
    return usage.free if usage.total else float("inf")  # Some file systems do not say.


def is_low(folder: Path) -> bool:
    return free_bytes(folder) < _LOW_BYTES


def fill_reserve(folder: Path) -> None:
    """Only from space that saving does not need yet."""
    with suppress(OSError), (folder / RESERVE_NAME).open("ab") as reserve:
        missing = RESERVE_BYTES - reserve.tell()
        if missing > 0 and free_bytes(folder) - missing >= _LOW_BYTES + START_BYTES:
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(reserve.fileno(), 0, RESERVE_BYTES)
            else:
                reserve.write(bytes(missing))


def make_room_to_start(folder: Path) -> None:
    """Takes no more of the reserve than it must, since other programs may use up what it frees."""
    with suppress(OSError):
        size = (reserve := folder / RESERVE_NAME).stat().st_size
        if (missing := START_BYTES - free_bytes(folder)) > 0:
            os.truncate(reserve, max(0, size - int(missing)))
