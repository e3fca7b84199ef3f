"""Running scenes, and the three forms of a report."""

from xml.etree import ElementTree

import msgspec
import pytest
import trio

from tickhall import CheckScene, Rule
from tickhall.conformance.junit import junit_xml
from tickhall.conformance.report import Report
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines

GREETS, PARTS = Rule("greets", "It says hello."), Rule("parts", "It says goodbye.")


async def run(*plays, **options):
    scenes = [CheckScene(play.__name__, [GREETS, PARTS], play) for play in plays]
    return await run_scenes(scenes, None, title="a parrot", seed=7, **options)


def outcomes(report):
    return [(one.outcome, one.why_not_reached) for one in report.checks]


async def greets(check, _):
    check.passed(GREETS)


async def test_a_rule_that_nothing_judged_is_not_reached():
    report = await run(greets)
    assert report.verdict == "passed"
    assert outcomes(report) == [("passed", ""), ("not reached", "the situation did not arise")]
    assert (
        ElementTree.fromstring(junit_xml(report)).find(".//testcase[@name='parts']/skipped")
        is not None
    )


async def test_a_run_that_judged_nothing_is_no_pass():
    async def idle(check, _):
        check.note(GREETS, "It nodded.")

    assert (await run(idle)).verdict == "incomplete"


async def test_a_failure_stands_whatever_passes_later():
    async def rude(check, _):
        check.require(GREETS, False, "It was silent.")
        check.passed(PARTS)

    report = await run(rude, greets)
    assert report.verdict == "failed"
    assert outcomes(report) == [("failed", ""), ("not reached", "greets failed first")]


async def test_the_time_limit_keeps_what_was_found_and_is_no_pass(autojump_clock):
    async def hangs(check, _):
        await trio.sleep_forever()

    report = await run(greets, hangs, limit_s=5)
    assert report.verdict == "incomplete"
    assert outcomes(report) == [("passed", ""), ("not reached", "the time limit of 5 s ran out")]
    assert ElementTree.fromstring(junit_xml(report)).get("errors") == "1"


async def test_a_scene_that_raises_is_named_and_the_others_are_played():
    async def faulty(check, _):
        check.passed(Rule("unlisted", ""))

    report = await run(faulty, greets)
    assert (report.verdict, report.checks[0].outcome) == ("incomplete", "passed")
    assert 'the scene "faulty" raised ValueError: no scene lists' in report.interruptions[0]


async def test_boards_are_shown_side_by_side_with_each_difference_marked():
    async def boards(check, _):
        check.sent("KEY l", "Ada")
        check.fail(GREETS, "It went astray.", expected="|.@.|\n|...|\n", got="|@..|\n|...|\n")

    lines = list(report_lines(await run(boards)))
    start = lines.index('  It went astray. (scene "boards", seed 7)')
    assert lines[start + 1].endswith(" ms  Ada -> KEY l")
    assert lines[start + 2 : start + 6] == [
        "         Expected    Got",
        "      0  |.@.|       |@..|",
        "          ^^          ^^",
        "      1  |...|       |...|",
    ]


async def test_large_boards_are_cut_to_the_part_that_differs():
    async def boards(check, _):
        rows = ["." * 250] * 250
        other = [*rows[:200], "." * 180 + "*" + "." * 69, *rows[201:]]
        check.fail(GREETS, "Gold.", expected="\n".join(rows), got="\n".join(other))

    lines = list(report_lines(await run(boards)))
    assert len(lines) < 45
    assert max(map(len, lines)) <= 105
    assert any(line.startswith("    200") and "*" in line for line in lines)


@pytest.mark.parametrize("text", ["\x1b]0;title\x07", "\0]]><&", "\udcff\uffff", b"\xff\x9b2J\r"])
async def test_what_a_program_sends_stays_text_in_every_form(text):
    async def quotes(check, _):
        check.received(text)
        check.note(PARTS, f"It said {text}.")
        check.fail(GREETS, f"It said {text}.", expected=text, got=text)

    report = await run(quotes)
    assert all(line.isprintable() for line in report_lines(report))
    assert ElementTree.fromstring(junit_xml(report)).get("failures") == "1"
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report
