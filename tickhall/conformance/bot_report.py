"""A bot's check in the form of the other checks' reports, with a rule for each position."""

from collections.abc import Sequence
from itertools import zip_longest

from protocols.competition.checking import BotCheck, CheckedPosition
from protocols.competition.examiner import Position
from protocols.wires.polling.outcome import Outcome
from tickhall.conformance.report import Finding, Line, Report, RuleResult, verdict_of
from tickhall.system.text import escaped


def bot_report(
    checked: BotCheck,
    positions: Sequence[Position],
    seconds: float,
    *,
    subject: str,
    expected: str,
    repeat: str,
) -> Report:
    expected = f"{expected}, with a 2xx status, within {checked.deadline_ms} ms"
    results = [
        _result(number, position, reply, expected)
        for number, (position, reply) in enumerate(zip_longest(positions, checked.positions), 1)
    ]
    if checked.passed:
        results[-1].notes += checked.advice
    return Report(
        subject=escaped(subject),
        verdict=verdict_of(results, []),
        seed=0,
        seconds=round(seconds, 1),
        repeat=repeat,
        interruptions=[],
        checks=results,
    )


def _result(
    number: int, position: Position, reply: CheckedPosition | None, expected: str
) -> RuleResult:
    result = RuleResult(
        name=f"position.{number}", rule=f"Its reply counts, given {position.title}."
    )
    if reply is None:
        result.why_not_reached = "the bot gave no reply to an earlier position"
    elif reply.outcome is Outcome.OK:
        result.outcome, result.times_checked = "passed", 1
        result.notes = [f"It answered {reply.reply!r} in {reply.ms} ms. {reply.verdict}"]
        result.notes += [reply.advice] if reply.advice else []
    else:
        result.outcome, result.times_checked, result.times_broken = "failed", 1, 1
        result.findings = [_finding(position, reply, expected)]
    return result


def _finding(position: Position, reply: CheckedPosition, expected: str) -> Finding:
    request = Line(0, "", "sent", escaped(position.body))
    answer = [Line(reply.ms, "", "received", escaped(reply.reply))] if reply.reply else []
    return Finding(
        problem=escaped(f"{reply.verdict} {reply.advice}".strip()),
        scene=position.title,
        seed=0,
        exchange=[request, *answer],
        expected=expected,
        got=f"{reply.reply!r}" if reply.reply else "no reply that counts",
        command=reply.command,
    )
