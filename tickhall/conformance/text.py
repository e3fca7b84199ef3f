"""A report as plain text, which reads the same in a terminal, a file and a grader's comment."""

import textwrap
from collections.abc import Iterator

from tickhall.conformance.report import Finding, Line, Report, RuleResult

_WIDTH = 100
_BOARD_COLUMNS = 44  # Two fit side by side.
_BOARD_ROWS = 24
_LONGEST_VALUE = 600
_SIGNS = {"passed": "ok", "failed": "FAIL", "not reached": "--"}
_ARROWS = {"sent": "->", "received": "<-", "event": "  "}


def report_lines(report: Report) -> Iterator[str]:
    yield from (f"Checked {report.subject}, with seed {report.seed}.", "")
    width = max((len(one.name) for one in report.checks), default=0)
    for result in report.checks:
        lead = f"{_SIGNS[result.outcome]:<5}{result.name:<{width}}  "
        yield from _wrapped(result.rule, lead)
        if result.why_not_reached:
            yield from _wrapped(f"Not reached: {result.why_not_reached}.", " " * len(lead))
        for note in result.notes:
            yield from _wrapped(f"Note: {note}", " " * len(lead))
    for result in report.checks:
        if result.findings:
            yield from ("", *failure_lines(result))
    yield ""
    for interruption in report.interruptions:
        yield from _wrapped(f"{interruption}.", "Cut short: ")
    yield (
        f"{report.verdict.capitalize()}: {report.count('passed')} passed,"
        f" {report.count('failed')} failed and {report.count('not reached')} not reached,"
        f" in {report.seconds:g} s."
    )
    if report.verdict != "passed" and report.repeat:
        yield f"To repeat it: {report.repeat}"


def failure_lines(result: RuleResult) -> Iterator[str]:
    yield from _wrapped(result.rule, f"FAIL {result.name}: ")
    yield f"  Broken {result.times_broken} of {result.times_checked} times."
    for finding in result.findings:
        yield ""
        yield from _wrapped(
            f'{finding.problem} (scene "{finding.scene}", seed {finding.seed})', "  "
        )
        yield from _exchange(finding.exchange)
        yield from _comparison(finding)
        if finding.command:  # It is never wrapped or cut, so that it can be pasted.
            yield from ("    To send it again:", f"      {finding.command}")


def _wrapped(text: str, lead: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def _exchange(lines: list[Line]) -> Iterator[str]:
    width = max((len(line.party) for line in lines), default=0)
    for line in lines:
        text = f"  {line.ms:>7} ms  {line.party:<{width}} {_ARROWS[line.direction]} {line.text}"
        yield _cut(text, _WIDTH)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _comparison(finding: Finding) -> Iterator[str]:
    if "\n" in finding.expected and "\n" in finding.got:
        yield from _boards(finding)
        return
    for lead, value in (("    Expected: ", finding.expected), ("    Got:      ", finding.got)):
        if "\n" in value:
            rows = value.rstrip().split("\n")[: 2 * _BOARD_ROWS]
            yield from (lead.rstrip(), *(_cut(f"      {row}".rstrip(), 2 * _WIDTH) for row in rows))
        else:
            yield from _wrapped(_cut(value, _LONGEST_VALUE), lead)


def _boards(finding: Finding) -> Iterator[str]:
    """The part of both boards around the first difference, with `^` under each."""
    boards = [text.removesuffix("\n").split("\n") for text in (finding.expected, finding.got)]
    first_x, first_y = finding.differences[0] if finding.differences else (0, 0)
    columns = _span(first_x, max(len(row) for board in boards for row in board), _BOARD_COLUMNS)
    rows = _span(first_y, max(map(len, boards)), _BOARD_ROWS)
    width, differences = max(len(columns), len("Expected")), set(finding.differences)

    def pair(number: object, left: str, right: str) -> str:
        return f"    {number:>3}  {left:<{width}}    {right}".rstrip()

    yield pair("", "Expected", "Got")
    for y in rows:
        parts = ("".join(board[y : y + 1])[columns.start : columns.stop] for board in boards)
        yield pair(y, *parts)
        if (marks := "".join(" ^"[(x, y) in differences] for x in columns)).strip():
            yield pair("", marks, marks)
    yield f"         Columns {columns.start} to {columns.stop - 1}. A ^ is under each difference."


def _span(middle: int, length: int, most: int) -> range:
    start = max(0, min(middle - most // 2, length - most))
    return range(start, min(length, start + most))
