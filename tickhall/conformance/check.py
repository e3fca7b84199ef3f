"""What a scene is written with: rules, and a `Check` that records an exchange and judges it."""

import random
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NoReturn

from tickhall.conformance.report import Direction, Finding, Line, RuleResult
from tickhall.system.text import escaped

_REMEMBERED_LINES = 2000
_SHOWN_LINES = 8
_LONGEST_LINE = 400
_LONGEST_BOARD = 70_000
_MOST_FINDINGS = 3
_MOST_NOTES = 5
_MOST_DIFFERENCES = 500
_Step = tuple[float, str, Direction, str | bytes]


@dataclass(frozen=True)
class Rule:
    """One thing that a spec demands: a short name such as `join.letter`, and a sentence."""

    name: str
    text: str


@dataclass(frozen=True)
class CheckScene:
    """A scripted exchange. `play` is given a `Check` and what is being checked."""

    name: str
    rules: Sequence[Rule]  # All that it may judge. Any that no scene judges are not reached.
    play: Callable[["Check", Any], Awaitable[None]]


class SceneEnded(Exception):
    def __init__(self, why: str, is_interruption: bool) -> None:
        super().__init__(why)
        self.is_interruption = is_interruption


class Check:
    """One playing of one scene. A `party` names one of the checker's own clients or servers."""

    def __init__(self, scene: str, seed: int, results: Mapping[str, RuleResult]) -> None:
        self.seed = seed
        self.random = random.Random(f"{seed} {scene}")
        self._scene, self._results = scene, results
        self._began = time.monotonic()
        self._lines: deque[_Step] = deque(maxlen=_REMEMBERED_LINES)

    def sent(self, message: str | bytes, party: str = "") -> None:
        self._lines.append((time.monotonic(), party, "sent", message[: _LONGEST_LINE + 1]))

    def received(self, message: str | bytes, party: str = "") -> None:
        self._lines.append((time.monotonic(), party, "received", message[: _LONGEST_LINE + 1]))

    def event(self, what: str, party: str = "") -> None:
        """For a step that is no message, such as a key press or a closed socket."""
        self._lines.append((time.monotonic(), party, "event", what))

    def expect(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> bool:
        """Judges the rule once, and goes on. `evidence` is as for `fail`."""
        if holds:
            self.passed(rule)
        else:
            self.fail(rule, problem, **evidence)
        return bool(holds)

    def require(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> None:
        """Like `expect`, but a failure ends the scene."""
        if not self.expect(rule, holds, problem, **evidence):
            self.skip(f"{rule.name} failed first")

    def passed(self, rule: Rule) -> None:
        result = self._result(rule)
        result.times_checked += 1
        if result.outcome == "not reached":
            result.outcome = "passed"

    def fail(
        self,
        rule: Rule,
        problem: str,
        *,
        expected: str | bytes = "",
        got: str | bytes = "",
        differences: Iterable[tuple[int, int]] | None = None,
        parties: Sequence[str] = (),
    ) -> None:
        """`expected` and `got` may be boards, whose differences are found unless they are given.

        The finding quotes the last lines of the exchange, or only those of `parties`.
        """
        result = self._result(rule)
        result.outcome = "failed"
        result.times_checked += 1
        result.times_broken += 1
        problem = escaped(problem)
        if len(result.findings) == _MOST_FINDINGS or any(
            one.problem == problem for one in result.findings
        ):
            return
        wanted, found = _board(expected), _board(got)
        if differences is None:
            differences = _differences(wanted, found) if "\n" in wanted and "\n" in found else ()
        finding = Finding(
            problem=problem,
            scene=self._scene,
            seed=self.seed,
            exchange=self._exchange(parties),
            expected=wanted,
            got=found,
            differences=list(islice(differences, _MOST_DIFFERENCES)),
        )
        result.findings.append(finding)

    def has_failed(self, rule: Rule) -> bool:
        """In this scene or another."""
        return self._result(rule).outcome == "failed"

    def note(self, rule: Rule, text: str) -> None:
        """Says how something that the spec leaves open was read. It judges nothing."""
        notes = self._result(rule).notes
        if (text := escaped(text)) not in notes and len(notes) < _MOST_NOTES:
            notes.append(text)

    def not_reached(self, rule: Rule, why: str) -> None:
        """Gives the reason to report if no scene judges the rule."""
        self._result(rule).why_not_reached = escaped(why)

    def skip(self, why: str) -> NoReturn:
        """Ends a scene that cannot go on, through no fault that is not already reported."""
        raise SceneEnded(escaped(why), is_interruption=False)

    def interrupt(self, why: str) -> NoReturn:
        """Ends a scene that should have been possible, so that the run cannot pass."""
        raise SceneEnded(escaped(why), is_interruption=True)

    def _result(self, rule: Rule) -> RuleResult:
        if rule.name not in self._results:
            raise ValueError(f"no scene lists the rule {rule.name}")
        return self._results[rule.name]

    def _exchange(self, parties: Sequence[str]) -> list[Line]:
        chosen = (one for one in reversed(self._lines) if not parties or one[1] in parties)
        return [
            Line(round((at - self._began) * 1000), party, direction, _line(message))
            for at, party, direction, message in reversed(list(islice(chosen, _SHOWN_LINES)))
        ]


def _line(message: str | bytes) -> str:
    return escaped(message[:_LONGEST_LINE]) + "..." * (len(message) > _LONGEST_LINE)


def _board(text: str | bytes) -> str:
    text = text[:_LONGEST_BOARD]
    rows = text.split(b"\n") if isinstance(text, bytes) else text.split("\n")
    return "\n".join(map(escaped, rows))


def _differences(expected: str, got: str) -> Iterable[tuple[int, int]]:
    for y, rows in enumerate(zip_longest(expected.split("\n"), got.split("\n"), fillvalue="")):
        yield from ((x, y) for x, (a, b) in enumerate(zip_longest(*rows, fillvalue=" ")) if a != b)
