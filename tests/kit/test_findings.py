"""`check_game` finds each fault, in a game that has just that one."""

import warnings

import pytest

import tickhall
from tests.kit import broken
from tickhall.kit import findings
from tickhall.testing import check_game


def finding_for(plugin, **options):
    with pytest.raises(AssertionError) as caught:
        check_game(plugin, **options)
    return caught


@pytest.mark.parametrize("fault", broken.IN_THIS_PROCESS)
def test_a_fault_is_named_with_a_call_that_repeats_it(fault):
    plugin, words = broken.IN_THIS_PROCESS[fault]
    (caught := finding_for(plugin)).match(words)
    call = str(caught.value).partition("\nTo repeat it: ")[2]
    with pytest.raises(AssertionError, match=words):
        eval(call, {"tickhall": tickhall, "plugin": plugin})


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(fault, marks=[] if fault == "hash order" else pytest.mark.long)
        for fault in broken.IN_OTHER_PROCESSES
    ],
)
def test_a_fault_that_only_another_process_shows_is_named(fault):
    plugin, words = broken.IN_OTHER_PROCESSES[fault]
    finding_for(plugin).match(words)


def test_an_action_that_never_returns_is_interrupted(monkeypatch):
    monkeypatch.setattr(findings, "LONGEST_CALL_S", 0.2)
    finding_for(broken.plugin(broken.LoopsAsOftenAsAsked)).match(r"Take\(pot=\d{16}.*ran for 0.2 s")


def test_the_exception_that_the_game_raised_is_the_cause():
    assert isinstance(finding_for(broken.plugin(broken.TrustsTheRange)).value.__cause__, IndexError)


def test_settings_and_ticks_reach_the_game_and_the_call_that_repeats_it():
    settings = {"ticks": 2000, "broken": True}
    caught = finding_for(broken.plugin(broken.BreaksLate), settings=settings, ticks=1500)
    assert str(caught.value).endswith(f"(plugin, seeds=[0], settings={settings}, ticks=1500)")


def test_a_game_that_does_not_reach_its_end_gets_a_warning():
    with pytest.warns(UserWarning, match="had not ended after 20 ticks"):
        check_game(broken.plugin(), settings={"ticks": 21}, ticks=20, seeds=[0])
    with warnings.catch_warnings(action="error"):
        check_game(broken.plugin(), settings={"ticks": 20}, ticks=20, seeds=[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [({"seeds": []}, "one seed"), ({"ticks": 0}, "one tick"), ({"settings": {"tick": 1}}, "ticks")],
)
def test_arguments_that_would_check_nothing_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        check_game(broken.plugin(), **options)
