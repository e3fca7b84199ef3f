"""What a long-running command needs from the operating system."""

import resource
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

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


@contextmanager
def stop_signals() -> Iterator[AsyncIterator[int]]:
    """Inside the block, Ctrl-C and SIGTERM arrive through the iterator and interrupt nothing."""
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        yield signals
