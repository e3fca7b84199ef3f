"""Each rule fails for a server that is broken in just that way, and for no other reading."""

import pytest
import trio
from trio.testing import MockClock

from tests.conformance.nuggets_server.memory_network import MemoryNetwork
from tests.conformance.nuggets_server.student import Student
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines
from tickhall.games.nuggets.check_server.rules import Spec
from tickhall.games.nuggets.check_server.scenes import scenes
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.variants import Variant

# The rule that each switch breaks, and then any that must fail with it.
ORIGINAL = {
    "exits": "server.running",
    "hangs": "server.running",
    "a greeting": "message.form",
    "the other display": "message.form",
    "capitals only": "message.case",
    "no comments": "message.comment",
    "crashes on nonsense": "message.malformed",
    "any word that starts so": "message.malformed",
    "a letter for the spectator": "spectator.join",
    "the spectator sees no players": "spectator.view",
    "the spectator plays": "spectator.keys",
    "no QUIT for the old spectator": "spectator.replaced",
    "an island": "map.connected",
    "three seats": "join.answer message.case",
    "one letter": "join.letters",
    "lands in a passage": "join.place",
    "players in a row": "join.random",
    "gold in a row": "join.random",
    "seats 27": "join.full",
    "a wide grid": "display.size",
    "a strange sign": "display.signs display.truth",
    "no @": "display.self",
    "one letter for all others": "display.truth",
    "shows only the mover": "display.updates",
    "short sight": "sight.visible",
    "gold through walls": "sight.hidden",
    "players through walls": "sight.hidden",
    "remembers gold": "sight.hidden",
    "knows the map": "sight.unexplored",
    "forgets": "memory.boundaries",
    "the other floor": "memory.floor",
    "y goes up": "move.step",
    "soft walls": "move.blocked run.length",
    "the other meetings": "move.players run.length",
    "short runs": "run.length run.stops",
    "the other runs": "run.stops",
    "gold in a passage": "gold.placed",
    "too little gold": "gold.total",
    "a large pile": "gold.piles",
    "no word of finds": "gold.collect",
    "a purse of one pile": "gold.purse end.summary",
    "old news of gold": "gold.remaining",
    "leavers stay": "leave.map",
    "writes to leavers": "leave.silence",
    "remembers old spectators": "leave.silence",
    "ends early": "end.early",
    "tells one of the end": "end.gold",
    "a wrong summary": "end.summary",
    "first names": "end.names",
    "goes on when empty": "end.leaving",
}
CS50 = {
    "the other display": "message.form",
    "the other floor": "memory.floor",
    "the other meetings": "move.players",
    "the other runs": "run.stops",
    "few piles": "gold.piles",
}
READINGS = [
    "small letters,line ends,short rows,a table,the spectator has a seat",
    "silent,shows only changes,lands on gold,rounded lines",
    "only boundaries block,learns whole rooms,+ for doors",
    "passages are doors,runs step by step",
]


def check(*switches, dialect="original", rules=None, seed=0, delay_s=0.0, by_leaving=False):
    spec = Spec(Variant(dialect), Variant(rules or dialect))
    student = Student(*switches, dialect=spec.dialect, rules=spec.rule_set, seed=seed)
    session = Session(MemoryNetwork(student, delay_s), spec)

    async def run():
        played = scenes(spec, ends_by_leaving=by_leaving)
        return await run_scenes(played, session, title="a student's server", seed=seed)

    return trio.run(run, clock=MockClock(autojump_threshold=0))


def named(report, outcome):
    return {one.name for one in report.checks if one.outcome == outcome}


def text(report):
    return "\n".join(report_lines(report))


@pytest.mark.long
@pytest.mark.parametrize(
    ("dialect", "switch"),
    [*(("original", one) for one in ORIGINAL), *(("cs50", one) for one in CS50)],
)
def test_a_broken_server_fails_the_rule_that_it_breaks(dialect, switch):
    broken, *others = (CS50 if dialect == "cs50" else ORIGINAL)[switch].split()
    report = check(switch, dialect=dialect, by_leaving=broken == "end.leaving")
    assert report.verdict == "failed"
    assert {broken} <= named(report, "failed") <= {broken, *others}, text(report)
    assert not any("raised" in one for one in report.interruptions), report.interruptions


def test_every_rule_has_a_server_that_breaks_it():
    original, cs50 = (set(Spec(one, one).rules()) for one in Variant)
    assert {one.name for one in original} == {one.split()[0] for one in ORIGINAL.values()}
    assert {one.name for one in cs50 - original} <= set(CS50.values())


@pytest.mark.parametrize("dialect", ["original", "cs50"])
@pytest.mark.parametrize("rules", ["original", "cs50"])
def test_a_sound_server_passes_all_that_one_game_can_reach(dialect, rules):
    report = check(dialect=dialect, rules=rules, delay_s=0.002)
    assert report.verdict == "passed", text(report)
    assert named(report, "not reached") == ({"end.leaving"} if rules == "original" else set())


@pytest.mark.parametrize("switches", READINGS)
@pytest.mark.long
def test_other_readings_of_the_spec_pass_with_a_note(switches):
    report = check(*switches.split(","), delay_s=0.002)
    assert report.verdict == "passed", text(report)
    assert any(one.notes for one in report.checks)


def test_a_game_can_be_ended_by_leaving_in_place_of_the_gold():
    report = check(by_leaving=True)
    assert report.verdict == "passed"
    assert named(report, "not reached") == {"end.gold", "end.summary", "end.names"}


def test_what_a_crash_keeps_out_of_reach_is_no_pass():
    report = check("exits")
    assert {"join.full", "end.gold", "leave.map"} <= named(report, "not reached")
    assert "Not reached: the server had stopped." in text(report)


def test_a_finding_has_the_exchange_and_marks_the_gold_behind_the_wall():
    [result] = (one for one in check("gold through walls", seed=3).checks if one.findings)
    finding = result.findings[0]
    assert finding.seed == 3
    assert any(line.text.startswith("PLAY") for line in finding.exchange)
    expected, got = finding.expected.splitlines(), finding.got.splitlines()
    assert {(expected[y][x], got[y][x]) for x, y in finding.differences} == {(" ", "*")}


def test_the_same_seed_plays_the_same_game():
    def problems(seed):
        report = check("short runs", seed=seed)
        return [finding.problem for one in report.checks for finding in one.findings]

    assert problems(1) == problems(1) != problems(2)
