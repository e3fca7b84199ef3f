"""Opens the sockets that the server listens on."""

import errno
import socket
from typing import Any

from protocols.transport.addresses import host_and_port
from protocols.transport.host_names import encode_host

BACKLOG = 4096


class CannotListen(OSError):
    """`strerror` is one line for the operator."""


def bind(host: str, port: int, kind: socket.SocketKind) -> socket.socket:
    """A non-blocking socket, listening if it is TCP. `::` takes IPv4 too."""
    sock = None
    try:
        family, address = resolve(host, port, kind)
        sock = socket.socket(family, kind)
        if family == socket.AF_INET6:
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, host != "::")
        if kind == socket.SOCK_STREAM:  # On UDP it would let two servers share a port.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(address)
        if kind == socket.SOCK_STREAM:
            sock.listen(BACKLOG)
    except OSError as error:
        if sock is not None:
            sock.close()
        protocol = "TCP" if kind == socket.SOCK_STREAM else "UDP"
        cause = "the port is already in use" if error.errno == errno.EADDRINUSE else error.strerror
        message = f"cannot listen on {protocol} {host_and_port(host, port)}: {cause}"
        raise CannotListen(error.errno, message) from None
    sock.setblocking(False)
    return sock


def resolve(host: str, port: int, kind: socket.SocketKind) -> tuple[socket.AddressFamily, Any]:
    """IPv4 if the name has both, since that is what most clients try."""
    try:
        found = socket.getaddrinfo(encode_host(host), port, type=kind)
    except UnicodeError:
        raise OSError(errno.EINVAL, "not a host name") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
