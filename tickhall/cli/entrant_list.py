"""Reads a list of entrants as a spreadsheet saves it. Where it is ambiguous, it says so."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from tickhall.system.errors import CommandError
from tickhall.system.textfiles import read_text

_DELIMITERS = ",;\t|"
_URL = re.compile(r"https?://\S+|builtin(:\w+)?", re.IGNORECASE)
# Headings, best first, matched once they are cut down to lower-case words.
_NAME_HEADINGS = (
    r"(.* )?bot( s)? ?name|name of .*bot",
    r"name",
    r"bot|entrant|(team|entrant) ?name",
    r"team|player|participant",
    r"(.* )?name",
)
_URL_HEADINGS = (r"(.* )?bot( s)? ?url|url of .*bot", r"url", r"(.* )?(url|endpoint)( .*)?")


class Listed(NamedTuple):
    name: str
    url: str | None
    source: str  # Where it stands, for errors.


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def urls(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if _URL.fullmatch(cell)]


def read_entrant_list(path: Path) -> list[Listed]:
    text = read_text(path, "list of entrants", from_spreadsheet=True)
    try:
        rows = max((_rows(text, delimiter) for delimiter in _DELIMITERS), key=_plausibility)
        header = _header(rows)
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        if not body:
            raise ValueError("it lists no entrants")
        name, url = _columns(header, body)
        return [_entrant(row, name, url, path) for row in body]
    except (csv.Error, ValueError) as error:
        raise CommandError(f"{path}: {error}") from None


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [_Row(reader.line_num, [_cleaned(cell) for cell in cells]) for cells in reader]
    return [row for row in rows if any(row.cells) and not _is_remark(row)]


def _cleaned(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\ufeff\x1a]", "", cell).split())
    return kept_as_text[1] if (kept_as_text := re.fullmatch(r'="(.*)"', cell)) else cell


def _is_remark(row: _Row) -> bool:
    """Excel's `sep=;`, a comment, or a fence that was pasted along."""
    return not row.urls and bool(re.match(r"# |sep=.?$|```", row.cells[0], re.IGNORECASE))


def _plausibility(rows: list[_Row]) -> tuple[int, int]:
    """Of a delimiter: the rows in which it parts a URL from the rest, then a heading."""
    parted = sum(bool(row.urls) and len(row.cells) > 1 for row in rows)
    return parted, len(header.cells) if _headed(header := _header(rows), _NAME_HEADINGS) else 0


def _headed(row: _Row, headings: tuple[str, ...]) -> list[int]:
    """The columns with the best heading that the row has."""
    words = [" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in row.cells]
    for heading in headings:
        if found := [column for column, text in enumerate(words) if re.fullmatch(heading, text)]:
            return found
    return []


def _header(rows: list[_Row]) -> _Row:
    """It stands before the first URL, and what is above it is a title. With none, line 0."""
    first_url = next((row.line for row in rows if row.urls), None)
    above = [row for row in rows if first_url is None or row.line < first_url]
    named = [row for row in above if _headed(row, _NAME_HEADINGS)]
    if both := [
        row for row in named if _headed(row, _URL_HEADINGS) and sum(map(bool, row.cells)) > 1
    ]:
        return both[-1]
    if first_url is None:  # Names alone. Only a plain heading is surely not one of them.
        return next((row for row in above if _headed(row, _NAME_HEADINGS[:3])), _Row(0, []))
    # Headings in another language: a row with something other than a URL over the URLs.
    column = next(row.urls[0] for row in rows if row.urls)
    headings = [row for row in above if re.fullmatch(r"[^.:/]+", row.cell(column))]
    return headings[-1] if headings else _Row(0, [])


def _columns(header: _Row, body: list[_Row]) -> tuple[int, int | None]:
    with_urls = {column for row in body for column in row.urls}
    urls = _headed(header, _URL_HEADINGS) or sorted(with_urls)
    filled = {column for row in body for column, cell in enumerate(row.cells) if cell}
    names = _headed(header, _NAME_HEADINGS) or sorted(filled - {*urls})
    if len(urls) > 1:
        raise ValueError("several columns may hold the bots' URLs: head just one of them `url`")
    if len(names) != 1 or names == urls:
        raise ValueError("cannot tell which column has the bots' names: head just one `name`")
    return names[0], urls[0] if urls else None


def _entrant(row: _Row, name: int, url: int | None, path: Path) -> Listed:
    if not row.cell(name):
        raise ValueError(f"line {row.line} has no name")
    if "://" in row.cell(name):  # Names are shown to all.
        raise ValueError(f"line {row.line} has a URL where the name should be")
    if row.urls and not row.cell(url):
        raise ValueError(f"line {row.line} has a URL, but not in the column of URLs")
    return Listed(row.cell(name), row.cell(url) or None, f"{path}: line {row.line}")
