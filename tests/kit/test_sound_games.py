"""`check_game` passes games that keep the contract."""

from typing import Annotated

import pytest
from msgspec import Meta

import tickhall
from tests.kit import broken
from tests.plugins import hunt
from tickhall.config.plugins import find_plugin
from tickhall.testing import check_game

# A warning would mean that hash order was not checked.
pytestmark = pytest.mark.filterwarnings("error")


pytestmark = pytest.mark.filterwarnings("ignore:.*had not ended")  # Some never do.


class SmallClaim(hunt.Claim, frozen=True, tag="claim"):
    points: Annotated[int, Meta(ge=-1000, le=1000)]


class Hunt(hunt.Hunt):
    action_type = hunt.Walk | SmallClaim


class Hunt2(hunt.Hunt2):
    action_type = Hunt.action_type


@pytest.mark.parametrize("game", ["arena", "dynablaster", "nuggets"])
def test_our_games_pass_a_short_check(game):
    check_game(find_plugin(game), ticks=100)


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "settings"),
    [("arena", {}), ("dynablaster", {"max_humans": 4}), ("nuggets", {"built_in_players": 2})],
)
def test_our_games_pass(game, settings):
    check_game(find_plugin(game), settings=settings)


def test_the_game_that_the_broken_ones_start_from_passes():
    check_game(broken.plugin())


@pytest.mark.long
def test_a_game_needs_no_bot_no_wire_and_no_drawing():
    check_game(broken.plugin(bots={}, wires=[], draw=None))


@pytest.mark.long
def test_the_test_game_passes_once_its_claims_are_limited():
    """As it stands, a client can claim more points than can be stored."""
    with pytest.raises(AssertionError, match="score that cannot be stored"):
        check_game(hunt.upgraded)
    check_game(hunt.plugin_for("hunt", tickhall.OnClock, [Hunt, Hunt2]), ticks=200)
