"""What every game's map text has in common: rows, and faults that have a place."""

import re
import unicodedata

from worlds.settings import BadSetting


class BadMap(BadSetting):
    def __init__(self, reason: str, row: int = 0, column: int = 0) -> None:
        super().__init__("map", f"line {row + 1}, column {column + 1}: {reason}")


def read_rows(text: str, legend: str) -> list[str]:
    """Every row in its place, ragged. Line endings and a byte order mark make no difference."""
    rows = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    if not rows[-1]:
        rows.pop()
    stranger = re.compile(f"[^{re.escape(legend)}]")
    for number, row in enumerate(rows):
        if found := stranger.search(row):
            raise BadMap(_complaint(found[0]), number, found.start())
    if not any(rows):
        raise BadMap("the map is empty")
    return rows


def _complaint(character: str) -> str:
    if character == "\t":
        return "a tab has no fixed width; use spaces"
    name = unicodedata.name(character, "control character").lower()
    return f"unknown character {character!a} ({name})"
