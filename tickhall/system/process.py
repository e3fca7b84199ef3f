"""What a long-running command needs from the operating system."""

import gc
import resource
import signal
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import trio


def raise_open_file_limit() -> int:
    """Returns the limit now in force. Every client, bot and UDP game takes a descriptor."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, yet refuses large numbers.
    for wanted in (1 << 20, 65_536, 10_240) if hard == resource.RLIM_INFINITY else (hard,):
        if wanted > soft != resource.RLIM_INFINITY:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return wanted
    return soft


def tune_interpreter(on_pause: Callable[[float], None] | None = None) -> None:
    """Call it once everything is imported. `on_pause` is told each collection's seconds."""
    # While a thread works, as on a large map, each system call of the event loop waits this long.
    sys.setswitchinterval(0.0002)
    gc.collect()
    gc.freeze()  # Modules and classes are most of a small heap, and never garbage.
    # A full collection stops every game for as long as it takes to visit them all. This puts one
    # off until half a million objects have piled up, and keeps the young collections small.
    gc.set_threshold(2000, 5, 50)
    began = 0.0

    def time_pause(phase: str, _: object) -> None:
        nonlocal began
        if phase == "start":
            began = time.perf_counter()
        elif on_pause is not None:
            on_pause(time.perf_counter() - began)

    gc.callbacks.append(time_pause)


@contextmanager
def receiving(*wanted: signal.Signals) -> Iterator[AsyncIterator[int]]:
    """Inside the block they arrive through the iterator. Any left unread are dropped."""
    handlers = {one: signal.signal(one, signal.SIG_IGN) for one in wanted}
    try:
        with trio.open_signal_receiver(*wanted) as signals:
            yield signals
    finally:
        for one, handler in handlers.items():
            signal.signal(one, handler)


def stop_signals() -> AbstractContextManager[AsyncIterator[int]]:
    return receiving(signal.SIGINT, signal.SIGTERM)


async def first_of(*jobs: Callable[[], Awaitable[object]]) -> None:
    """Runs them all until one returns."""

    async def run(job: Callable[[], Awaitable[object]]) -> None:
        await job()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for job in jobs:
            nursery.start_soon(run, job)


async def read_lines(stream: trio.abc.ReceiveStream) -> AsyncIterator[bytes]:
    unread = b""
    async for data in stream:
        *lines, unread = (unread + data).split(b"\n")
        for line in lines:
            yield line
