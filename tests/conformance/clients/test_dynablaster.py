import pytest

from tests.conformance.clients.running import (
    check_client,
    dynablaster_client,
    named,
    only,
    outcomes,
    run_all,
    text,
)
from tests.support.servers import TICKHALL
from tickhall.conformance.check import CheckScene, Rule
from tickhall.conformance.program import ClientProgram
from tickhall.games.dynablaster.check_client import browser, rules
from tickhall.games.dynablaster.check_client.board import player
from tickhall.games.dynablaster.check_client.command import SCENES, read_keys
from tickhall.games.dynablaster.check_client.game import Subject, open_game

# By switch: the rule that it breaks, and words of the finding.
BREAKAGES = {
    "moves-first": ("join.start", "ACT_UP"),
    "raises-on-refusal": ("join.refused", "InvalidStatus"),
    "binary,asks-for-map": ("message.form", "binary message"),
    "swaps-up-and-down": ("keys.moves", "wrong directions"),
    "no-bomb": ("keys.bomb", "sends no ACT_BOMB"),
    "ignores-q": ("keys.quit", "is still running"),
    "hides-barriers": ("draw.map", "A ^ is under each difference"),
    "upside-down": ("draw.map", "A ^ is under each difference"),
    "transposed": ("draw.map", "A ^ is under each difference"),
    "draws-nothing": ("draw.map", "changes nothing"),
    "hides-bombs": ("draw.objects", "A Bomb is not drawn"),
    "forgets-unlisted": ("draw.unlisted", "Other cells changed"),
    "never-empties": ("draw.emptied", "not emptied"),
    "keeps-first-map": ("draw.whole-map", "second map"),
    "crashes-on-empty-frame": ("survives.empty-frame", "SIGSEGV"),
    "crashes-on-repeat": ("survives.duplicates", "SIGSEGV"),
    "crashes-on-dead": ("survives.dead", "SIGSEGV"),
    "crashes-on-crowd": ("survives.crowd", "SIGSEGV"),
    "crashes-on-unknown": ("survives.unknown", "SIGSEGV"),
    "hangs-up,own-window,draws-nothing": ("survives.connected", "hung up"),
    "crashes-on-close": ("end.closed", "SIGSEGV"),
}
DIGITS = ["left=4", "right=6", "up=8", "down=2", "bomb=5"]
READINGS = {
    "curses": [],
    "colours,wasd,asks-for-map,just-closes": [],
    "emoji,digits,start-key": DIGITS,
    "scrolls": [],
}
DRAWING = {"draw.map", "draw.objects", "draw.unlisted", "draw.emptied", "draw.whole-map"}
SEEN_BY_DRAWING = {f"survives.{one}" for one in ("empty-frame", "duplicates", "dead", "crowd")}


def subject(switches, keys=()):
    return Subject(ClientProgram(dynablaster_client(switches)), read_keys(keys))


def test_every_rule_has_a_breakage_and_a_scene():
    names = {rule.name for rule in vars(rules).values() if isinstance(rule, Rule)}
    assert names == {rule for rule, _ in BREAKAGES.values()}
    assert names == {rule.name for scene in SCENES for rule in scene.rules}
    assert names == {rule.name for rule in browser.RULES}


def assert_each_fails_just_its_rule(switches):
    keys = ["bomb=space", "quit=q"]
    cases = {one: (only(SCENES, BREAKAGES[one][0]), subject(one, keys)) for one in switches}
    for switch, report in run_all(cases).items():
        rule, words = BREAKAGES[switch]
        assert named(report, "failed") == {rule}, text(report)
        assert words in " ".join(text(report).split()), text(report)


def test_a_client_that_crashes_fails_the_rule_in_question():
    assert_each_fails_just_its_rule([one for one in BREAKAGES if "SIGSEGV" in BREAKAGES[one]])


@pytest.mark.long
def test_each_broken_client_fails_just_its_rule():
    assert_each_fails_just_its_rule(BREAKAGES)


@pytest.mark.long
def test_other_readings_pass_every_rule():
    cases = {one: (SCENES, subject(one, keys)) for one, keys in READINGS.items()}
    for report in run_all(cases, at_once=4).values():
        assert {one.outcome for one in report.checks} == {"passed"}, text(report)
        assert report.verdict == "passed"


@pytest.mark.long
def test_what_cannot_be_seen_or_guessed_is_not_reached():
    unseen, keys = DRAWING | SEEN_BY_DRAWING, {"keys.moves", "keys.bomb"}
    expected = {"textured": unseen, "own-window,draws-nothing": {*unseen, *keys, "keys.quit"}}
    cases = {one: (SCENES, subject(one)) for one in expected}
    cases["digits"] = only(SCENES, "keys.moves"), subject("digits")
    reports = run_all(cases, at_once=12)
    for switches, names in expected.items():
        assert named(reports[switches], "not reached") == names, text(reports[switches])
    assert keys <= named(reports["digits"], "not reached")
    assert {report.verdict for report in reports.values()} == {"passed"}


@pytest.mark.long
def test_our_client_passes():
    ours = [*TICKHALL, "play", "dynablaster", "{url}"]
    done = check_client("dynablaster", "--seed=3", "--json=-", "--", *ours)
    assert (done.returncode, set(outcomes(done.stdout).values())) == (0, {"passed"}), done.stdout


@pytest.mark.long
def test_our_client_finds_its_player_and_ignores_a_strange_message_on_another_server():
    async def play(check, ours):
        async with open_game(check, ours) as game:
            await game.join()
            await game.server.send({"notice": "hello"})
            await game.server.change({(2, 2): [player("1", score=77)]})
            seen.append(await game.client.until(lambda: "Score 77" in game.client.screen[0]))

    seen, ours = [], Subject(ClientProgram([*TICKHALL, "play", "dynablaster", "{url}"]))
    run_all({"ours": ([CheckScene("strange", browser.RULES, play)], ours)})
    assert seen == [True]
