"""Checks settings that people wrote, and names the one that is wrong."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

S = TypeVar("S", bound=Struct)

TickMs = Annotated[int, Meta(ge=10, le=60_000, description="The length of a tick.")]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Defaults are left out when saved, so that a new setting changes no old state's hash."""


class BadSetting(ValueError):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(f"{field}: {reason}" if field else reason)
        self.field = field
        self.reason = reason

    def under(self, parent: str) -> "BadSetting":
        return BadSetting(f"{parent}.{self.field}" if self.field else parent, self.reason)


def read_settings(kind: type[S], values: object, *, from_text: bool = False) -> S:
    """Builds `kind` from plain values. With `from_text`, "5" is a number and "true" a boolean."""
    if isinstance(values, Mapping):
        for key in values:
            if key not in kind.__struct_fields__:
                raise BadSetting(key, unknown_name(key, kind.__struct_fields__))
    try:
        return msgspec.convert(values, kind, strict=not from_text)
    except msgspec.ValidationError as error:
        raise _explain(str(error), values) from None


def with_changes(base: S, changes: Mapping[str, Any], *, from_text: bool = False) -> S:
    return read_settings(type(base), {**msgspec.to_builtins(base), **changes}, from_text=from_text)


def unknown_name(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    if close := difflib.get_close_matches(name[:100].lower().replace("-", "_"), names, n=1):
        return f"unknown name; did you mean {close[0]}?"
    return f"unknown name; choose from {', '.join(names)}"


def _explain(message: str, values: object) -> BadSetting:
    reason, _, place = message.partition(" - at `$")
    field = place.rstrip("`").lstrip(".")
    if named := re.fullmatch(r"Object (missing required|contains unknown) field `(.*)`", reason):
        field = f"{field}.{named[2]}".lstrip(".")
        return BadSetting(field, "required" if named[1] == "missing required" else "unknown name")
    reason = reason[0].lower() + reason[1:].replace("`", "").replace("enum value", "choice")
    if isinstance(values, Mapping) and isinstance(value := values.get(field), int | float):
        reason += f" ({value})"
    return BadSetting(field, reason)
