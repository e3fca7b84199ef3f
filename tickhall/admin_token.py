"""The admin token that a server makes for itself: one line in a file in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from tickhall.errors import CommandError
from tickhall.textfiles import read_text


def token_file(data_folder: Path) -> Path:
    return data_folder / "admin-token"


def read_token(path: Path) -> str:
    token = read_text(path, "admin token").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise CommandError(f"{path} holds no token; delete it to have a new one made")
    return token


def ensure_token(path: Path) -> str:
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Linked into place whole, so that no crash or second server meets half a token.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_hex(24) + "\n")
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
    except OSError as error:
        raise CommandError(f"cannot use the data folder {path.parent}: {error.strerror}") from None
    return read_token(path)
