"""Each stock rule fails against a server that is broken in just that way, and no other does."""

from dataclasses import replace

import pytest

from tests.conformance.stock.memory import named
from tests.conformance.stock.server import check
from tests.plugins import hunt
from tickhall.conformance.runner import run_scenes
from tickhall.stock_checks.scenes import stock_scenes

BREAKAGES = {
    "odd state": "message.form",
    "silence": "seat.first",
    "no seat": "seat.first",
    "two seats": "seat.first",
    "wrong view": "view.type",
    "acts while waiting": "view.can_act",
    "wrong close code": "end.close",
    "stays open": "end.close",
    "talks after the end": "end.close",
    "closes in mid-game": "end.close",
    "long names": "view.name",
    "no scenes": "view.scene",
    "no bots": "game.solo",
    "refuses joiners": "game.join",
    "makes any game": "game.unknown",
    "keeps games": "game.deserted",
    "refuses actions": "action.accepted",
    "never ticks": "action.played",
    "no errors": "error.answer",
    "closes at an error": "error.answer",
    "ignores leave": "seat.leave",
    "ignores keys": "seat.replaced",
    "tells nobody of a takeover": "seat.replaced",
    "holds no seat": "seat.held",
}


@pytest.mark.parametrize(("fault", "rule"), BREAKAGES.items())
def test_a_breakage_fails_its_rule_alone(fault, rule):
    report = check(fault)
    assert (named(report, "failed"), report.interruptions) == ({rule}, [])


@pytest.mark.parametrize("delay_s", [0.002, 0.5])
def test_the_sound_server_passes_every_rule_and_each_has_a_breakage(delay_s):
    report = check(delay=lambda: delay_s)
    assert report.verdict == "passed"
    assert {one.name for one in report.checks} == named(report, "passed") == {*BREAKAGES.values()}


def test_a_game_that_fails_is_no_pass():
    report = check("game fails")
    assert report.verdict == "incomplete"
    assert report.interruptions == ["the server ended a game, with the reason `failed`"]


def test_actions_are_not_reached_with_nothing_to_choose_them():
    report = check(plugin=replace(hunt.on_input, bots={}, draw=None))
    assert named(report, "not reached") == {"action.accepted", "action.played"}
    assert named(report, "passed").isdisjoint({"game.solo", "view.scene"})


async def test_a_dead_address_is_soon_given_up():
    tries = []

    def refuse(url):
        tries.append(url)
        raise ConnectionError("nothing answers")

    report = await run_scenes(stock_scenes(hunt.on_input, refuse), "ws://mock/", title="nothing")
    assert (len(tries), report.interruptions) == (2, ["cannot connect: nothing answers"])
    assert {one.why_not_reached for one in report.checks} == {"cannot connect: nothing answers"}
