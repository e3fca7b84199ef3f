"""Notices that a game's value has changed, and says where."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import msgspec
from msgspec import Struct

from tickhall.kit.findings import quote

_MISSING = msgspec.UNSET


class Snapshot:
    """A value as it was at one moment. A wire of a game's own may carry any object."""

    def __init__(self, value: object) -> None:
        self._value, self._copy = value, _copy_of(value)

    def change(self, path: str) -> str | None:
        """How the value differs now, if it does."""
        if (now := _copy_of(self._value)) == self._copy:
            return None
        before, after = (
            msgspec.json.decode(one) if isinstance(one, bytes) else one for one in (self._copy, now)
        )
        return difference(before, after, path)


def _copy_of(value: object) -> Any:
    try:
        return msgspec.json.encode(value, enc_hook=_contents)
    except TypeError:  # JSON is much the quicker, but has no tuples for keys.
        return msgspec.to_builtins(value, enc_hook=_contents)


def _contents(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set):
        return list(value)
    return getattr(value, "__dict__", None) or repr(value)


def difference(one: Any, other: Any, path: str) -> str:
    """Such as "`state.players.A.x` was 1, and then 2"."""
    if type(one) is type(other):
        for place, ours, theirs in _parts(one, other):
            if repr(ours) != repr(theirs):
                return difference(ours, theirs, path + place)
    return f"`{path}` was {_shown(one)}, and then {_shown(other)}"


def _parts(one: Any, other: Any) -> list[tuple[str, Any, Any]]:
    if isinstance(one, Struct):
        return [
            (f".{key}", getattr(one, key), getattr(other, key)) for key in one.__struct_fields__
        ]
    if isinstance(one, dict):
        keys = one | other
        return [(f".{key}", one.get(key, _MISSING), other.get(key, _MISSING)) for key in keys]
    if isinstance(one, list | tuple) and len(one) == len(other):
        return [(f"[{index}]", one[index], other[index]) for index in range(len(one))]
    return []


def _shown(value: object) -> str:
    return "missing" if value is _MISSING else quote(value)


def saved_difference(one: bytes, other: bytes) -> str:
    before, after = (msgspec.json.decode(each)["state"] for each in (one, other))
    return difference(before, after, "state")
