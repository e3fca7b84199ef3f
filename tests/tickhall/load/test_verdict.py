from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from tickhall.load.capacity import find_capacity
from tickhall.load.generator import GeneratorStatus
from tickhall.load.lookup import find_load_test
from tickhall.load.page import render_page
from tickhall.load.plan import Behaviour, Criterion, Phases
from tickhall.load.recorder import Recorder
from tickhall.load.results import Capacity, KindResult, LevelResult, RunResult, Shed, Spread
from tickhall.load.run import Run
from tickhall.load.summary import sentences
from tickhall.load.verdict import judge

PROMPT, LATE = Spread(1, 5, 90), Spread(1, 26, 90)
SOUND = KindResult(100, 100, 400, 400, PROMPT, PROMPT, PROMPT, Shed(0, 0, 0, 0))


def step_of(kind="arena", generator_cpu=50, **changes):
    step = LevelResult(
        10, {kind: replace(SOUND, **changes)}, {}, 0, {}, 50, 60, generator_cpu, PROMPT
    )
    judge(step, {kind: find_load_test(kind, Behaviour()).criterion})
    return step


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lateness": LATE}, "p99 tick lateness is 26"),
        ({"server_lateness": LATE}, "on the server is 26"),
        ({"lateness": None}, "no client could time"),
        ({"kind": "nuggets", "latency": LATE}, "p99 reply time is 26"),
        ({"shed_percent": Shed(0.1, 0, 0, 0)}, "refused games"),
        ({"shed_percent": Shed(0, 0.1, 0, 0)}, "skipped ticks"),
        ({"shed_percent": Shed(0, 0, 0.1, 0)}, "lost inputs"),
        ({"shed_percent": Shed(0, 0, 0, 0.1)}, "timely replies counted late"),
        ({"live_games": 50}, "only 50 of 100"),
    ],
)
def test_a_server_that_is_late_or_sheds_work_does_not_hold_the_level(changes, cause):
    assert step_of(latency=LATE).overloaded_by == []
    (reason,) = step_of(**changes).overloaded_by
    assert cause in reason


@pytest.mark.parametrize(
    ("overload", "most", "limit", "least_held"),
    [
        ({"server_lateness": LATE}, 9999, "server", 640),
        ({"lateness": LATE, "generator_cpu": 99}, 9999, "generator", 640),
        ({"lateness": LATE}, 300, "max-games", 300),
    ],
)
async def test_the_search_closes_in_and_says_what_the_limit_was(overload, most, limit, least_held):
    async def measure(levels):
        return step_of(
            games=levels["arena"], live_games=9999, **overload if levels["arena"] > 700 else {}
        )

    found = Capacity({}, "stopped")
    await find_capacity(measure, {"arena": 50}, most, found)
    assert found.limited_by == limit
    assert least_held <= found.games["arena"] <= min(700, most)


def test_it_says_when_the_generator_is_the_limit():
    def said(cpu):
        result = RunResult(url="", behaviour=Behaviour(), measured=step_of(generator_cpu=cpu))
        return "The generator is the limit" in " ".join(sentences(result))

    assert (said(50), said(95)) == (False, True)


def test_a_servers_words_stay_text_on_the_page():
    step = replace(step_of(), errors={"<script>1": 1})
    result = RunResult(
        url="<script>2", behaviour=Behaviour(), measured=step, violations=["<script>3"]
    )
    page = render_page(result)
    assert ("<script" in page, page.count("&lt;script&gt;")) == (False, 3)


@pytest.mark.parametrize(("capacity", "latency_ms"), [(None, 900), (Capacity({}, "stopped"), 1)])
async def test_ending_the_games_adds_only_overdue_answers_and_nothing_to_a_search(
    autojump_clock, capacity, latency_ms
):
    async def order(levels=None, _=0, **__):
        recorder, ending = Recorder(), levels == {"arena": 0}
        for timing in ("arena.latency", "arena.lateness"):
            recorder.time(timing, 0.9 if ending else 0.001)
        return [GeneratorStatus(recorder.take(), {"arena": int(not ending)}, 0, 0)]

    result = RunResult(url="", behaviour=Behaviour(), capacity=capacity)
    api = SimpleNamespace(nodes=SimpleNamespace(answering=list))
    run = Run(
        SimpleNamespace(order=order), api, {"arena": Criterion.LATENESS}, result, lambda _: None
    )
    await run.measure({"arena": 1}, Phases(0, 0, 3))
    await run.stop()
    arena = result.steps[-1].kinds["arena"]
    assert (arena.latency.max, arena.lateness.max) == pytest.approx((latency_ms, 1), rel=0.01)
    assert result.steps[-1].overloaded_by == []
