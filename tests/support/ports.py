"""Ports for programs that must be told one, or must come back on the same one."""

import os
import random
import socket
from contextlib import ExitStack, suppress


def free_port(count=1):
    """The first of a row. It is below the ephemeral range, where any connection could take it."""
    while True:
        port = random.SystemRandom().randrange(10_000, 19_000)
        with suppress(OSError), ExitStack() as stack:
            for number in range(port, port + count):
                for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                    stack.enter_context(socket.socket(type=kind)).bind(("127.0.0.1", number))
            return port


def udp_port_range():
    """This test process's own, so that no other's game takes a port that ours has just closed."""
    first = 21_000 + 1000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 10)
    return f"{first}-{first + 999}"
