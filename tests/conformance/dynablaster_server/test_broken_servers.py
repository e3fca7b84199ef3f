"""Each rule fails against a server that is broken in just that way, and no other rule does."""

import math

import pytest

from tests.conformance.dynablaster_server.server import check
from tests.conformance.stock.memory import named
from tickhall.games.dynablaster.check_server import rules

STRETCH = "a stretch of play"
BREAKAGES = [
    ("frame.form", "walking", {"greeting": "Welcome!"}),
    ("frame.form", "walking", {"keys": "ab"}),
    ("frame.fields", "walking", {"barrier_type": "Crate"}),
    ("frame.fields", "walking", {"score_key": "points"}),
    ("frame.fields", "walking", {"id_type": lambda number: [number]}),
    ("frame.fields", "two bombs", {"owner_key": "by"}),
    ("frame.remove", "dying", {"barriers_linger": True, "rubble_state": "REMOVE", "room": 1}),
    ("frame.dead", "dying", {"barriers_linger": True, "rubble_state": "DEAD", "room": 1}),
    ("command.getmap", "walking", {"answers_getmap": False}),
    ("command.getmap", "walking", {"answers_getmap": False, "start_sends_map": False}),
    ("command.extras", "optional keys", {"refuses_extras": True}),
    ("command.quit", "quitting", {"on_quit": "ignore"}),
    ("command.malformed", "malformed messages", {"on_malformed": "crash"}),
    ("command.malformed", "malformed messages", {"on_malformed": "hang"}),
    ("board.size", "walking", {"width": 15}),
    ("board.size", "walking", {"width": 11}),
    ("board.walls", "walking", {"odd_walls": [(5, 5)]}),
    ("board.walls", "walking", {"odd_walls": [(4, 4)]}),
    ("board.barriers", "quitting", {"barrier_share": 0}),
    ("board.barriers", STRETCH, {"random_barriers": False}),
    ("board.players", "walking", {"bots": 2}),
    ("board.players", "walking", {"id_type": lambda number: "me"}),
    ("board.corners", "quitting", {"last_home": (6, 4)}),
    ("changes.cells", "walking", {"sends_changes": "maps"}),
    ("changes.sum", "walking", {"sends_changes": "none"}),
    ("changes.sum", "dying", {"tells_of_dead_bombs": False}),
    ("changes.sum", "walking", {"tells_of_emptied_cells": False}),
    ("changes.pace", "hurrying", {"tick_s": 0.05, "frame_s": 0.05}),
    ("move.step", "walking", {"swapped": {"ACT_UP": "ACT_DOWN", "ACT_DOWN": "ACT_UP"}}),
    ("move.step", "optional keys", {"stride": 2}),
    ("move.blocked", "walking", {"walls_block": False, "bots_play": False}),
    ("move.blocked", "walking", {"barriers_block": False, "bots_play": False}),
    ("move.blocked", "walking", {"wraps": True, "bots_play": False}),
    ("move.speed", "hurrying", {"step_s": 0}),
    ("move.speed", "hurrying", {"step_s": 0.125, "tick_s": 0.125}),
    ("bomb.set", "dying", {"most_bombs": 0}),
    ("bomb.limit", "two bombs", {"spare_bombs": 1, "bots_play": False}),
    ("bomb.growth", STRETCH, {"growth_s": math.inf}),
    ("bomb.second", STRETCH, {"most_bombs": 1}),
    ("bomb.fuse", "dying", {"fuse_s": 1.75}),
    ("bomb.fuse", "dying", {"fuse_s": 4.25}),
    ("bomb.fuse", "dying", {"fuse_s": math.inf}),
    ("bomb.dead", "dying", {"dead_s": 0}),
    ("bomb.dead", "dying", {"dead_s": 1.25}),
    ("fire.reach", "dying", {"reach": 1}),
    ("fire.reach", "dying", {"reach": 4, "room": 4}),
    ("fire.barriers", STRETCH, {"barriers_burn": False}),
    ("fire.barriers", "dying", {"barriers_rot": True}),
    ("fire.walls", STRETCH, {"walls_burn": True}),
    ("fire.kills", "dying", {"fire_kills": False}),
    ("death.commands", "dying", {"dead_obey": ["ACT_BOMB"]}),
    ("death.commands", "dying", {"dead_obey": ["ACT_LEFT", "ACT_RIGHT", "ACT_UP", "ACT_DOWN"]}),
    ("death.time", "dying", {"death_s": 2}),
    ("death.time", "dying", {"death_s": math.inf}),
    ("death.reset", STRETCH, {"resets": ()}),
]
MORE_BREAKAGES = [
    pytest.param("bomb.growth", STRETCH, switches, marks=pytest.mark.long)
    for switches in ({"growth_s": 20, "bots_play": False}, {"growth_s": 40}, {"growth": 2})
]


def name_of(value):
    return ",".join(value) if isinstance(value, dict) else value


@pytest.mark.long
@pytest.mark.parametrize(("rule", "scene", "switches"), BREAKAGES + MORE_BREAKAGES, ids=name_of)
def test_a_breakage_fails_its_rule_alone(rule, scene, switches):
    report = check(scene, **switches)
    assert (named(report, "failed"), report.interruptions) == ({rule}, [])


def test_every_rule_has_a_breakage():
    assert {rule for rule, _, _ in BREAKAGES} == {rule.name for rule in rules.ALL}


def finding_of(report, rule):
    return next(one for one in report.checks if one.name == rule).findings[0]


def test_a_finding_has_the_exchange_and_both_boards():
    finding = finding_of(check("walking", seed=7, odd_walls=[(5, 3)]), "board.walls")
    assert (finding.scene, finding.seed, finding.differences) == ("walking", 7, [(5, 3)])
    assert [line.direction for line in finding.exchange] == ["sent", "received"]
    assert finding.exchange[0].text == '{"command":"START"}'
    assert finding.expected.split("\n")[3][5] == "#" != finding.got.split("\n")[3][5]


def test_a_wrong_time_is_given_with_its_bounds():
    finding = finding_of(check("dying", fuse_s=5), "bomb.fuse")
    least, most = map(float, finding.got.split()[1:4:2])
    assert finding.expected == "2.5 s or 3 s"
    assert 4.5 < least <= 5 <= most < 5.5


def test_a_breakage_is_still_found_over_a_slow_network():
    assert named(check("dying", delay=lambda: 0.1, fuse_s=5), "failed") == {"bomb.fuse"}


def test_what_cannot_be_reached_is_no_pass():
    report = check("hurrying", room=0, barrier_share=1)
    speed = next(one for one in report.checks if one.name == "move.speed")
    assert (speed.outcome, speed.why_not_reached) == (
        "not reached",
        "no game began with room to run",
    )
