"""Reads the query string. A wrong value raises `BadSetting`."""

import re
from typing import Any

from quart import request

from worlds.contract.settings import BadSetting, unknown_name


def choice(name: str, choices: list[str]) -> str | None:
    value = request.args.get(name)
    if value is not None and value not in choices:
        raise BadSetting(name, unknown_name(value, choices))
    return value


def number(name: str, schema: dict[str, Any]) -> int:
    text = request.args.get(name, str(schema["default"]))
    low, high = schema["minimum"], schema["maximum"]
    if not (text.isascii() and text.isdigit() and len(text) < 20 and low <= int(text) <= high):
        raise BadSetting(name, f"must be a whole number from {low} to {high}")
    return int(text)


def cursor(schema: dict[str, Any]) -> str | None:
    text = request.args.get("cursor")
    if text is not None and not re.fullmatch(schema["pattern"], text):
        raise BadSetting("cursor", "must be the `next` of the page before")
    return text


def cursor_schema(pattern: str) -> dict[str, Any]:
    return {"type": "string", "pattern": f"^{pattern}$"}


def number_schema(low: int, high: int, default: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": low, "maximum": high, "default": default}
