"""Plays scenes against one subject within a time limit, and gathers a report."""

import time
import traceback
from collections.abc import Iterable, Sequence
from typing import Any, cast

import trio

from tickhall.conformance.check import Check, CheckScene, SceneEnded
from tickhall.conformance.report import Report, RuleResult, verdict_of
from tickhall.system.errors import first_error
from tickhall.system.text import escaped

USUAL_LIMIT_S = 70.0
_DID_NOT_ARISE = "the situation did not arise"


async def run_scenes(
    scenes: Sequence[CheckScene],
    subject: Any,
    *,
    title: str,
    seed: int = 0,
    at_once: int = 1,
    limit_s: float = USUAL_LIMIT_S,
    repeat: str = "",
) -> Report:
    """Scenes start in the order given, and each is passed `subject`."""
    began, run = time.monotonic(), _Run(scenes, subject, seed, limit_s)
    waiting = iter(scenes)
    async with trio.open_nursery() as nursery:
        for _ in range(at_once):
            nursery.start_soon(run.play_each, waiting)
    for result in run.results.values():
        is_open = result.outcome == "not reached"
        result.why_not_reached = (result.why_not_reached or _DID_NOT_ARISE) if is_open else ""
    checks = list(run.results.values())
    return Report(
        subject=escaped(title),
        verdict=verdict_of(checks, run.interruptions),
        seed=seed,
        seconds=round(time.monotonic() - began, 1),
        repeat=escaped(repeat),
        interruptions=run.interruptions,
        checks=checks,
    )


class _Run:
    def __init__(
        self, scenes: Sequence[CheckScene], subject: Any, seed: int, limit_s: float
    ) -> None:
        self._subject, self._seed, self._limit_s = subject, seed, limit_s
        self._deadline = trio.current_time() + limit_s
        self.interruptions: list[str] = []
        self.results = {
            rule.name: RuleResult(name=rule.name, rule=rule.text)
            for scene in scenes
            for rule in scene.rules
        }

    async def play_each(self, scenes: Iterable[CheckScene]) -> None:
        for scene in scenes:
            if (ending := await self._play(scene)) is None:
                continue
            if ending.is_interruption and str(ending) not in self.interruptions:
                self.interruptions.append(str(ending))
            for result in (self.results[rule.name] for rule in scene.rules):
                result.why_not_reached = result.why_not_reached or str(ending)

    async def _play(self, scene: CheckScene) -> SceneEnded | None:
        """Returns why the scene was cut short, if it was."""
        ending: SceneEnded | None
        ending = SceneEnded(f"the time limit of {self._limit_s:g} s ran out", is_interruption=True)
        try:
            with trio.move_on_at(self._deadline):
                await trio.lowlevel.checkpoint()
                await scene.play(Check(scene.name, self._seed, self.results), self._subject)
                ending = None
        except* SceneEnded as group:
            ending = cast(SceneEnded, first_error(group))
        except* Exception as group:  # What was found so far is still worth reporting.
            ending = SceneEnded(_describe(scene, first_error(group)), is_interruption=True)
        return ending


def _describe(scene: CheckScene, error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename}, line {frame.lineno}"
    return escaped(f'the scene "{scene.name}" raised {type(error).__name__}: {error} ({place})')
