"""Rewards, endings, seeds, copies, pictures and errors."""

import copy
import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import tickhall
from tests.tickhall.env.playing import GAMES, play, play_on, world_of
from tickhall import parallel_env

BOTH = ("player_0", "player_1")


def both(first, second=None):
    return dict(zip(BOTH, (first, first if second is None else second), strict=True))


@pytest.mark.parametrize("game", GAMES)
def test_rewards_add_up_to_the_score(game):
    env = parallel_env(GAMES[game], agents=2, opponents=["builtin"], max_cycles=250)
    results = list(play(env, 2, 250))
    totals = [sum(result[1][agent] for result in results) for agent in BOTH]
    assert totals == [one.score for one in world_of(env).standings()][:2] and any(totals)
    assert totals == [results[-1][4][agent]["score"] for agent in BOTH] and env.agents == []


def test_a_death_ends_no_episode_and_the_clock_truncates_it():
    env = parallel_env("arena", map="AB     ", ticks=4, suicide_penalty=2)
    env.reset(seed=0)
    env.step(both(5, 0))
    observations, rewards, terminations, truncations, _ = env.step(both(0))
    assert rewards == both(-1.0, 0.0) and terminations == truncations == both(False)
    assert not observations["player_1"].any()
    assert env.step(both(5))[0]["player_1"][..., 4].sum() == 1  # Back, and the dead set no bomb.
    assert env.step(both(0))[2:4] == (both(False), both(True))
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(both(0))


def test_an_end_by_the_rules_is_a_termination_and_max_cycles_a_truncation():
    assert list(play(parallel_env(GAMES["outward"]), 1, 999))[-1][2:4] == (both(True), both(False))
    cut = list(play(parallel_env("nuggets", max_cycles=3), 1, 999))
    assert len(cut) == 3 and cut[-1][2:4] == (both(False), both(True))


def test_a_player_who_starves_ends_alone_and_keeps_its_last_gold():
    room = "+----+\n|....|\n+----+\n"
    options = {"lifetime_moves": 1, "food_spots": 0, "treasure_items": 2, "map": room}
    env, found = parallel_env("nuggets", **options), 0
    for seed in range(20):
        before = env.reset(seed=seed)[0]["player_0"]
        if b"@$" not in before.tobytes():
            continue
        found += 1
        observations, rewards, terminations, truncations, infos = env.step(both(2, 0))
        assert rewards == both(1.0, 0.0) and infos == both({"score": 1}, {})
        assert (terminations, truncations) == (both(True, False), both(False))
        assert np.array_equal(observations["player_0"], before) and env.agents == ["player_1"]
        assert list(env.step(both(0))[0]) == ["player_1"]
    assert found


def test_a_move_out_of_turn_is_not_played_even_if_the_turn_comes_in_that_step():
    env = parallel_env(GAMES["outward"])
    infos = env.reset(seed=1)[1]
    assert infos["player_1"]["action_mask"].nonzero()[0].tolist() == [0]
    env.step(both(infos["player_0"]["action_mask"].argmax(), 1))
    assert world_of(env).state.tick == 1


@pytest.mark.parametrize("game", GAMES)
def test_a_seed_starts_a_sequence_of_games(game):
    def digests(seed):
        env = parallel_env(GAMES[game])
        found = []
        for one in seed, None, None:
            env.reset(seed=one)
            found.append((env.game_seed, world_of(env).digest()))
        return found

    first = digests(np.int64(7))
    assert first == digests(7) and len(set(first)) == 3 and first[0][0] == 7
    assert digests(first[2][0])[0] == first[2] and digests(None) != digests(None)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("arena", {"opponents": ["builtin:easy", "builtin"]}),
        ("dynablaster", {"opponents": ["builtin:medium"], "max_bots": 2}),
        ("nuggets", {"opponents": ["builtin:easy"], "built_in_players": 1}),
        ("outward", {"opponents": ["builtin"], "rounds": 9}),
    ],
)
def test_a_copy_plays_on_as_the_original_does(game, options, duplicate):
    env = duplicate(parallel_env(GAMES[game], **options))
    infos = env.reset(seed=4)[1]
    for seed in range(8):
        twin = duplicate(env)
        expected = list(play_on(twin, infos, seed, 13))
        assert data_equivalence(list(play_on(env, infos, seed, 13)), expected)
        assert world_of(twin).digest() == world_of(env).digest()
        infos = expected[-1][4]
    assert data_equivalence(twin.reset(), env.reset())


def test_a_setting_may_come_from_an_array_and_opponents_may_be_none():
    env = parallel_env("arena", ticks=np.arange(5)[3], opponents=None)
    assert (len(list(play(env, 1, 9))), env.possible_agents) == (3, list(BOTH))


def test_text_shows_the_board_and_the_scores(capsys):
    env = parallel_env("arena", map="#A B#", render_mode="ansi")
    env.reset(seed=0)
    env.step(both(0, 7))
    env.step(both(0, 1))
    assert env.render() == "##A B 2 ##\n\nA    0  player_0\nB    0  player_1\n"
    parallel_env("arena", map="#A B#", render_mode="human").reset(seed=0)
    assert capsys.readouterr().out.startswith("##A   B ##")


@pytest.mark.parametrize("game", GAMES)
def test_images_keep_their_size_and_follow_the_game(game):
    env = parallel_env(GAMES[game], render_mode="rgb_array")
    images = [env.render() for _ in play(env, 1, 6)]
    assert len({one.shape for one in images}) == 1 and len({one.tobytes() for one in images}) > 2


