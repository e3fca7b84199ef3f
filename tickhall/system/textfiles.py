"""Reads text files as people save them."""

import codecs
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


def from_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise CommandError(f"{path}: there is no home folder {path.parts[0]!a}") from None


def read_text(path: Path, what: str, *, from_spreadsheet: bool = False) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark. Every line ends in a plain newline.

    A spreadsheet may also have saved it in Windows-1252. That is a guess, so the user is told.
    """
    try:
        with from_home(path).open("rb") as file:
            data = file.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise CommandError(f"cannot read the {what} {path}: {error.strerror}") from None
    if len(data) > _LARGEST_BYTES:
        raise CommandError(f"{path}: over 1 MiB, which is too large for a {what}")
    if from_spreadsheet and data.startswith(_WORKBOOKS):
        raise CommandError(f"{path}: this is a workbook; save the sheet as CSV")
    try:
        text = data.decode(_encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        complaint = f"{path}: line {line} is not UTF-8"
        if not from_spreadsheet or "\ufffd" in (text := data.decode("cp1252", "replace")):
            raise CommandError(f"{complaint}; save the file as UTF-8") from None
        print(printable(f"tickhall: {complaint}, so it is read as Windows-1252"), file=sys.stderr)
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


def _encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig"
