import pytest

from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting, read_settings, with_changes


@pytest.mark.parametrize(
    ("values", "field", "hint"),
    [
        ({"tickms": 5}, "tickms", "did you mean tick_ms?"),
        ({"colour": 5}, "colour", "choose from"),
        ({"tick_ms": 0}, "tick_ms", ">= 10"),
        ({"tick_ms": "fast"}, "tick_ms", "expected int"),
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
