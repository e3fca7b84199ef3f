"""Makes up the actions that a client could send, from a game's `action_type`."""

import math
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

import msgspec
from msgspec import inspect as types

from protocols.wires.actions import BadAction, read_action
from worlds.contract.world import AnyWorld

# None lies near 2**31: `[0] * n` must fail at once, and not fill the machine's memory.
_INTEGERS = (-(2**63), -1000, -2, -1, 0, 1, 10, 26, 52, 64, 100, 1000, 2**53, 2**64 - 1)
_FLOATS = (-1e308, -1.0, -0.5, 0.0, 1e-300, 0.5, 1.0, 360.0, 1e308)
_TEXTS = ("", " ", "0", "-1", "a", "A", "Z", "no such thing", "é😀", "²", "\n", "\0", "x" * 300)
_ANYTHING: Sequence[Any] = (None, True, 0, -1, 1.5, "", "a", [], [0], {}, {"a": 1})
_DEEPEST, _TRIES = 4, 10


class ArbitraryActions:
    def __init__(self, rules: type[AnyWorld], chance: Random) -> None:
        self._rules, self._chance = rules, chance
        self._type = types.type_info(rules.action_type)
        self._words: Sequence[str] = ()

    def make(self, words: Sequence[str], model: object = None) -> Any:
        """One that the stock wires would let through, or None.

        Its text may be among `words`. With a `model`, it is that action with one part changed,
        which gets past more of the rules' guards than one that is wholly made up.
        """
        self._words = words
        for _ in range(_TRIES):
            value = self._value(self._type, 0)
            if model is not None:
                value = self._mix(msgspec.json.decode(msgspec.json.encode(model)), value)
            with suppress(BadAction):
                return read_action(msgspec.json.encode(value), self._rules)
        return None

    def _mix(self, model: Any, other: Any) -> Any:
        if isinstance(model, dict) and isinstance(other, dict):
            keys: list[Any] = [key for key in model if key in other and model[key] != other[key]]
        elif isinstance(model, list) and isinstance(other, list):
            keys = list(range(min(len(model), len(other))))
        else:
            keys = []
        if not keys:
            return other
        key = self._chance.choice(keys)
        model[key] = self._mix(model[key], other[key])
        return model

    def _value(self, kind: types.Type, depth: int) -> Any:
        """As JSON has it. What breaks a constraint is turned away when it is read."""
        choice = self._chance.choice
        match kind:
            case types.Metadata():
                return self._value(kind.type, depth)
            case types.UnionType():
                return self._value(choice(kind.types), depth)
            case types.LiteralType():
                return choice(kind.values)
            case types.EnumType():
                return choice(list(kind.cls)).value
            case types.IntType() | types.FloatType():
                return self._number(kind)
            case types.StrType():
                text = choice(choice([_TEXTS, self._words or _TEXTS]))
                return text.ljust(kind.min_length or 0, "a")[: kind.max_length]
            case types.BoolType():
                return choice([False, True])
            case types.NoneType():
                return None
        return self._container(kind, depth + 1) if depth < 3 * _DEEPEST else None

    def _number(self, kind: types.IntType | types.FloatType) -> float:
        chance, is_whole = self._chance, isinstance(kind, types.IntType)
        low, high = kind.ge, kind.le
        if kind.gt is not None:
            low = kind.gt + 1 if is_whole else math.nextafter(kind.gt, math.inf)
        if kind.lt is not None:
            high = kind.lt - 1 if is_whole else math.nextafter(kind.lt, -math.inf)
        number = chance.choice(chance.choice([_INTEGERS if is_whole else _FLOATS, range(10)]))
        if low is not None and high is not None and chance.random() < 0.5:
            number = chance.randint(int(low), int(high)) if is_whole else chance.uniform(low, high)
        number = number if low is None else max(number, low)
        number = number if high is None else min(number, high)
        return number - number % kind.multiple_of if kind.multiple_of else number

    def _container(self, kind: types.Type, depth: int) -> Any:
        match kind:
            case types.TupleType():
                return [self._value(item, depth) for item in kind.item_types]
            case types.CollectionType():
                return [self._value(kind.item_type, depth) for _ in self._size(kind, depth)]
            case types.DictType():
                return {
                    str(self._value(kind.key_type, depth)): self._value(kind.value_type, depth)
                    for _ in self._size(kind, depth)
                }
            case types.NamedTupleType():
                return list(self._fields(kind.fields, depth).values())
            case types.DataclassType() | types.TypedDictType():
                return self._fields(kind.fields, depth)
            case types.StructType():
                tag = {kind.tag_field: kind.tag} if kind.tag_field else {}
                fields = tag | self._fields(kind.fields, depth)
                return list(fields.values()) if kind.array_like else fields
        return self._chance.choice(_ANYTHING)

    def _fields(self, fields: Sequence[types.Field], depth: int) -> dict[str, Any]:
        return {one.encode_name: self._value(one.type, depth) for one in fields}

    def _size(self, kind: types.CollectionType | types.DictType, depth: int) -> range:
        size = max(self._chance.choice([0, 1, 2, 3, 8]) * (depth < _DEEPEST), kind.min_length or 0)
        return range(size if kind.max_length is None else min(size, kind.max_length))


def example_action(rules: type[AnyWorld]) -> str | None:
    """A short one that the stock wires let through, as JSON, to show to a newcomer."""
    with suppress(Exception):  # A type's own checks may raise anything, and must not stop a server.
        actions = ArbitraryActions(rules, Random(0))
        made = (action for _ in range(50) if (action := actions.make(["text"])) is not None)
        return min((msgspec.json.encode(one).decode() for one in made), key=len, default=None)
    return None
