"""Hands a client's connection to another worker of the same server, which then has it outright.

That costs nothing afterwards, where a relay would pass on every frame and die with its worker.
"""

import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import structlog
import trio

from protocols.cluster.node_port import ServeClient
from protocols.transport.stream import LeanStream

log = structlog.get_logger()

_LONGEST = 1 << 17  # More than a handshake may be.


@contextmanager
def open_handoff(path: Path) -> Iterator[socket.socket | None]:
    """None if it cannot be had, and then the other workers relay to us."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)  # A cleaner may have removed it.
            _check_folder(path)
            stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
            with suppress(OSError):  # systemd-tmpfiles leaves a locked folder alone.
                fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
            handoff = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            handoff.bind(str(path))
            handoff.setblocking(False)
        except OSError as error:
            log.warning("other workers must relay to this one", path=str(path), cause=str(error))
            handoff = None
        yield handoff


def _check_folder(path: Path) -> None:
    """Whoever can write there is believed, and anyone could make it again once it is removed."""
    found = path.parent.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o022:
        raise PermissionError("other users can write to its folder")


def hand_off(path: str, stream: LeanStream, client: str, unread: bytes) -> bool:
    """False if the other worker cannot take it now."""
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as sender, suppress(OSError):
        _check_folder(Path(path))
        sender.setblocking(False)
        sender.connect(path)
        socket.send_fds(sender, [client.encode(), b"\n", unread], [stream.socket.fileno()])
        return True
    return False


async def serve_handoff(handoff: socket.socket, serve_client: ServeClient) -> None:
    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(handoff)
            with suppress(BlockingIOError):
                data, descriptors, _, _ = socket.recv_fds(handoff, _LONGEST, 1)
                client, _, unread = data.partition(b"\n")
                for descriptor in descriptors:  # None, if we have run out of them.
                    stream = LeanStream(socket.socket(fileno=descriptor))
                    stream.unread(unread)
                    nursery.start_soon(serve_client, stream, client.decode())
