from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given, settings, strategies
from msgspec import Meta, Struct

from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting, read_settings, with_changes


@pytest.mark.parametrize(
    ("values", "field", "hint"),
    [
        ({"tickms": 5}, "tickms", "did you mean tick_ms?"),
        ({"colour": 5}, "colour", "choose from"),
        ({"tick_ms": 0}, "tick_ms", "from 10 to 60000, but got the number 0"),
        ({"tick_ms": "fast"}, "tick_ms", "expected a whole number"),
        ({"pace": "slow"}, "pace", "'slow'"),
    ],
)
def test_a_wrong_setting_is_named(values, field, hint):
    with pytest.raises(BadSetting) as raised:
        read_settings(ArenaSettings, values)
    assert raised.value.field == field
    assert hint in raised.value.reason


def test_changes_lie_over_a_base():
    changed = with_changes(ArenaSettings(power=5, ticks=9), {"ticks": "7"}, from_text=True)
    assert changed == ArenaSettings(power=5, ticks=7)


class Wall(Struct, tag="wall", forbid_unknown_fields=True):
    height: Annotated[float, Meta(gt=0, le=2.5)]


class Door(Struct, tag="door", rename="camel"):
    opens_to: Literal["north", "south"] = "north"

    def __post_init__(self):
        if self.opens_to == "south":
            raise ValueError("Invalid here, since the sea is there")


class House(Struct):
    name: Annotated[str, Meta(min_length=1, max_length=5)] | None = None
    parts: Annotated[list[Wall | Door], Meta(max_length=2)] = []
    at: tuple[int, bool] = (0, False)
    prices: dict[str, int] = {}
    door_key: Annotated[str, Meta(max_length=3)] = ""


HEIGHT = "a number above 0 and of at most 2.5"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"name": 7}, "name: expected text of 1 to 5 characters, but got the number 7"),
        ({"name": ""}, "name: expected text of 1 to 5 characters, but got empty text"),
        ({"parts": {}}, "parts: expected a list of at most 2 items, but got an object or table"),
        ({"parts": [None]}, "parts[0]: expected an object or table, but got null"),
        ({"parts": [{"type": "wall"}]}, f"parts[0].height: required; give {HEIGHT}"),
        (
            {"parts": [{"type": "wall", "height": "1"}]},
            f"parts[0].height: expected {HEIGHT}, but got the text '1'",
        ),
        (
            {"parts": [{"type": "wall", "hight": 1}]},
            "parts[0].hight: unknown name; did you mean height?",
        ),
        (
            {"parts": [{"type": "door", "opensTo": True}]},
            "parts[0].opensTo: expected 'north' or 'south', but got true",
        ),
        (
            {"parts": [{"type": "door", "opensTo": "south"}]},
            "parts[0]: invalid here, since the sea is there",
        ),
        (
            {"parts": [{"type": "roof"}]},
            "parts[0].type: expected 'door' or 'wall', but got the text 'roof'",
        ),
        ({"at": [1]}, "at: expected a list of 2 items, but got a list of 1 item"),
        ({"at": [1, []]}, "at[1]: expected true or false, but got an empty list"),
        (
            {"prices": {"tea": "x"}},
            "prices: expected an object or table in which each value is a whole number,"
            " but got one that is not",
        ),
        (
            {"door_key": "hush"},
            "door_key: expected text of at most 3 characters, but got text of 4 characters",
        ),
        ({"at": "http://hush"}, "at: expected a list of 2 items, but got text of 11 characters"),
    ],
)
def test_an_error_says_which_field_what_was_expected_and_what_came(values, message):
    with pytest.raises(BadSetting) as raised:
        read_settings(House, values)
    assert str(raised.value) == message


WORDS = strategies.sampled_from(["type", "wall", "door", "height", "opensTo", "` - at `$.at[7]"])
VALUES = strategies.recursive(
    strategies.none() | strategies.integers() | strategies.floats() | WORDS,
    lambda inner: strategies.lists(inner, max_size=3) | strategies.dictionaries(WORDS, inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(strategies.sampled_from(House.__struct_fields__), VALUES)
def test_any_wrong_value_is_explained_under_its_field(field, value):
    try:
        read_settings(House, {field: value})
    except BadSetting as error:
        assert error.field.startswith(field)
        assert error.reason.startswith(("expected ", "required; give ", "unknown name; "))
    else:
        assert msgspec.convert({field: value}, House)
