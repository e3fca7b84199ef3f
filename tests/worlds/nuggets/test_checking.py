import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worlds.contract.settings import BadSetting
from worlds.nuggets.checking import check_map
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import shipped_maps
from worlds.nuggets.world import Nuggets

ONE_PIECE = NuggetsSettings(gold_pieces=1)


def found(*rows, errors):
    problems = check_map("\n".join(rows), ONE_PIECE)
    return [(one.row, one.column, one.reason) for one in problems if one.is_error == errors]


def test_every_error_is_listed_with_its_place():
    assert found("...|.|..", "..é|-|\t\t", errors=True) == [
        (0, 4, "this spot cannot be reached from the rest (1 such here)"),
        (0, 6, "this spot cannot be reached from the rest (2 such here)"),
        (1, 2, "unknown character '\\xe9' (latin small letter e with acute)"),
        (1, 6, "a tab has no fixed width; use spaces"),
    ]


def test_every_warning_is_listed_with_its_place():
    rows = (
        "+----+ ##   ",
        "|..*.####   ",
        "|....|   #  ",
        "+-#--+    ..",
        "  #         ",
    )
    assert found(*rows, errors=True) == []
    assert found(*rows, errors=False) == [
        (0, 0, "there are room spots for only 9 of 26 players"),
        (0, 7, "this passage is more than one spot wide"),
        (1, 3, "'*' is ignored: the game places players and gold itself"),
        (2, 9, "this part is joined to the rest only diagonally"),
        (3, 10, "this part is joined to the rest only diagonally"),
        (3, 10, "this floor has no wall beside it (2 such here)"),
        (4, 2, "this passage leads nowhere"),
    ]


@settings(max_examples=200)
@given(st.lists(st.text("....##-|+ A?", max_size=6), max_size=5))
def test_a_map_has_errors_exactly_when_a_game_refuses_it(rows):
    text = "\n".join(rows) + "\n"
    has_errors = any(one.is_error for one in check_map(text, ONE_PIECE))
    try:
        Nuggets.create(NuggetsSettings(map=text, gold_pieces=1), 0)
    except BadSetting:
        assert has_errors
    else:
        assert not has_errors


def test_a_strict_game_refuses_warnings_and_takes_the_shipped_maps():
    with pytest.raises(BadSetting, match=r"line 1, column 1: this floor has no wall.*strict_map"):
        Nuggets.create(NuggetsSettings(map="." * 60, strict_map=True), 0)
    for name in shipped_maps():
        assert Nuggets.create(NuggetsSettings(map=name, strict_map=True), 0).state.piles
