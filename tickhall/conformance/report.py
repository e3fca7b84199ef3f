"""What a run of checks found. This is the form of `--json`, so fields are only ever added."""

from typing import Literal

from msgspec import Struct

Outcome = Literal["passed", "failed", "not reached"]
Verdict = Literal["passed", "failed", "incomplete"]
Direction = Literal["sent", "received", "event"]


class Line(Struct, frozen=True):
    """One step of an exchange, as the checker saw it."""

    ms: int
    party: str
    direction: Direction
    text: str


class Finding(Struct, frozen=True, kw_only=True):
    problem: str
    scene: str
    seed: int
    exchange: list[Line]
    expected: str = ""
    got: str = ""
    differences: list[tuple[int, int]] = []  # Each is (x, y), where both are boards.
    command: str = ""  # For a shell, to send just this again.


class RuleResult(Struct, kw_only=True):
    name: str
    rule: str
    outcome: Outcome = "not reached"
    times_checked: int = 0
    times_broken: int = 0
    findings: list[Finding] = []  # Only the first few.
    notes: list[str] = []
    why_not_reached: str = ""


class Report(Struct, kw_only=True):
    version: int = 1
    subject: str
    verdict: Verdict
    seed: int
    seconds: float
    repeat: str  # The command that runs the same scenes again.
    interruptions: list[str]  # Why scenes could not be played to their ends.
    checks: list[RuleResult]

    def count(self, outcome: Outcome) -> int:
        return sum(one.outcome == outcome for one in self.checks)


def verdict_of(checks: list[RuleResult], interruptions: list[str]) -> Verdict:
    outcomes = {one.outcome for one in checks}
    if "failed" in outcomes:
        return "failed"
    return "passed" if "passed" in outcomes and not interruptions else "incomplete"
