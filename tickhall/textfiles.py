"""Reads text files as people save them."""

import codecs
from pathlib import Path

from tickhall.errors import CommandError

_LARGEST_BYTES = 1 << 20


def read_text(path: Path, what: str) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark. Every line ends in a plain newline."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise CommandError(f"cannot read the {what} {path}: {error.strerror}") from None
    if len(data) > _LARGEST_BYTES:
        raise CommandError(f"{path}: over 1 MiB, which is too large for a {what}")
    try:
        text = data.decode(_encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CommandError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_map(path: Path) -> str:
    """It always ends in a newline, so it is never taken for the name of a shipped map."""
    return read_text(path, "map").removesuffix("\n") + "\n"


def _encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig"
