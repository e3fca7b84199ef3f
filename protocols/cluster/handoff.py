"""Hands a client's connection to another worker of the same server, which then has it outright.

That costs nothing afterwards, where a relay would pass on every frame and die with its worker.
"""

import socket
from contextlib import closing, suppress
from pathlib import Path

import trio

from protocols.cluster.node_port import ServeClient
from protocols.transport.stream import LeanStream

_LONGEST = 1 << 17  # More than a handshake may be.


def open_handoff(path: Path) -> socket.socket:
    """The folder must be the server's own: whoever can write here is believed."""
    handoff = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    handoff.bind(str(path))
    handoff.setblocking(False)
    return handoff


def hand_off(path: str, stream: LeanStream, client: str, unread: bytes) -> bool:
    """False if the other worker cannot take it now."""
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as sender, suppress(OSError):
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
