"""Checks settings that people wrote, and names the one that is wrong."""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect

from worlds.contract.wording import allowed_by, described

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
        raise _explain(error, kind, values) from None


def with_changes(base: S, changes: Mapping[str, Any], *, from_text: bool = False) -> S:
    return read_settings(type(base), {**msgspec.to_builtins(base), **changes}, from_text=from_text)


def unknown_name(name: str, known: Iterable[str], fault: str = "unknown name") -> str:
    names = sorted(known)
    if close := difflib.get_close_matches(name[:100].lower().replace("-", "_"), names, n=1):
        return f"{fault}; did you mean {close[0]}?"
    return f"{fault}; choose from {', '.join(names)}"


def is_secret(name: str) -> bool:
    """By its last word, so that a plug-in's are known too."""
    return bool(re.fullmatch(r"(.*[._])?(token|key|secret|password|invitation)", name))


@cache
def _type_of(kind: type) -> inspect.Type:
    return inspect.type_info(kind)


def _explain(error: msgspec.ValidationError, root: type, values: object) -> BadSetting:
    """The decoder's message says where the fault is. The type and the value there say the rest."""
    found = re.fullmatch(r"(.*?)(?: - at (?:`key` in )?`\$([^`]*)`)?", str(error), re.DOTALL)
    assert found is not None
    reason, place = found[1], found[2] or ""
    if error.__cause__ is not None:  # A `__post_init__` has put it in its own words.
        return BadSetting(place.lstrip("."), reason[:1].lower() + reason[1:])
    field, kind, value = _follow(place, _type_of(root), values)
    named = re.fullmatch(r"Object (missing|contains) \w+ field `(.*)`", reason, re.DOTALL)
    if named and "[...]" not in place:
        name, fields = named[2], _fields(kind, value)
        if named[1] == "contains":
            reason = unknown_name(name, fields)
        else:
            reason = f"required; give {allowed_by(fields[name])}" if name in fields else "required"
        return BadSetting(f"{field}.{name}".lstrip("."), reason)
    got = described(value, is_secret=is_secret(field))
    if "[...]" in place:  # The decoder does not say under which key.
        got = "one that is not"
    return BadSetting(field, f"expected {allowed_by(kind)}, but got {got}")


def _follow(place: str, kind: inspect.Type, value: Any) -> tuple[str, inspect.Type, Any]:
    """The field, type and value at a place such as `.bots[0].name`, or as near as they lead."""
    field = ""
    for step in re.finditer(r"\.([^.[]+)|\[(\d+|\.\.\.)\]", place):
        name, index = step.groups()
        if isinstance(value, Mapping) and name in (fields := _fields(kind, value)):
            kind, value = fields[name], value.get(name)
        elif index and isinstance(value, list | tuple) and (item := _item(kind, int(index))):
            kind, value = item, value[int(index)]
        else:
            break
        field += step[0]
    return field.lstrip("."), kind, value


def _members(kind: inspect.Type) -> list[inspect.Type]:
    """The types of a union, or else just the one."""
    if isinstance(kind, inspect.Metadata):
        return _members(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [member for one in kind.types for member in _members(one)]
    return [kind]


def _fields(kind: inspect.Type, value: Mapping[str, Any]) -> dict[str, inspect.Type]:
    """Those of an object. If its tag chooses none of a union's types, it has only that tag."""
    members = _members(kind)
    tags: dict[str, inspect.Type] = {}
    if tagged := [one for one in members if isinstance(one, inspect.StructType) and one.tag_field]:
        name = str(tagged[0].tag_field)
        tags[name] = inspect.LiteralType(tuple(sorted(str(one.tag) for one in tagged)))
        members = [one for one in tagged if len(tagged) == 1 or one.tag == value.get(name)]
    fields = (field for one in members for field in getattr(one, "fields", ()))
    return tags | {field.encode_name: field.type for field in fields}


def _item(kind: inspect.Type, index: int) -> inspect.Type | None:
    for one in _members(kind):
        if isinstance(one, inspect.CollectionType):
            return one.item_type
        if isinstance(one, inspect.TupleType):
            return one.item_types[index]
    return None
