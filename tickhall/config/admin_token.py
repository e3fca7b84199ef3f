"""The admin token that a server makes for itself: one line in a file in the data folder."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_bytes

_MARKS_AND_PADDING = b"\xef\xbb\xbf\xff\xfe\0"  # What UTF-8 and UTF-16 may add to ASCII.


def token_file(data_folder: Path) -> Path:
    return data_folder / "admin-token"


def read_token(path: Path) -> str:
    """A token is ASCII, which spares every server the 35 MiB that detecting an encoding takes."""
    data = read_bytes(path, "admin token").translate(None, _MARKS_AND_PADDING)
    token = data.decode("ascii", "replace").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise CommandError(f"{path} holds no token; delete it to have a new one made")
    return token


def ensure_token(path: Path) -> str:
    if not path.exists():
        _write(path, secrets.token_hex(24), os.link)
    return read_token(path)


def replace_token(path: Path, token: str) -> None:
    _write(path, token, os.replace)


def _write(path: Path, token: str, put_in_place: Callable[[Path, Path], None]) -> None:
    """Whole, so that no crash or second server meets half a token."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            (draft := Path(scratch) / path.name).touch(mode=0o600)
            with draft.open("w") as file:
                file.write(token + "\n")
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileExistsError):
                put_in_place(draft, path)
    except OSError as error:
        raise CommandError(f"cannot use the data folder {path.parent}: {error.strerror}") from None
