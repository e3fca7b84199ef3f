"""The limit on how often each caller may use the competition's routes."""

from contextlib import suppress

import pytest
import trio

from protocols.api.replies import Problem
from protocols.competition import caller_limit
from protocols.competition.caller_limit import CallerLimit
from protocols.limits.gate import Gate


@pytest.fixture(autouse=True)
def _gate(monkeypatch):
    monkeypatch.setattr(caller_limit, "current_gate", Gate)


def allowed_at_once(limit, caller):
    taken = 0
    with suppress(Problem):
        while taken < 1000:
            limit.take(caller)
            taken += 1
    return taken


@pytest.mark.parametrize(("burst", "interval_s"), [(10, 5), (30, 2), (100, 1)])
async def test_a_rest_earns_one_burst_at_most(autojump_clock, burst, interval_s):
    limit = CallerLimit("checks", burst, interval_s)
    limit.take("ada")
    await trio.sleep(10_000)
    assert [allowed_at_once(limit, caller) for caller in ("ada", "bob")] == [burst, burst]
    await trio.sleep(2.5 * interval_s)
    assert allowed_at_once(limit, "ada") == 2


async def test_a_refusal_says_how_long_to_wait_and_costs_nothing(autojump_clock):
    limit = CallerLimit("checks", burst=1, interval_s=5)
    limit.take("ada")
    await trio.sleep(1.5)
    for ask in (limit.take, limit.check):
        with pytest.raises(Problem, match=r"^too many checks; try again in 4 s$"):
            ask("ada")
    await trio.sleep(4)
    limit.check("ada")
    assert allowed_at_once(limit, "ada") == 1


async def test_the_caller_heard_from_longest_ago_is_forgotten(autojump_clock, monkeypatch):
    monkeypatch.setattr(caller_limit, "_CALLERS", 2)
    limit = CallerLimit("checks", burst=3, interval_s=5)
    for caller in ("ada", "bob", "ada", "cy"):
        limit.take(caller)
    assert [allowed_at_once(limit, caller) for caller in ("ada", "bob")] == [1, 3]
