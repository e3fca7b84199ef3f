"""Finds the process that is writing to a SQLite file."""

import fcntl
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

_WRITE_LOCK = 120  # The byte of the `-shm` file that a writer locks, in SQLite's WAL format.


def writing_process(path: Path) -> int | None:
    """Never call it with that file open in SQLite: closing ours would drop this process's locks."""
    with suppress(OSError), Path(f"{path.resolve()}-shm").open("rb") as shared:
        if sys.platform == "linux":  # The fields of `struct flock` come in two orders.
            layout = struct.Struct("hhqqi0q")
            asked = layout.pack(fcntl.F_WRLCK, os.SEEK_SET, _WRITE_LOCK, 1, 0)
            kind, _, _, _, pid = layout.unpack(fcntl.fcntl(shared, fcntl.F_GETLK, asked))
        else:
            layout = struct.Struct("qqihhi0q")
            asked = layout.pack(_WRITE_LOCK, 1, 0, fcntl.F_WRLCK, os.SEEK_SET, 0)
            _, _, pid, kind, _, _ = layout.unpack(fcntl.fcntl(shared, fcntl.F_GETLK, asked))
        return None if kind == fcntl.F_UNLCK else int(pid)
    return None
