"""Tables as JSON or, with `?format=csv`, for a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple
from quart import Response

from actors.runtime.spare_time import Slices
from protocols.api.arguments import choice

CSV_TYPE = "text/csv"
FORMAT = {"format": {"enum": ["json", "csv"], "default": "json"}}
# Where a cell begins with a sign that starts a formula. Some spreadsheets split at semicolons.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


def wants_csv() -> bool:
    return choice("format", ["json", "csv"]) == "csv"


def _cell(value: object) -> object:
    if isinstance(value, list):
        return " ".join(value)
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


def _line(cells: Iterable[object]) -> bytes:
    csv.writer(out := io.StringIO()).writerow(cells)
    return out.getvalue().encode()


async def as_csv(kind: type[Struct], rows: Iterable[Struct], slices: Slices) -> bytes:
    lines = [_line(kind.__struct_fields__)]
    for row in rows:
        await slices.pace()
        lines.append(_line(map(_cell, astuple(row))))
    await slices.pace()
    mark = b"" if all(map(bytes.isascii, lines)) else codecs.BOM_UTF8  # Excel needs it.
    return b"".join([mark, *lines])


def csv_reply(body: bytes, file_name: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{file_name}.csv"'}
    return Response(body, headers=disposition, mimetype=CSV_TYPE)