@pytest.mark.parametrize(
    ("actions", "complaint"),
    [
        (both(0, 14), "player_1: expected a whole number from 0 to 13, not 14"),
        (both(-1), "player_0: expected a whole number from 0 to 13, not -1"),
        (both("L"), "not 'L'"),
        (both(0.5), "not 0.5"),
        (both(np.array([1, 2])), r"not array\(\[1, 2\]\)"),
        ({"player_0": 1}, "player_1 has no action"),
        ({**both(1), "A": 1}, "'A' is not one of the agents"),
        ([1, 1], "expected a dict"),
        (np.array([1, 1]), "expected a dict"),
    ],
)
def test_a_bad_action_changes_nothing(actions, complaint):
    env = parallel_env("arena")
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(both(0))
    env.reset(seed=0)
    with pytest.raises(ValueError, match=complaint):
        env.step(actions)
    assert world_of(env).state.tick == 0
    assert env.step(both(np.array(2), np.uint8(1)))[0]["player_0"][1, 2, 4] == 1


@pytest.mark.parametrize(
    ("game", "options", "complaint"),
    [
        ("arenna", {}, "did you mean arena"),
        (None, {}, "expected the name of a game"),
        ("arena", {"tiks": 5}, "tiks: unknown name; did you mean ticks"),
        ("arena", {"ticks": 0}, "ticks: expected"),
        ("arena", {"map": "?"}, "map: line 1"),
        ("arena", {"agents": 0}, "agents: expected"),
        ("arena", {"agents": "2"}, "agents: expected"),
        ("arena", {"agents": 27}, "agents and opponents: 27 in all; the arena is full"),
        ("dynablaster", {"agents": 4, "opponents": ["builtin"]}, "5 in all; the game is full"),
        ("arena", {"opponents": "builtin"}, "opponents: expected a list"),
        ("arena", {"opponents": ["easy"]}, "'easy' names no built-in bot; choose from"),
        ("arena", {"seed": 1}, "seed: it is not a setting; give it to reset"),
        ("arena", {"max_cycles": 0}, "max_cycles: expected"),
        ("arena", {"render_mode": "svg"}, "render_mode: expected"),
        (dataclasses.replace(GAMES["outward"], encoding=None), {}, "has no `encoding`"),
        (dataclasses.replace(GAMES["outward"], draw=None), {"render_mode": "ansi"}, "no `draw`"),
    ],
)
def test_a_bad_argument_is_named(game, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        parallel_env(game, **options)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"observe": lambda view: [0] * len(view.hand)}, "`observe` gave"),
        ({"allowed": lambda view: ["fold"]}, "`allowed` gave 'fold'"),
        ({"high": 3}, "`observe` gave 18, which is not from 0 to 3"),
        ({"observe": lambda view: [1, 0.5]}, 'gave 0.5, so set dtype="float32"'),
        ({"observe": lambda view: [[1], [1, 0]]}, "`observe` must give numbers"),
        ({"observe": lambda view: {"pile": view.pile}}, "`observe` must give numbers"),
        ({"observe": lambda view: []}, "`observe` must give numbers"),
        ({"high": 1000}, "uint8 cannot hold 0 to 1000"),
        ({"low": -1}, "uint8 cannot hold -1 to"),
        ({"dtype": "flaot"}, "no `dtype` 'flaot'"),
        ({"actions": ["draw"]}, "`actions` has 'draw': not an action"),
        ({"actions": []}, "actions: expected"),
        ({"high": 0}, "high: expected"),
    ],
)
def test_a_faulty_encoding_is_named(changes, complaint):
    plugin = GAMES["outward"]
    with pytest.raises(ValueError, match=complaint):
        encoding = dataclasses.replace(plugin.encoding, **changes)
        list(play(parallel_env(dataclasses.replace(plugin, encoding=encoding)), 1, 50))


def test_an_observation_may_not_change_its_shape_from_game_to_game():
    cells = [0]
    encoding = dataclasses.replace(GAMES["outward"].encoding, observe=lambda view: cells)
    env = parallel_env(dataclasses.replace(GAMES["outward"], encoding=encoding))
    cells.append(0)
    with pytest.raises(ValueError, match=r"\(1,\) in one game, and \(2,\) in another"):
        env.reset()


def test_an_encoding_may_have_fractions_and_actions_that_follow_the_settings():
    plugin = GAMES["outward"]
    encoding = tickhall.Encoding(
        actions=lambda settings: plugin.encoding.actions[: settings.rounds],
        observe=lambda view: [[view.pile / 36, -0.5]],
        low=-1,
        high=1,
        dtype="float32",
    )
    env = parallel_env(dataclasses.replace(plugin, encoding=encoding), rounds=3)
    observations, infos = env.reset()
    assert observations["player_0"].tolist() == [[0.5, -0.5]] and infos == both({})
    assert env.observation_space("player_0").contains(observations["player_0"])
    assert env.action_space("player_0").n == 4


def test_without_the_extra_all_else_works_and_the_call_says_what_to_install():
    program = """
import sys
import tickhall, tickhall.cli.serve, tickhall.server.assembly
from tickhall.config.plugins import installed_plugins
installed_plugins(), [getattr(tickhall, name) for name in tickhall.__all__]
assert not {"numpy", "gymnasium", "pettingzoo", "PIL"} & set(sys.modules)
sys.modules["numpy"] = None
tickhall.parallel_env("arena")
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "numpy is missing. In Tickhall's checkout, run: pip install '.[train]'" in ran.stderr
