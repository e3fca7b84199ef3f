"""Any reasonable reading of the spec passes, however slow the network or the machine."""

import random

import pytest
import trio

from tests.conformance.dynablaster_server.server import check
from tests.conformance.stock.memory import named
from tickhall.conformance.check import Check, SceneEnded
from tickhall.conformance.text import report_lines
from tickhall.games.dynablaster.check_server.patience import has_come

# Each has the note that it earns, if any.
READINGS = [
    ({"keys": "XY"}, "Points have X and Y"),
    ({"id_type": int}, "Ids are numbers"),
    ({"binary": True}, "Frames are binary"),
    ({"greeting": '{"gameId": "1"}'}, "no `objects`"),
    ({"start_sends_map": False}, ""),
    ({"lists_empty_cells": False}, "leave empty cells out"),
    ({"any_corner": True}, ""),
    ({"acts_at_once": False}, ""),
    ({"bombs_block": False, "players_block": True}, ""),
    ({"counts_bombs_in_hand": False}, "bombCount includes bombs"),
    ({"fuse_s": 2.5}, "include the half second"),
    ({"reach": 2}, "include the bomb's own"),
    ({"fire_passes_barriers": True}, "past a barrier"),
    ({"fire_passes_walls": True}, "past a wall"),
    ({"barriers_linger": True}, ""),
    ({"chains": True}, ""),
    ({"fire_s": 0.25}, ""),
    ({"resets": ["bombs"]}, "bombCount is reset"),
    ({"on_quit": "close"}, "closes the socket"),
    ({"on_malformed": "close"}, "closes the sender's socket"),
]
MORE_READINGS = [
    ({"fire_s": 2.5}, ""),
    ({"resets": ["score"]}, "score is reset"),
    ({"resets": ["place"]}, "place is reset"),
    ({"on_malformed": "complain"}, ""),
    ({"bots_play": False}, ""),
    ({"tick_s": 0.05}, ""),
]
STALLS = ((1, 3), (4.2, 4.9), (6, 6.4), (14, 17), (29, 31))


def text_of(report):
    return "\n".join(report_lines(report))


def notes_of(report):
    return " ".join(note for one in report.checks for note in one.notes)


def assert_all_pass(report):
    assert (report.verdict, named(report, "not reached")) == ("passed", set()), text_of(report)


def test_the_plainest_reading_passes_every_rule():
    assert_all_pass(report := check())
    assert "Seen once" not in notes_of(report)


@pytest.mark.parametrize("readings", [READINGS[::2], READINGS[1::2]], ids=["half", "the rest"])
def test_the_other_readings_pass_together(readings):
    report = check(**{name: value for one, _ in readings for name, value in one.items()})
    assert_all_pass(report)
    assert [note for _, note in readings if note not in notes_of(report)] == []


@pytest.mark.long
@pytest.mark.parametrize(("switches", "note"), READINGS + MORE_READINGS, ids=str)
def test_each_reading_passes_alone(switches, note):
    assert_all_pass(report := check(**switches))
    assert note in notes_of(report)


@pytest.mark.parametrize(
    "after_a_stall", ["skip", *(pytest.param(x, marks=pytest.mark.long) for x in ("hurry", "jump"))]
)
def test_a_server_that_stalls_passes(after_a_stall):
    report = check(stalls=STALLS, after_a_stall=after_a_stall)
    assert report.verdict == "passed", text_of(report)


@pytest.mark.parametrize(
    "worst_s", [0.4, *(pytest.param(x, marks=pytest.mark.long) for x in (0.05, 0.15, 1.0))]
)
def test_jitter_fails_nothing(worst_s):
    chance = random.Random(1)
    report = check(delay=lambda: 0.02 + worst_s * chance.random() ** 3)
    assert report.verdict == "passed", text_of(report)


async def test_a_checker_that_falls_behind_blames_nobody(autojump_clock, nursery):
    async def hold_up_all_tasks():
        while True:
            await trio.sleep(0.01)
            autojump_clock.jump(0.5)

    nursery.start_soon(hold_up_all_tasks)
    with pytest.raises(SceneEnded, match="too busy"):
        await has_come(Check("waiting", 0, {}), trio.Event(), 10)
