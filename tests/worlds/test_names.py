import pytest

from tests.support.names import JOINED
from worlds.contract.names import folded, read_name, replace_hidden
from worlds.contract.settings import BadSetting


@pytest.mark.parametrize("name", JOINED, ids=ascii)
def test_a_name_keeps_the_invisible_characters_that_it_needs(name):
    assert read_name(f" {name} ") == replace_hidden(name, lambda _: "?") == name


def test_none_of_those_is_taken_for_another():
    assert len(set(map(folded, JOINED))) == len(JOINED)


@pytest.mark.parametrize(
    "name",
    [
        *(f"A{hidden}da" for hidden in "\0\x1b\xad\u200b\u200c\u200d\u200f\u202e\u2066\ufeff"),
        *("\u200d", "\ufe0f", "\u3164", "\u2800", "\u034f \u115f"),
        *("👩\u200d", "\u200d💻", "👩\u200d\u200d💻", "\u0645\u200c\u200c\u0645"),
        *("Ada\U000e0067", "🏴\U000e0068\U000e0069\U000e007f"),
    ],
    ids=ascii,
)
def test_a_name_that_hides_something_or_shows_nothing_is_refused(name):
    with pytest.raises(BadSetting, match=r"^name: must have (no control .* is U\+|at least one)"):
        read_name(name)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ada", "ADA\ufe0f"),
        ("Ada", "A\u034fda\u3164"),
        ("Ada", "\uff21da\u2800"),
        ("\u2764", "\u2764\ufe0f"),
        ("😀😀", "😀\u200d😀"),
        ("\u062f\u0631", "\u062f\u200c\u0631"),
    ],
    ids=ascii,
)
def test_names_that_look_alike_are_the_same(one, other):
    assert folded(read_name(one)) == folded(read_name(other))
