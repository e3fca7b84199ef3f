"""A function's answer is read as its wire would read it."""

import json

import numpy as np
import pytest

from actors.storage.replay import Playback, read_replay
from tests.plugins import hunt
from tests.tickhall.offline.playing import play
from tickhall.config.plugins import find_plugin
from tickhall.offline.plan import Cause


def actions_in(finished, plugin):
    ticks = Playback(read_replay(finished.played.replay), plugin.rules[-1]).ticks()
    return [[action for _, action in tick] for tick in ticks][1:]


def scripted(answers, sent):
    return lambda messages: sent.append(messages) or answers[len(sent) - 1]


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        *[("l", "L"), ('"d"', "D"), (b"R\n", "R"), ("˄", "U"), (3, "3"), (None, " "), ("", " ")],
        *[(bytearray(b"L"), "L"), (np.str_("R"), "R"), (np.int64(2), "2")],
    ],
)
def test_what_counts_in_the_arena(answer, action):
    finished = play(arena := find_plugin("arena"), [lambda _: answer], ticks=1)
    assert (actions_in(finished, arena), finished.played.faults) == ([[action]], [])


@pytest.mark.parametrize("answer", ["left", 0, ["L"], object(), "\ud800", "L" + " " * 5000, True])
def test_anything_else_stands_still_and_is_counted(answer):
    finished = play(arena := find_plugin("arena"), [lambda _: answer], ticks=2)
    assert actions_in(finished, arena) == [[" "], [" "]]
    assert [(one.cause, one.count) for one in finished.played.faults] == [(Cause.INVALID, 2)]


def test_a_function_is_given_the_keys_that_it_names():
    seen = []
    play(find_plugin("arena"), [lambda y, x, players=None: seen.append((x, y, players))], ticks=1)
    assert seen == [(1, 1, [])]
    with pytest.raises(TypeError, match=r"no key for the parameter `memory`.*choose from x, y"):
        play(find_plugin("arena"), [lambda request, memory: "L"], ticks=1)


@pytest.mark.parametrize("name", ["arena", "dynablaster", "nuggets"])
def test_a_function_that_empties_its_argument_changes_nothing(name):
    def game(empties):
        def function(sent):
            seen.append(json.dumps(sent))
            if empties:
                empty(sent)

        seen = []
        finished = play(find_plugin(name), [function, function, "builtin"], max_turns=20)
        return seen, finished.world.digest()

    def empty(value):
        if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                empty(inner)
            value.clear()

    assert game(empties=True) == game(empties=False)


def test_dynablasters_other_commands_work_and_a_bad_one_gets_an_error():
    commands = [{"command": name} for name in ("GETMAP", "JUMP", "START", "QUIT")]
    both = ['{"command": "ACT_BOMB"}', {"command": "ACT_DOWN"}]
    plugin, sent = find_plugin("dynablaster"), []
    finished = play(plugin, [scripted([both, *commands], sent)], max_bots=0)
    assert [one.name for one in actions_in(finished, plugin)[0]] == ["BOMB", "DOWN"]
    assert [len(sent[turn][-1]["objects"]) for turn in (0, 1, 2)] == [143, 2, 143]
    assert "unknown command 'JUMP'" in sent[3][0]["error"]
    assert (len(sent), finished.world.state.tick, finished.world.state.over) == (5, 4, True)


def test_a_nuggets_function_has_one_key_a_turn_and_cannot_spectate():
    answers = [["KEY h", "KEY h"], "SPECTATE", "PLAY again", "key l", "KEY Q"]
    plugin, sent = find_plugin("nuggets"), []
    finished = play(plugin, [scripted(answers, sent)])
    assert actions_in(finished, plugin) == [["l"]]
    assert sent[1:3] == [[], ["NO quit playing before you spectate"]]
    assert sent[3] == sent[0]
    assert [(one.cause, one.count) for one in finished.played.faults] == [(Cause.INVALID, 2)]


@pytest.mark.parametrize(("plugin", "first"), [(hunt.on_clock, 1), (hunt.on_replies, 0)])
def test_a_game_on_a_clock_polls_only_after_its_first_tick(plugin, first):
    sent = []
    play(plugin, [sent.append, "builtin:asleep"], max_turns=3)
    assert [one["tick"] for one in sent] == list(range(first, 3))
