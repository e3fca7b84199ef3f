import pytest

from benchmarks.soak_verdict import KINDS, Outcome, Usage, Watched, judge
from tickhall.load.recorder import Recorder


def watched(usage=lambda _: Usage(80, 300, 90), latency_s=0.01, violation=None, errors=0):
    recorder = Recorder()
    for kind in KINDS:
        recorder.time(f"{kind}.latency", latency_s)
        recorder.counts[f"{kind}.actions"] = 1000
    recorder.errors.update(["lost"] * errors)
    if violation:
        recorder.violation(violation)
    return Watched(100, [usage(step) for step in range(100)], recorder.take())


def failures(after=None, **soak):
    after = Usage(
        **{"memory_mib": 80, "tasks": 25, "descriptors": 20, "refusals": 1, **(after or {})}
    )
    outcome = Outcome(Usage(70, 25, 20), watched(), watched(**soak), after)
    return [text.split()[0].rstrip(":") for passed, text in judge(outcome) if not passed]


@pytest.mark.parametrize(
    ("soak", "failed"),
    [
        ({}, []),
        ({"usage": lambda step: Usage(min(80, 60 + step), 300, 90), "latency_s": 0.019}, []),
        ({"usage": lambda step: Usage(80 + step / 8, 300, 90)}, ["memory_mib"]),
        ({"usage": lambda step: Usage(80, 300 + 2 * step, 90 + step)}, ["tasks", "descriptors"]),
        ({"latency_s": 0.021}, list(KINDS)),
        ({"violation": "a wall walker"}, ["violations"]),
        ({"errors": 4}, ["errors"]),
        ({"after": {"tasks": 26}}, ["afterwards"]),
        ({"after": {"faults": 1, "refusals": 0}}, ["faults", "refusals"]),
    ],
)
def test_each_check_can_fail(soak, failed):
    assert failures(**soak) == failed
