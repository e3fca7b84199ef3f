import json

import msgspec
import pytest
from msgspec.structs import replace

from tests.samples import SAMPLES
from tests.support.servers import run_tickhall
from tickhall.load.baseline import Baseline, read_baseline
from tickhall.load.comparison import compare, regressions
from tickhall.load.lookup import find_load_test
from tickhall.load.page import render_page
from tickhall.load.plan import Behaviour, CannotRun, Job, Phases, Thresholds
from tickhall.load.results import Capacity, Spread, StageResult

RELEASED = sorted((SAMPLES / "load-1").glob("baseline-*.json"))
LEVELS = {"dynablaster": 4, "nuggets": 2, "arena": 2}
JOB = Job(levels=LEVELS, behaviour=Behaviour(), phases=Phases(0, 0, 1), thresholds=Thresholds())


def compared(old, new, percent=20, ms=10):
    tests = {kind: find_load_test(kind, Behaviour()) for kind in LEVELS}
    return compare(Baseline("old.json", old, percent, ms), new, tests)


def changed(run, kind, **figures):
    kinds = run.measured.kinds | {kind: replace(run.measured.kinds[kind], **figures)}
    return replace(run, measured=replace(run.measured, kinds=kinds))


def worse(comparison):
    return [one.figure for one in comparison.changes if one.is_regression]


@pytest.fixture
def old():
    return read_baseline(RELEASED[0], JOB)


@pytest.mark.parametrize("name", ["baseline-26c5c45.json", "baseline-ad41b9e.json"])
def test_what_a_release_wrote_is_a_baseline_and_every_field_is_still_written(name):
    def lost(released, present):
        if not isinstance(released, dict):
            return []
        return [key for key in released if key not in present or lost(released[key], present[key])]

    run = read_baseline(path := SAMPLES / "load-1" / name, JOB)
    comparison = compared(run, run)
    assert (worse(comparison), comparison.differences) == ([], [])
    assert sum(one.limit is not None for one in comparison.changes) == 13
    assert lost(json.loads(path.read_text()), msgspec.to_builtins(run)) == []


@pytest.mark.parametrize(
    ("kind", "figures", "regressed"),
    [
        ("nuggets", {"latency": Spread(2, 12, 500)}, []),
        ("nuggets", {"latency": Spread(2, 14, 14)}, ["nuggets p99 latency, ms"]),
        ("arena", {"latency": Spread(590, 590, 590)}, []),
        ("arena", {"latency": Spread(590, 610, 610)}, ["arena p99 latency, ms"]),
        ("arena", {"lateness": None}, ["arena p99 tick lateness, ms"]),
        ("arena", {"actions_per_s": 10}, ["arena actions a second"]),
        ("arena", {"actions_per_s": 10, "games": 1}, []),
        ("dynablaster", {"latency": Spread(240, 250, 250)}, []),  # Four clients' luck.
        ("dynablaster", {"latency": Spread(240, 500, 500)}, ["dynablaster p99 latency, ms"]),
    ],
)
def test_a_regression_is_beyond_both_margins(old, kind, figures, regressed):
    assert worse(compared(old, changed(old, kind, **figures))) == regressed


def test_the_margins_can_be_set(old):
    new = changed(old, "nuggets", latency=Spread(2, 14, 14))
    assert [worse(compared(old, new, *margins)) for margins in ((400, 10), (20, 12))] == [[], []]
    (failure,) = regressions(compared(old, new))
    assert "nuggets p99 latency, ms: 3.01 then, 14.00 now, and the limit is 13.01" in failure


def test_runs_that_are_not_alike_say_how(old):
    new = replace(changed(old, "arena", games=9), behaviour=Behaviour(players=2))
    differences = compared(old, new).differences
    assert "arena games: 2 then, 9 now" in differences
    assert "nuggets players: the default then, 2 now" in differences


def test_stages_are_compared_by_name_and_searches_by_their_capacity(old):
    def staged(run):
        stages = [StageResult("calm", "hold", True, old.measured)]
        return replace(old, stages=[*stages, StageResult("rush", "spike", True, run.measured)])

    slow = changed(old, "nuggets", latency=Spread(2, 99, 99))
    assert worse(compared(staged(old), staged(slow))) == ["rush: nuggets p99 latency, ms"]
    large, small = (replace(slow, capacity=Capacity({"arena": n}, "server")) for n in (100, 70))
    assert (worse(compared(large, small)), worse(compared(small, large))) == (
        ["capacity, games"],
        [],
    )


def test_the_page_shows_both_runs_and_a_baselines_words_stay_text(old):
    timeline = [replace(one, stage="<script>") for one in old.timeline]
    new = changed(old, "nuggets", latency=Spread(2, 99, 99))
    new.comparison = compared(replace(old, behaviour=Behaviour(dialect="<script>")), new)
    page = render_page(new, baseline=replace(old, timeline=timeline))
    assert page.count("<figcaption>Baseline: ") == page.count("<figcaption>This run: ") == 6
    assert '<tr class="bad"><td>nuggets p99 latency, ms</td><td>3.0</td><td>99.0</td>' in page
    assert "<script" not in page


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _: "not JSON", "not a file that `tickhall load --json` wrote: Expecting value"),
        (lambda _: "[" * 100_000, "recursion"),
        (lambda _: '{"checks": []}', "not a file that .* missing required field `url`"),
        (lambda text: text.replace("49.919", "NaN"), "NaN is no figure"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "reads version 1, not 2"),
        (lambda text: json.dumps(json.loads(text) | {"measured": None}), "before it had measured"),
        (
            lambda text: text.replace(
                '"capacity": null', '"capacity": {"games":{},"limited_by":""}'
            ),
            "only one of the two is a search",
        ),
    ],
)
def test_a_file_that_cannot_be_compared_is_refused(tmp_path, change, cause):
    (path := tmp_path / "old.json").write_text(change(RELEASED[0].read_text()))
    with pytest.raises(CannotRun, match=cause):
        read_baseline(path, JOB)


def test_a_baseline_of_other_games_is_refused():
    with pytest.raises(
        CannotRun, match="it played dynablaster, nuggets, arena, and this one plays x"
    ):
        read_baseline(RELEASED[0], replace(JOB, levels={"x": 1}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_that_windows_has_saved_again(old, tmp_path, encoding):
    (path := tmp_path / "old.json").write_text(RELEASED[0].read_text(), encoding, newline="\r\n")
    assert read_baseline(path, JOB) == old


@pytest.mark.long
def test_a_slower_network_fails_against_the_release(tmp_path):
    options = ("--nuggets=2", "--ramp-up=0", "--warm-up=1", "--duration=2", "--delay-ms=50")
    done = run_tickhall(
        "load", *options, "--baseline", RELEASED[0], "--json=new.json", cwd=tmp_path
    )
    assert (done.returncode, "FAILED regression in nuggets p50" in done.stdout) == (1, True)
    assert "delay_ms: 0 then, 50 now" in done.stdout
    assert read_baseline(tmp_path / "new.json", JOB).comparison.changes[0].now >= 100
