"""Ticks that were due count, whether they come late or never."""

import pytest
from msgspec.structs import replace

from tests.tickhall.load.test_verdict import step_of
from tickhall import Recorder
from tickhall.games.dynablaster.owed_frames import OwedFrames
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Conditions, Job, Phases, Stage, Thresholds
from tickhall.load.player import Player
from tickhall.load.results import RunResult, Spread, StageResult
from tickhall.load.server_stats import ServerStats
from tickhall.load.timing import Beat
from tickhall.load.verdict import breaches
from tickhall.load.waits import Wait


class Listener(Player):
    game = "g"


def lateness(recorder, *percents):
    return pytest.approx([recorder.percentile_ms("g.lateness", p) for p in percents], abs=20)


@pytest.mark.parametrize("held_back", [0, 8], ids=["skipped", "all come at once"])
def test_each_tick_of_a_stall_is_as_late_as_its_own_beat(held_back):
    player, beat = Listener(0, False, None), Beat(0.25)
    for now in [10, *[12.25] * (1 + held_back), *(12.5 + tick / 4 for tick in range(11))]:
        player._ticked(beat, now, 1)
    assert lateness(player.recorder, 60, 80, 100) == [0, 1000, 2000]
    assert (player.recorder.counts["g.skipped_ticks"], beat.due) == (8, pytest.approx(15, abs=0.01))


def test_what_has_not_come_by_the_end_counts_and_the_wait_goes_on():
    recorder = Recorder()
    with recorder.waits.including(lambda: Wait("g", 10, 10.25, 0.25), lambda: None):
        for now, late_ms in ((12.1, 1850), (13.1, 2850)):
            recorder.waits.record_all(overdue := Recorder(), now)
            assert lateness(overdue, 1, 100) == [100, late_ms]
            assert overdue.silences == {"g": pytest.approx(now - 10)}
    recorder.waits.record_all(overdue := Recorder(), 20)
    assert (overdue.silences, recorder.silences) == ({}, {})


def test_the_silence_of_a_client_that_gave_up_lasts_until_another_is_answered():
    recorder = Recorder()
    recorder.waits.give_up(Wait("g", 0, 1, 1), 5.5)
    Listener(0, False, recorder)._joined(59, 60.5)
    assert (recorder.silences, recorder.counts["g.skipped_ticks"]) == ({"g": 60.5}, 58)


def quiet_game():
    beat = Beat(0.25)
    beat.arrive(10, None)
    owed = OwedFrames(beat, 0)
    owed.round_trip_s = 0.01
    owed.heard(10, None)
    return owed


def test_a_dynablaster_tick_owes_a_frame_only_once_a_command_has_had_time_to_arrive():
    owed = quiet_game()
    assert owed.wait("g", 12) is None
    owed.sent(10.6)
    assert (owed.wait("g", 10.62), owed.wait("g", 12)) == (None, Wait("g", 10.5, 10.75, 0.25))


def test_asking_for_the_map_tells_a_quiet_game_from_a_stalled_one():
    quiet, stalled = quiet_game(), quiet_game()
    for owed in (quiet, stalled):
        assert [owed.should_ask(turn) for turn in (10.3, 10.8, 11)] == [False, True, False]
    quiet.heard(10.81, None)
    assert (quiet.wait("g", 11.5), stalled.wait("g", 11.5)) == (None, Wait("g", 10, 10.25, 0.25))


def test_the_servers_own_figure_includes_the_ticks_that_it_skipped():
    buckets = {"0.001": 999, "2.5": 1000, "+Inf": 1000}
    name = "tickhall_tick_lateness_seconds_bucket"
    text = "".join(f'{name}{{game="g",le="{le}"}} {count}\n' for le, count in buckets.items())
    skipping = text + 'tickhall_ticks_skipped_total{game="g"} 40\n'
    assert [ServerStats.read(one).lateness_ms("g", 99) for one in (text, skipping)] == [1, 2500]


SLOW = Spread(1, 400, 900)


def failures(kind, limits, own=None, network=None, **changes):
    behaviour = Behaviour(network=network or Conditions())
    job = Job(
        levels={kind: 1},
        behaviour=behaviour,
        phases=Phases(0, 0, 1),
        thresholds=limits,
        game_thresholds={kind: own} if own else {},
    )
    result = RunResult(url="", behaviour=behaviour, measured=step_of(kind, **changes))
    return list(breaches(result, job, {kind: find_load_test(kind, behaviour)}))


def test_with_no_clock_lateness_is_that_of_answers_less_the_simulated_delay():
    limits, figures = Thresholds(lateness_ms=300), {"latency": SLOW, "lateness": None}
    assert failures("nuggets", limits, **figures) == [
        "nuggets: p99 lateness of answers is 400.0 ms, over 300"
    ]
    assert failures("nuggets", limits, network=Conditions(delay_ms=100), **figures) == []


def test_a_threshold_on_what_was_never_timed_does_not_pass():
    (failure,) = failures("arena", Thresholds(lateness_ms=300), lateness=None)
    assert "p99 tick lateness could not be measured" in failure


def test_a_games_own_thresholds_overrule_the_runs():
    limits = Thresholds(latency_ms=100, lateness_ms=100, error_percent=1)
    own = Thresholds(latency_ms=500, silence_ms=800, error_percent=5)
    figures = {"latency": SLOW, "lateness": SLOW, "longest_silence_ms": 900, "error_percent": 6}
    assert failures("arena", limits, own, **figures) == [
        "arena: p99 tick lateness is 400.0 ms, over 100",
        "arena: the longest silence is 900.0 ms, over 800",
        "arena: errors are 6.00% of actions, over 5%",
    ]


def test_a_stages_thresholds_apply_to_it_alone():
    limits, slow = Thresholds(latency_ms=100), step_of(latency=SLOW)
    stages = [Stage("a", "hold", 1, {}), Stage("b", "hold", 1, {}, thresholds=limits)]
    job = Job(levels={}, behaviour=Behaviour(), phases=Phases(0, 0, 1), thresholds=Thresholds())
    played = [StageResult(one.name, one.kind, True, slow) for one in stages]
    result = RunResult(url="", behaviour=Behaviour(), measured=slow, stages=played)
    tests = {"arena": find_load_test("arena", Behaviour())}
    assert list(breaches(result, replace(job, stages=stages), tests)) == [
        "stage b: arena: p99 latency is 400.0 ms, over 100"
    ]
