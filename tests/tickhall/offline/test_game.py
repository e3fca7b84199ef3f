"""One game with no server: who is seated, and how it ends."""

import pytest

import outward
from actors.runtime.kind import Entrant
from tickhall.config.plugins import find_plugin
from tickhall.offline.game import OfflineGame, offline_settings
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role


def start(name, *urls, changes=None, seed=3, **options):
    plugin = outward.plugin if name == "outward" else find_plugin(name)
    entrants = [Entrant(f"n{index}", url) for index, url in enumerate(urls)]
    return OfflineGame(plugin, offline_settings(plugin, changes or {}), seed, entrants, **options)


def finish(game):
    while not game.over:
        game.step()
    return game


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("arena", "builtin:medium"),
        ("dynablaster", "builtin:hard"),
        ("nuggets", "builtin:hard"),
        ("outward", "builtin"),
    ],
)
def test_built_in_bots_play_to_the_end_and_the_seed_decides_how(name, url):
    first, again, other = (finish(start(name, url, "builtin", seed=seed)) for seed in (1, 1, 2))
    assert first.world.digest() == again.world.digest() != other.world.digest()
    assert not first.was_stopped and not first.players
    assert sum(first.scores()[seat] for seat in first.seats) > 0


def test_rules_that_seat_their_own_bots_fill_the_other_seats():
    game = start("dynablaster", "", "builtin:easy")
    roles = game.world.seats()
    assert [roles[seat] for seat in game.seats] == [Role.PLAYER] * 2
    assert list(roles.values()).count(Role.BOT) == 2
    assert game.players == game.seats[:1]


def test_someone_alone_gets_the_bots_that_the_game_needs():
    assert list(start("outward", "").world.seats().values()) == [Role.PLAYER, Role.BOT]


def test_games_that_would_never_end_are_stopped():
    endless = finish(start("dynablaster", "", changes={"round_ms": 0}, max_turns=30))
    assert (endless.was_stopped, endless.world.state.tick) == (True, 30)
    idle = finish(start("nuggets", "", ""))
    assert (idle.was_stopped, idle.turn, idle.world.state.tick) == (True, 200, 0)


def test_a_player_whom_the_rules_put_out_keeps_a_score_and_moves_no_more():
    game = start("nuggets", "", "", changes={"lifetime_moves": 3, "food_spots": 0})
    first, second = game.seats
    for key in "hlhlhljkjk":
        game.step([(first, key)])
    assert game.players == [second]
    assert game.scores().keys() == {first, second}


def test_entrants_who_cannot_be_seated_are_named():
    with pytest.raises(BadSetting, match=r"bots\[4\]: the game is full"):
        start("dynablaster", *[""] * 5)
    with pytest.raises(BadSetting, match=r"bots\[0\]: .* choose from builtin, builtin:easy"):
        start("arena", "builtin:harder")
