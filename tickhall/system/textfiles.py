"""Reads text files as people save them."""

import re
import sys
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from tickhall.system.errors import CommandError
from tickhall.system.text import printable

_LARGEST_BYTES = 1 << 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx and .ods, and .xls, begin.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# A list has few letters to judge by, so each further code page makes wrong guesses likelier.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "koi8-r", "cp866")
_END_OF_FILE = b"\x1a"  # DOS's mark.


def from_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise CommandError(f"{path}: there is no home folder {path.parts[0]!a}") from None


def read_bytes(path: Path, what: str) -> bytes:
    try:
        with from_home(path).open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise CommandError(f"cannot read the {what} {path}: {error.strerror}") from None
    if len(data) > _LARGEST_BYTES:
        raise CommandError(f"{path}: over 1 MiB, which is too large for a {what}")
    return data


def read_text(path: Path, what: str, *, from_spreadsheet: bool = False) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark. Every line ends in a plain newline.

    A spreadsheet may also have saved it in a code page. That is a guess, so the user is told.
    """
    data = read_bytes(path, what)
    if from_spreadsheet and data.startswith(_WORKBOOKS):
        raise CommandError(f"{path}: this is a workbook; save the sheet as CSV")
    import chardet  # It is slow to import, and most commands read no file.

    encoding = chardet.detect(
        data.rstrip(_END_OF_FILE),
        max_bytes=_LARGEST_BYTES,
        include_encodings=_UNICODE + _CODE_PAGES if from_spreadsheet else _UNICODE,
        no_match_encoding="utf-8",
        empty_input_encoding="utf-8",
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise CommandError(f"{path}: this is not text; save the {what} as plain text in UTF-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CommandError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None
    if encoding in _CODE_PAGES:
        note = f"read as {encoding}, which is a guess; if a name looks wrong, save it as UTF-8"
        print(printable(f"tickhall: {path}: {note}"), file=sys.stderr)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_map(path: Path) -> str:
    """It always ends in a newline, so it is never taken for the name of a shipped map."""
    return read_text(path, "map").removesuffix("\n") + "\n"


def read_toml(path: Path, what: str) -> dict[str, Any]:
    source = read_text(path, what)
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path}: not valid TOML: {error}{_culprit(source, error)}") from None


def _culprit(source: str, error: Exception) -> str:
    """Names a character that looks like a space or a quote, as pasting from a page leaves."""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        found = source.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f"; that is a {unicodedata.name(found, 'strange character').lower()}"
    return ""
