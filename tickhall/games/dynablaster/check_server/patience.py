"""Waits for an answer, and tells a silent server from a checker that has fallen behind."""

import trio

from tickhall.conformance.check import Check

PATIENCE_S = 10
_USUAL_S, _LOOK_S = 1.0, 0.05
_MOST_LAG = 1.5


async def has_come(check: Check, answer: trio.Event, within_s: float) -> bool:
    """Ends the scene if the answer may only be waiting to be read."""
    with trio.move_on_after(_USUAL_S):
        await answer.wait()
    began, rest_s = trio.current_time(), within_s - _USUAL_S
    for _ in range(round(rest_s / _LOOK_S)):
        if answer.is_set():
            return True
        with trio.move_on_after(_LOOK_S):
            await answer.wait()
    if not answer.is_set() and trio.current_time() - began > _MOST_LAG * rest_s:
        check.interrupt("this machine is too busy for the checker to keep up")
    return answer.is_set()
