"""Says in plain words what a type allows, and what a value is."""

from collections.abc import Iterable, Mapping

from msgspec import inspect

_LONGEST_QUOTE = 40
_OBJECT = "an object or table"
_SIMPLE: dict[type, str] = {
    inspect.BoolType: "true or false",
    inspect.NoneType: "null",
    inspect.DateTimeType: "a date and time, such as 2030-01-31T12:00:00Z",
    inspect.DateType: "a date, such as 2030-01-31",
    inspect.StructType: _OBJECT,
    inspect.DataclassType: _OBJECT,
    inspect.TypedDictType: _OBJECT,
}


def allowed_by(kind: inspect.Type) -> str:
    """`Meta(extra={"expected": ...})` gives the words for a type that has a pattern."""
    match kind:
        case inspect.Metadata():
            return (kind.extra or {}).get("expected") or allowed_by(kind.type)
        case inspect.UnionType():  # Null only stands for leaving the field out.
            kinds = (one for one in kind.types if not isinstance(one, inspect.NoneType))
            return " or ".join(dict.fromkeys(map(allowed_by, kinds)))
        case inspect.IntType() | inspect.FloatType():
            return _number(kind)
        case inspect.StrType():
            pattern = f" that matches {kind.pattern}" if kind.pattern else ""
            return f"text{_size(kind.min_length, kind.max_length, 'character')}{pattern}"
        case inspect.LiteralType():
            return _choices(kind.values)
        case inspect.EnumType():
            return _choices(one.value for one in kind.cls)
        case inspect.CollectionType():
            return f"a list{_size(kind.min_length, kind.max_length, 'item')}"
        case inspect.TupleType():
            return f"a list{_size(len(kind.item_types), len(kind.item_types), 'item')}"
        case inspect.DictType():
            size = _size(kind.min_length, kind.max_length, "value")
            is_free = isinstance(kind.value_type, inspect.AnyType)
            each = "" if is_free else f" in which each value is {allowed_by(kind.value_type)}"
            return _OBJECT + size + each
    return _SIMPLE.get(type(kind), "another kind of value")


def described(value: object, *, is_secret: bool) -> str:
    """A secret is not repeated, and nor is a URL, which may hold one."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() | float():
            return "a number" if is_secret or abs(value) > 1e30 else f"the number {value}"
        case "":
            return "empty text"
        case str() if is_secret or "://" in value or len(value) > _LONGEST_QUOTE:
            return f"text of {counted(len(value), 'character')}"
        case str():
            return f"the text {value!r}"
        case list() | tuple():
            return f"a list of {counted(len(value), 'item')}" if value else "an empty list"
        case Mapping():
            return _OBJECT
    return "a date or time" if hasattr(value, "isoformat") else "another kind of value"


def _number(kind: inspect.IntType | inspect.FloatType) -> str:
    noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
    bounds = {
        "of at least": kind.ge,
        "above": kind.gt,
        "of at most": kind.le,
        "below": kind.lt,
        "that is a multiple of": kind.multiple_of,
    }
    said = {words: str(one).removesuffix(".0") for words, one in bounds.items() if one is not None}
    if list(said) == ["of at least", "of at most"]:
        return "{} from {} to {}".format(noun, *said.values())
    return f"{noun} {' and '.join(map(' '.join, said.items()))}".strip()


def _size(least: int | None, most: int | None, unit: str) -> str:
    if most is None:
        return f" of at least {counted(least, unit)}" if least else ""
    start = "" if least == most else f"{least} to " if least else "at most "
    return f" of {start}{counted(most, unit)}"


def counted(number: int, unit: str) -> str:
    return f"{number} {unit}{'s' * (number != 1)}"


def _choices(values: Iterable[object]) -> str:
    *others, last = map(repr, values)
    return f"{', '.join(others)} or {last}" if others else last
