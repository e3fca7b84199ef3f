import pytest

import tickhall
import tickhall.testing
from outward import plugin
from outward.bot import Bot
from outward.cards import DECK, Card
from outward.messages import Draw, Lay
from outward.rules import Outward, Settings


def cards(text):
    return [Card(one.split()[0], int(one.split()[1])) for one in text.split(", ") if one]


def dealt(players=2, seed=1, **settings):
    game = Outward.create(Settings(players=players, **settings), seed)
    for name in ["Ada", "Bob", "Cy", "Di"][:players]:
        game.join(name, tickhall.Role.PLAYER)
    return game


def position(*hands, table="", pile="", **settings):
    """It is A's turn."""
    game = dealt(len(hands), **settings)
    for player, hand in zip(game.state.players.values(), hands, strict=True):
        player.hand = cards(hand)
    game.state.table, game.state.pile = cards(table), cards(pile)
    return game


def test_a_row_starts_with_its_five_and_grows_outward():
    game = position("red 3, red 4, red 6, blue 4, green 5", "red 1", table="red 5")
    assert list(game.view("A").playable) == cards("green 5, red 4, red 6")
    game.step([("A", Lay(Card("red", 4)))])
    assert (game.state.table, game.state.turn) == (cards("red 5, red 4"), "B")


@pytest.mark.parametrize(
    "move",
    [
        ("B", Lay(Card("blue", 5))),  # Out of turn.
        ("B", Draw()),
        ("A", Lay(Card("blue", 5))),  # Another player's card.
        ("A", Lay(Card("red", 1))),  # It does not fit.
        ("A", Draw()),  # A card fits.
    ],
)
def test_a_move_that_is_not_allowed_changes_nothing(move):
    game = position("red 5, red 1", "blue 5", pile="green 1")
    before = game.view("A"), game.view("B")
    game.step([move])
    assert (game.view("A"), game.view("B")) == before


def test_a_player_who_cannot_lay_draws_until_the_pile_is_empty():
    game = position("red 1", "red 2", pile="green 1")
    game.step([("A", Draw()), ("B", Draw())])
    assert list(game.view("A").hand) == cards("green 1, red 1")
    assert (game.state.last_event, game.state.turn) == ("Bob passed", "A")


@pytest.mark.parametrize(("rounds", "over"), [(1, True), (2, False)])
def test_an_empty_hand_scores_the_cards_that_the_others_hold(rounds, over):
    game = position("red 5", "red 1, red 2", "blue 9", rounds=rounds)
    game.step([("A", Lay(Card("red", 5)))])
    assert [one.score for one in game.standings()] == [3, 0, 0]
    assert (game.state.over, game.state.round) == (over, rounds)


def test_a_view_does_not_depend_on_other_hands_or_the_pile():
    one = position("red 5", "blue 1", pile="green 1")
    other = position("red 5", "green 1", pile="blue 1")
    assert (one.view("A"), one.view(None)) == (other.view("A"), other.view(None))
    assert one.view("B") != other.view("B")


def test_the_game_goes_on_without_a_player_who_leaves_until_one_is_left():
    game = dealt(3)
    game.leave("A")
    state = game.state
    held = [card for player in state.players.values() for card in player.hand]
    assert (sorted(state.pile + held), state.turn, state.over) == (list(DECK), "B", False)
    with pytest.raises(tickhall.Refused):
        game.join("Eve", tickhall.Role.PLAYER)
    game.leave("C")
    assert state.over
    assert [one.name for one in game.standings()] == ["Bob", "Ada", "Cy"]


def test_a_seat_that_is_left_before_the_deal_is_free_again():
    game = Outward.create(Settings(), 1)
    game.leave(game.join("Ada", tickhall.Role.PLAYER))
    assert (game.join("Bob", tickhall.Role.PLAYER), game.ready) == ("A", False)
    assert [one.name for one in game.standings()] == ["Bob"]


def test_the_bot_outscores_a_player_who_lays_any_card():
    game, chance = dealt(rounds=100), tickhall.Rng(1)
    bot = Bot("A", 0, game.state.settings)
    while not game.state.over:
        view = game.view(seat := game.state.turn)
        controls = plugin.draw(view).controls
        game.step([(seat, bot.decide(view)[0] if seat == "A" else chance.choice(controls).action)])
    ours, theirs = (one.score for one in game.standings())
    assert ours > 1.2 * theirs


def test_the_game_keeps_the_contract():
    tickhall.testing.check_game(plugin, settings={"players": 3})
