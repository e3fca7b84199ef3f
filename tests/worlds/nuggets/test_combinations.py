"""What holds on random maps under any mixture of settings."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.nuggets.boards import play_out
from tests.worlds.playing import digests, random_turn
from worlds.contract.rng import Rng
from worlds.contract.world import Role
from worlds.nuggets.news import Display
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import MOVE_KEYS, Nuggets

KEYS = sorted(MOVE_KEYS)
CHOICES = {
    "map": ["random"],
    "map_rows": [14, 21],
    "map_columns": [40, 79],
    "rules": ["original", "cs50"],
    "gold_pieces": [250, 7],
    "built_in_players": [0, 2, 25],
    "strict_map": [False, True],
    "nonconvex_rooms_percent": [0, 70],
    "obstacle_rooms_percent": [0, 70],
    "status_line": [False, True],
    "teleport_spots": [0, 8],
    "teleport_pairs": [0, 3],
    "sight_range_spots": [0, 1, 4],
    "hearing_range_spots": [0, 9],
    "steal_pieces": [0, 2],
    "treasure_items": [0, 12],
    "lifetime_moves": [0, 30, 5000],
}
mixtures = st.builds(NuggetsSettings, **{key: st.sampled_from(one) for key, one in CHOICES.items()})
seeds = st.integers(0, 2**32)


def assert_nothing_is_lost(state):
    holders = [*state.players.values(), *state.departed]
    held = [one.purse for one in state.players.values()] + [one.score for one in state.departed]
    total = state.settings.treasure_items or state.settings.gold_pieces
    assert sum(state.piles.values()) + sum(held) == total
    names = [*state.treasures.values(), *(name for one in holders for name in one.pack)]
    assert len(names) == len(set(names)) == state.settings.treasure_items
    assert not names or [len(one.pack) for one in holders] == held


@settings(max_examples=40)
@given(mixtures, seeds)
def test_nothing_is_lost_and_every_display_keeps_up_and_fits_its_grid(values, seed):
    game, rng = Nuggets.create(values, seed), Rng(seed)
    shown = {game.join("", Role.SPECTATOR)[0]: game.view(None).display}
    while game.state.tick < 100 and not game.state.over:
        for seat, news in random_turn(game, rng, KEYS):
            if isinstance(news, Display):
                shown[seat] = news
        views = {seat: game.view(seat) for seat, role in game.seats().items() if role != Role.BOT}
        shown = {seat: shown.get(seat, view.display) for seat, view in views.items()}
        for seat, view in views.items():
            assert shown[seat] == view.display
            assert list(map(len, view.display.text.split(b"\n"))) == [view.columns] * view.rows + [
                0
            ]
            assert b"%" not in view.display.text
        assert_nothing_is_lost(game.state)
        places = {one.cell for one in game.state.players.values()}
        assert len(places) == len(game.state.players)
        assert places <= game.terrain.spots - {*game.state.piles, *game.state.food}
        if game.state.tick % 10 == 0:  # A restored game draws every display afresh.
            restored = Nuggets.restore(game.save())
            assert {seat: restored.view(seat) for seat in views} == views
    assert Nuggets.restore(game.save()).view(None) == game.view(None)


@settings(max_examples=40)
@given(mixtures, seeds)
def test_the_game_can_end(values, seed):
    game = Nuggets.create(values, seed)
    game.join("", Role.PLAYER)
    play_out(game)
    assert_nothing_is_lost(game.state)
    assert not game.state.piles or values.lifetime_moves == 30


@settings(max_examples=30)
@given(mixtures, seeds, st.integers(1, 20))
def test_the_same_inputs_give_the_same_states_across_restores(values, seed, restore_every):
    straight = digests(Nuggets.create(values, seed), seed, 80, KEYS)
    assert digests(Nuggets.create(values, seed), seed, 80, KEYS, restore_every) == straight
