"""Files that a command writes."""

import os
from pathlib import Path

from tickhall.system.errors import CommandError


def check_writable(path: Path) -> None:
    """For before a long run, so that its outcome is not lost at the end."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CommandError(f"cannot write to {path}")


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise CommandError(f"cannot write to {path}: {error.strerror}") from None
