"""A fault in a game, and how an exception or an endless loop in its code becomes one."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

LONGEST_CALL_S = 3.0  # Of CPU time, so that a busy machine fails no game.
_LONGEST_QUOTE = 300
_calls = count()


class Finding(Exception):
    """The message says what is wrong, and what to mend."""


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


@contextmanager
def calling(what: str, advice: str = "") -> Iterator[None]:
    """Surrounds a call of the game's own code."""
    next(_calls)
    try:
        yield
    except Finding:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
        raise Finding(f"{what} raised {cause}. {advice}".strip()) from error


@contextmanager
def limiting_each_call() -> Iterator[None]:
    """Interrupts a call that does not return. Python allows that only in the main thread."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    last = next(_calls)

    def interrupt_if_stuck(*_: object) -> None:
        nonlocal last
        before, last = last, next(_calls)
        if last == before + 1:
            raise TimeoutError(f"it ran for {LONGEST_CALL_S:g} s, which would stall every game")

    previous = signal.signal(signal.SIGVTALRM, interrupt_if_stuck)
    signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_CALL_S, LONGEST_CALL_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
