"""Judgements that one observation cannot settle, gathered from all the games of a scene."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

from tickhall.conformance.check import Check, Rule
from tickhall.games.dynablaster.check_server.timing import Span

_ENOUGH = 2
_VAGUEST_S = 1.5  # A measurement with bounds further apart is no ground for a pass.
_QUOTED = 3


@dataclass(frozen=True)
class Duration:
    rule: Rule
    what: str  # Such as "Bombs were LIVE".
    shortest_s: float
    longest_s: float
    vaguest_s: float = _VAGUEST_S

    def allows(self, span: Span) -> bool:
        return not (span.is_under(self.shortest_s) or span.is_over(self.longest_s))

    def __str__(self) -> str:
        return " or ".join(f"{one:g} s" for one in sorted({self.shortest_s, self.longest_s}))


class Verdicts:
    def __init__(self, check: Check) -> None:
        self._check = check
        self._suspicions = Counter[Rule]()
        self._right = Counter[Duration]()
        self._wrong: dict[Duration, list[tuple[str, str]]] = defaultdict(list)

    def suspect(self, rule: Rule, problem: str, **evidence: Any) -> None:
        """For what a stall might explain once. The second time is a failure."""
        self._suspicions[rule] += 1
        if self._suspicions[rule] >= _ENOUGH:
            self._check.fail(rule, problem, **evidence)
        else:
            self._check.note(rule, f"Seen once, which alone is no failure: {problem}")

    def measure(self, duration: Duration, span: Span, subject: str) -> None:
        """A time that only a stall would excuse counts neither way."""
        is_sharp = span.most - span.least <= duration.vaguest_s
        if not duration.allows(span):
            self.object_to(duration, str(span), subject)
        elif is_sharp and duration.allows(replace(span, stalled=0)):
            self._right[duration] += 1
        else:
            self._check.not_reached(
                duration.rule, "the server's answers were too uneven to time it"
            )

    def object_to(self, duration: Duration, got: str, subject: str) -> None:
        self._wrong[duration].append((subject, got))

    def conclude(self) -> None:
        """A duration is judged by most of its measurements."""
        for duration in dict.fromkeys([*self._right, *self._wrong]):
            right, wrong, rule = self._right[duration], self._wrong[duration], duration.rule
            if right > len(wrong):
                self._check.passed(rule)
            elif len(wrong) >= _ENOUGH and len(wrong) > right:
                for subject, got in wrong[:_QUOTED]:
                    self._check.event(f"{subject}: {got}", rule.name)
                count = f"{len(wrong)} of {len(wrong) + right} measurements"
                problem = f"{duration.what} for the wrong time in {count}."
                got = wrong[0][1]
                self._check.fail(
                    rule, problem, expected=str(duration), got=got, parties=[rule.name]
                )
            else:
                self._check.not_reached(rule, "the measurements were too few to agree")


class Judge:
    """Judges on behalf of one game, whose part of the exchange its findings quote."""

    def __init__(self, check: Check, verdicts: Verdicts, party: str) -> None:
        self.check, self.verdicts, self.party = check, verdicts, party
        self.passed, self.note = check.passed, check.note

    def expect(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> bool:
        return self.check.expect(rule, holds, problem, parties=[self.party], **evidence)

    def require(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> None:
        self.check.require(rule, holds, problem, parties=[self.party], **evidence)

    def fail(self, rule: Rule, problem: str, **evidence: Any) -> None:
        self.check.fail(rule, problem, parties=[self.party], **evidence)

    def suspect(self, rule: Rule, problem: str, **evidence: Any) -> None:
        self.verdicts.suspect(rule, problem, parties=[self.party], **evidence)

    def measure(self, duration: Duration, span: Span, subject: str) -> None:
        self.verdicts.measure(duration, span, f"{self.party}, {subject}")
