"""Tables as JSON or, with `?format=csv`, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple
from quart import Response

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


def as_csv(kind: type[Struct], rows: Sequence[Struct]) -> bytes:
    writer = csv.writer(out := io.StringIO())
    writer.writerow(kind.__struct_fields__)
    writer.writerows(map(_cell, astuple(row)) for row in rows)
    text = out.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark.


def csv_reply(kind: type[Struct], rows: Sequence[Struct], file_name: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{file_name}.csv"'}
    return Response(as_csv(kind, rows), headers=disposition, mimetype=CSV_TYPE)
