import pytest

from tests.conformance.clients.running import (
    check_client,
    named,
    nuggets_client,
    only,
    outcomes,
    run_all,
    text,
)
from tests.support.servers import TICKHALL
from tickhall.conformance.check import Rule
from tickhall.conformance.program import ClientProgram
from tickhall.games.nuggets.check_client import rules
from tickhall.games.nuggets.check_client.command import scenes
from tickhall.games.nuggets.check_client.game import Subject

# By switch: the rule that it breaks, and words of the finding.
BREAKAGES = {
    "wrong-greeting": ("join.opening", "JOIN "),
    "fixed-name": ("join.name", "PLAY player"),
    "crashes-on-long-name": ("join.long-name", "SIGSEGV"),
    "needs-letter": ("join.spectate", "(an empty screen)"),
    "null-name": ("join.spectate", "PLAY (null)"),
    "ignores-refusal": ("join.refused", "is still running"),
    "chatters": ("message.form", "PING"),
    "new-ports": ("message.address", "another port"),
    "capitals-only": ("message.any-case", '"display"'),
    "swaps-keys": ("keys.moves", "did not send just that key"),
    "doubles-keys": ("keys.moves", "did not send just that key"),
    "line-mode": ("keys.moves", "until Enter"),
    "no-capitals": ("keys.runs", "did not send just that key"),
    "quits-silently": ("keys.quit", "exited with code 0"),
    "crashes-on-digit": ("keys.others", "SIGSEGV"),
    "drops-last-column": ("display.drawn", "A ^ is under each difference"),
    "status-covers-map": ("display.drawn", "A ^ is under each difference"),
    "cuts-at-passage": ("display.drawn", "not shown as sent"),
    "never-erases": ("display.replaced", "A ^ is under each difference"),
    "small-buffer": ("display.largest", "250 by 260"),
    "crashes-if-small": ("display.small-window", "SIGSEGV"),
    "divides-by-found": ("survives.gold", "ZeroDivisionError"),
    "exits-on-any-no": ("survives.complaint", "exited with code 3"),
    "crashes-on-unknown": ("survives.unknown", "SIGSEGV"),
    "one-grid-only": ("survives.duplicates", "A second GRID"),
    "one-key-at-a-time": ("survives.lost-display", "No KEY l"),
    "needs-grid": ("survives.lost-grid", "SIGSEGV"),
    "hangs-after-q": ("end.own-quit", "is still running"),
    "ignores-quit": ("end.quit", "is still running"),
    "plays-on": ("end.game-over", "h was pressed"),
    "hides-summary": ("end.summary", "Game over"),
    "hides-summary,logs": ("end.summary", "Game over"),
    "formats-summary": ("end.long-summary", "100(null)ure"),
    "crashes-on-long-summary": ("end.long-summary", "SIGSEGV"),
}
READINGS = {
    "plain": "original",
    "curses,logs": "original",
    "framed,small-letters,comments,press-enter": "original",
    "scrolls,newlines,cuts-name,stays,sends-all-keys,waits-for-quit": "original",
    "curses,capitals-only,only-new-endings,waits-for-quit,sends-all-keys": "cs50",
}


def subject(switches, dialect="original", name=("{name}",)):
    return Subject(ClientProgram(nuggets_client(switches, *name)), dialect)


def test_every_rule_has_a_breakage_and_a_scene():
    names = {rule.name for rule in vars(rules).values() if isinstance(rule, Rule)}
    assert names == {rule for rule, _ in BREAKAGES.values()}
    assert names == {rule.name for scene in scenes("original") for rule in scene.rules}


@pytest.mark.long
def test_each_broken_client_fails_just_its_rule():
    cases = {one: (only(scenes("original"), BREAKAGES[one][0]), subject(one)) for one in BREAKAGES}
    for switch, report in run_all(cases).items():
        rule, words = BREAKAGES[switch]
        assert named(report, "failed") == {rule}, text(report)
        assert words in " ".join(text(report).split()), text(report)


@pytest.mark.long
def test_other_readings_pass_every_rule():
    cases = {one: (scenes(dialect), subject(one, dialect)) for one, dialect in READINGS.items()}
    for report in run_all(cases, at_once=5).values():
        assert {one.outcome for one in report.checks} == {"passed"}, text(report)
        assert report.verdict == "passed"


@pytest.mark.long
def test_a_fault_in_drawing_is_reported_once_and_hides_no_key_or_ending():
    [report] = run_all(
        {"": (scenes("cs50"), subject("status-covers-map", "cs50"))}, at_once=5
    ).values()
    assert named(report, "failed") == {"display.drawn"}
    assert named(report, "passed") > {"keys.moves", "end.quit", "end.summary", "end.game-over"}


@pytest.mark.long
def test_with_no_placeholder_for_a_name_the_other_role_is_not_reached():
    roles = {"player": ["Ada"], "spectator": []}
    cases = {role: (scenes("cs50"), subject("plain", "cs50", one)) for role, one in roles.items()}
    reports = run_all(cases, at_once=8)
    assert [report.verdict for report in reports.values()] == ["passed", "passed"]
    unnamed = {"join.name", "join.long-name"}
    assert named(reports["player"], "not reached") == {*unnamed, "join.spectate"}
    needs_player = {"join.refused", "keys.moves", "keys.runs", "survives.lost-display"}
    assert named(reports["spectator"], "not reached") == unnamed | needs_player


@pytest.mark.long
@pytest.mark.parametrize(("dialect", "seed"), [("original", 1), ("cs50", 2)])
def test_our_client_passes_as_player_and_spectator(dialect, seed):
    ours = [*TICKHALL, "play", "nuggets", "{host}", "{port}", "{name}"]
    done = check_client("nuggets", "--dialect", dialect, "--seed", seed, "--json=-", "--", *ours)
    assert (done.returncode, set(outcomes(done.stdout).values())) == (0, {"passed"}), done.stdout
