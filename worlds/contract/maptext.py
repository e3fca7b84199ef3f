"""What every game's map text has in common: rows, and faults that have a place."""

import re
import unicodedata
from collections.abc import Iterator

from worlds.contract.settings import BadSetting


class BadMap(BadSetting):
    def __init__(self, reason: str, row: int = 0, column: int = 0) -> None:
        super().__init__("map", f"line {row + 1}, column {column + 1}: {reason}")
        self.fault, self.row, self.column = reason, row, column


def read_rows(text: str, legend: str) -> list[str]:
    """Every row in its place, ragged. Raises `BadMap` for the first character not in `legend`."""
    rows = split_rows(text)
    for fault in strange_characters(rows, legend):
        raise fault
    if not any(rows):
        raise BadMap("the map is empty")
    return rows


def split_rows(text: str) -> list[str]:
    """Line endings and a byte order mark make no difference."""
    rows = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    return rows if rows[-1] else rows[:-1]


def strange_characters(rows: list[str], legend: str) -> Iterator[BadMap]:
    """A fault for each run of one character that is not in `legend`."""
    stranger = re.compile(rf"([^{re.escape(legend)}])\1*")
    for number, row in enumerate(rows):
        for found in stranger.finditer(row):
            yield BadMap(_complaint(found[1]), number, found.start())


def _complaint(character: str) -> str:
    if character == "\t":
        return "a tab has no fixed width; use spaces"
    name = unicodedata.name(character, "control character").lower()
    return f"unknown character {character!a} ({name})"
