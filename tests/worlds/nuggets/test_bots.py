import pytest

from tests.worlds.nuggets.boards import game_from, play_out
from worlds.contract.world import Refused, Role
from worlds.nuggets.bot import NuggetsBot
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import shipped_maps
from worlds.nuggets.world import Nuggets


def count(game, role):
    return list(game.seats().values()).count(role)


@pytest.mark.parametrize("rules", ["original", "cs50"])
def test_bots_come_with_the_first_human_and_the_game_ends_with_the_last(rules):
    game = Nuggets.create(NuggetsSettings(built_in_players=2, rules=rules), 0)
    game.join("", Role.SPECTATOR)
    assert count(game, Role.BOT) == 0
    assert [game.join("", Role.PLAYER)[0] for _ in range(2)] == ["A", "D"]
    game.leave("A")
    assert (count(game, Role.BOT), game.state.over) == (2, False)
    game.leave("D")
    assert game.state.over


@pytest.mark.parametrize(("name", "seats"), [("halls", 26), ("." * 32, 4)])
def test_bots_give_way_to_humans_and_come_back(name, seats):
    game = Nuggets.create(NuggetsSettings(map=name, built_in_players=25), 0)
    for humans in range(1, seats + 1):
        game.join("", Role.PLAYER)
        assert (count(game, Role.PLAYER), count(game, Role.BOT)) == (humans, seats - humans)
        assert game.is_full == Nuggets.restore(game.save()).is_full == (humans == seats)
    before = game.digest()
    with pytest.raises(Refused):
        game.join("", Role.PLAYER)
    assert game.digest() == before
    game.leave("A")
    assert (count(game, Role.BOT), game.is_full) == (1, False)


def test_a_bot_is_shown_nothing_that_its_seat_cannot_see():
    one, other = game_from("A.#   ", "  ###1"), game_from("A.#   ", "  ##2.")
    assert one.observe("A") == other.observe("A")


def test_a_bot_goes_straight_for_gold_and_round_a_teleport():
    game = game_from(".....", "A.^.1", ".....")
    assert play_out(game) == 4


def test_a_bot_gets_past_an_idle_player_where_the_rules_let_it():
    game, bot = game_from("A.##B##.1", rules="cs50"), NuggetsBot("A", 0)
    for _ in range(200):
        game.step([("A", key) for key in bot.decide(game.observe("A"))])
    assert game.standings()[0].score == 1


@pytest.mark.parametrize("name", shipped_maps())
def test_one_bot_finds_all_the_gold_without_dawdling(name):
    game = Nuggets.create(NuggetsSettings(map=name), 0)
    game.join("", Role.BOT)
    assert play_out(game) < 900
    assert game.standings()[0].score == 250
